#include "simulation/faults.h"

#include <algorithm>
#include <csignal>
#include <sstream>
#include <thread>
#include <utility>

#include "simulation/cores/launch.h"
#include "simulation/memory/bulk_copy.h"

namespace shmemtest::model {
namespace {

// What a slow link or rank takes on top: 20 us, and a quarter of a gigabyte a second.
constexpr uint64_t kSlowNanoseconds = 20'000;
constexpr uint64_t kSlowNanosecondsPerByte = 4;

const std::vector<std::string>& faults() {
    static const auto& planted = *[] {
        std::istringstream words(settings().faults);
        auto* list = new std::vector<std::string>;
        for (std::string fault; words >> fault;) list->push_back(fault);
        return list;
    }();
    return planted;
}

bool is_planted(const std::string& fault) {
    return std::find(faults().begin(), faults().end(), fault) != faults().end();
}

// Within one rank, a core's UB counts as its own memory.
int owner(uint64_t address) {
    return rank_of(layout::is_global(address) ? layout::slot_of(address) : process.slot);
}

bool has_link_fault(const char* kind, int from, int to) {
    return is_planted(format("%s:%d:%d", kind, from, to)) ||
           is_planted(format("%s:%d:*", kind, from)) || is_planted(format("%s:*:%d", kind, to));
}

void dawdle(uint64_t bytes) {
    std::this_thread::sleep_for(
        std::chrono::nanoseconds(kSlowNanoseconds + kSlowNanosecondsPerByte * bytes));
}

// Load is what one kernel moves, since whether two ranks' kernels overlap depends on the machine.
bool is_slowed_by_load(int from, int to) {
    if (current_core == nullptr) return false;
    static uint64_t launch = 0;
    static std::bitset<layout::kSlots> sent_to, fetched_from;
    const uint64_t serial = current_core->launch().serial;
    if (std::exchange(launch, serial) != serial) sent_to = fetched_from = 0;
    const bool sends = from == process.pe;
    const int peer = sends ? to : from;
    (sends ? sent_to : fetched_from).set(peer);
    if (sent_to[peer] && fetched_from[peer] &&
        (has_link_fault("congested-link", from, to) || has_link_fault("congested-link", to, from)))
        return true;
    return sent_to.count() > 1 && has_rank_fault("overloaded-rank", process.pe);
}

}  // namespace

void suffer_in_host_copy(uint64_t to, uint64_t from, uint64_t bytes) {
    if (faults().empty() || layout::is_global(to) == layout::is_global(from)) return;
    if (has_rank_fault("slow-host-copy", process.pe)) dawdle(bytes);
    const bool to_private = layout::is_global(to) && !layout::is_heap(to);
    if (to_private && bytes > 0 && has_rank_fault("bad-memory", process.pe))
        *pointer_to(to + bytes / 2) |= 0x10;
}

bool has_rank_fault(const char* kind, int rank) {
    return !faults().empty() && is_planted(format("%s:%d", kind, rank));
}

void suffer_at_launch() {
    if (has_rank_fault("stopped-rank", process.pe)) raise(SIGSTOP);
    if (has_rank_fault("killed-rank", process.pe)) raise(SIGKILL);
}

bool crosses_fault(uint64_t to, uint64_t from) {
    return !faults().empty() && owner(to) != owner(from);
}

void carry(uint64_t to, uint64_t from, uint64_t bytes, uint64_t target_span) {
    if (!crosses_fault(to, from)) return bulk_copy(to, from, bytes, target_span);
    const auto on_link = [&](const char* kind) {
        return has_link_fault(kind, owner(from), owner(to));
    };
    // The engine gives up on a dead link in silence.
    if (on_link("dead-link")) return;
    while (on_link("hung-link") && current_core) current_core->count_step();
    if (is_slowed_by_load(owner(from), owner(to)) || on_link("slow-link") ||
        has_rank_fault("slow-rank", process.pe))
        dawdle(bytes);
    bulk_copy(to, from, bytes, target_span);
    if (on_link("corrupt-link") && bytes > 0) *pointer_to(to + bytes / 2) ^= 0x10;
}

}  // namespace shmemtest::model
