#include "simulation/settings.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

using Variables = std::map<std::string, std::string>;

void keep_if_ours(const std::string& entry, Variables& variables) {
    constexpr std::string_view kPrefix = "SHMEMTEST_MODEL_";
    const size_t equals = entry.find('=');
    if (entry.rfind(kPrefix, 0) == 0 && equals != std::string::npos)
        variables[entry.substr(kPrefix.size(), equals - kPrefix.size())] = entry.substr(equals + 1);
}

pid_t parent_of(pid_t pid) {
    std::ifstream status("/proc/" + std::to_string(pid) + "/status");
    for (std::string line; std::getline(status, line);) {
        if (line.rfind("PPid:", 0) == 0) return std::atoi(line.c_str() + sizeof "PPid");
    }
    return 0;
}

// A script may start a rank with an environment of its own making, so ancestors are asked too.
Variables find_variables() {
    Variables found;
    for (char** entry = environ; entry && *entry; ++entry) keep_if_ours(*entry, found);
    for (pid_t pid = getppid(); found.empty() && pid > 0; pid = parent_of(pid)) {
        std::ifstream entries("/proc/" + std::to_string(pid) + "/environ");
        for (std::string entry; std::getline(entries, entry, '\0');) keep_if_ours(entry, found);
    }
    return found;
}

const Variables& variables() {
    static const Variables& found = *new Variables(find_variables());
    return found;
}

const char* text(const std::string& name) {
    const auto found = variables().find(name);
    if (found == variables().end()) {
        std::fprintf(stderr,
                     "%s is built for the CPU model of shmemtest, which runs only where its "
                     "findings are heard.\nStart it, or the script that starts it, with: "
                     "shmemtest wrap -- COMMAND\n",
                     program_invocation_short_name);
        quit_at_once();
    }
    return found->second.c_str();
}

uint32_t number(const std::string& name) { return std::strtoul(text(name), nullptr, 10); }

}  // namespace

bool is_launched() { return variables().count("SIMULATION") > 0; }

Settings read_settings() {
    Settings loaded;
    loaded.simulation_path = text("SIMULATION");
    loaded.journal_path = text("JOURNAL");
    loaded.faults = text("FAULTS");
    loaded.checks = number("CHECKS");
    loaded.auto_sync = number("AUTO_SYNC");
    loaded.zero_heap = number("ZERO_HEAP");
    loaded.log_puts = number("LOG_PUTS");
    loaded.trace = number("TRACE");
    loaded.whole_program = number("WHOLE_PROGRAM");
    loaded.wrapped = number("WRAPPED");
    if (loaded.wrapped) {
        loaded.output_inode = std::strtoull(text("OUTPUT_INODE"), nullptr, 10);
        loaded.output_socket = text("OUTPUT_SOCKET");
    }
    loaded.launched_ranks = number("LAUNCHED_RANKS");
    loaded.launched_as = number("LAUNCHED_AS");
    loaded.patience_ms = number("PATIENCE_MS");
    loaded.checker_bytes = uint64_t{number("CHECKER_KIB")} << 10;

    ChipFacts& facts = loaded.chip;
    facts.name = text("NAME");
    facts.soc = text("SOC");
    facts.npu_arch = number("NPU_ARCH");
    facts.cube_cores = number("CUBE_CORES");
    facts.vector_cores = number("VECTOR_CORES");
    facts.ub_bytes = number("UB_BYTES");
    facts.ub_scratch_bytes = number("UB_SCRATCH_BYTES");
    facts.bias_table_bytes = number("BIAS_TABLE_BYTES");
    facts.fixpipe_table_bytes = number("FIXPIPE_TABLE_BYTES");
    facts.l1_bytes = number("L1_BYTES");
    facts.l0a_bytes = number("L0A_BYTES");
    facts.l0b_bytes = number("L0B_BYTES");
    facts.l0c_bytes = number("L0C_BYTES");
    facts.buffers_per_pipe = number("BUFFERS_PER_PIPE");
    facts.max_pad_block_count = number("MAX_PAD_BLOCK_COUNT");
    facts.has_udma = number("HAS_UDMA");
    facts.vector_pipe_in_order = number("VECTOR_PIPE_IN_ORDER");
    facts.cross_core_wait_is_per_pipe = number("CROSS_CORE_WAIT_IS_PER_PIPE");
    return loaded;
}

}  // namespace shmemtest::model
