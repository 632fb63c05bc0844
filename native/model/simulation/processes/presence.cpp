#include "simulation/processes/presence.h"

#include <link.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "simulation/journal.h"
#include "simulation/processes/crash.h"
#include "simulation/processes/own_output.h"
#include "simulation/simulation.h"
#include "simulation/simulation_file.h"

namespace shmemtest::model {
namespace {

// Enough to hold the script that an interpreter was given.
constexpr int kWordsTold = 6;
constexpr size_t kLongestWord = 256;

void announce_file(const char* role, const std::filesystem::path& path) {
    std::error_code error;
    const std::string real = std::filesystem::canonical(path, error);
    if (!error) journal(R"({"type":")" + std::string(role) + R"(","path":)" + quoted(real) + "}");
}

// The launcher looks in these for the sources that they were built from.
void announce_modules() {
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void*) {
            announce_file("module", info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe");
            return 0;
        },
        nullptr);
}

void announce_arguments() {
    std::ifstream words("/proc/self/cmdline");
    std::string word;
    std::getline(words, word, '\0');
    for (int told = 0; told < kWordsTold && std::getline(words, word, '\0'); ++told) {
        if (word.size() <= kLongestWord) announce_file("argument", word);
    }
}

void announce_failure(const std::string& rank, int code) {
    // The launcher hears of its own processes' ends, but not of those that they start.
    if (code == 0 || !(process.forked || settings().wrapped)) return;
    journal(format(R"({"type":"exit","rank":%s,"code":%d,"program":%s})", rank.c_str(), code,
                   quoted(program_invocation_short_name).c_str()));
}

void announce_early_end(int code) {
    // The child of a vfork() is not yet a process of its own, and a rank's child is no rank.
    if (code == 0 || getpid() != process.pid || is_simulation_open()) return;
    announce_failure("null", code);
    flush_journal();
}

void on_early_crash(int signal) {
    flush_output();
    announce_early_end(-signal);
    raise(signal);
}

}  // namespace

void watch_for_early_failure() {
    if (!is_launched() || !settings().whole_program) return;
    on_exit([](int status, void*) { announce_early_end(status & 0xff); }, nullptr);
    struct sigaction action = {};
    action.sa_handler = on_early_crash;
    action.sa_flags = SA_RESETHAND;
    for (const int signal : kCrashSignals) {
        struct sigaction old = {};
        if (sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(signal, &action, nullptr);
    }
}

void announce_arrival() {
    if (!settings().whole_program) return;
    journal(format(R"({"type":"arrived","program":%s,"forked":%d})",
                   quoted(program_invocation_short_name).c_str(), process.forked));
    if (settings().wrapped) {
        announce_arguments();
        announce_modules();
    }
    flush_journal();
    if (settings().wrapped) take_own_output();
}

void announce_exit(int status) {
    if (!is_launched() || !settings().whole_program) return;
    if (process.slot < 0) return announce_early_end(status);
    if (settings().wrapped) announce_modules();
    announce_failure(std::to_string(rank_of(process.slot)), status);
    journal(R"({"type":"left"})");
}

}  // namespace shmemtest::model
