// Names the cause of a race, and the edge that would remove it.
#include "checker/races.h"

namespace shmemtest::model {
namespace {

bool is_scalar(const Access& access) {
    const Lane lane = access.stamp.actor.lane();
    return !access.is_udma() && (lane == kScalar || lane == kScalarStore);
}

bool is_udma_write(const Access& access) { return access.is_udma() && access.has(Access::kWrite); }

// An early read and an early overwrite look alike; whether a put was there before tells them apart.
Rule classify_put_and_read(const Conflict& conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    if (!is_udma_write(earlier)) {
        return conflict.cell.write.is_udma() ? rule::kBufferReuse : rule::kReadBeforeArrival;
    }
    if (observer.knows(earlier.issuer)) {
        return observer.clock.knows_later(observer.lane, earlier.stamp)
                   ? rule::kSignalCoversOtherPut
                   : rule::kMissingQuiet;
    }
    return earlier.has(Access::kReplacesPut) ? rule::kBufferReuse : rule::kReadBeforeArrival;
}

Rule classify(const Conflict& conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    const Access& later = conflict.later;
    const uint16_t either = earlier.traits | later.traits;
    const bool udma = earlier.is_udma() || later.is_udma();
    const bool both_write = earlier.has(Access::kWrite) && later.has(Access::kWrite);
    if (either & Access::kQueueUse) return rule::kSharedQueue;
    if (either & Access::kWriteBack) return rule::kSharedCacheLine;
    if (later.has(Access::kFree)) return udma ? rule::kPendingAtFree : rule::kHostRace;
    if (both_write && either & Access::kSignal) return rule::kFlagReset;
    if (both_write && udma) return rule::kOverlappingWrites;
    if (is_udma_write(earlier) || is_udma_write(later))
        return classify_put_and_read(conflict, observer);
    if (udma) return rule::kSourceRace;
    if (earlier.core().same_core(later.core())) {
        return auto_sync_covers(earlier, later) ? rule::kAutoSyncHazard : rule::kPipeRace;
    }
    return earlier.core().is_host() || later.core().is_host() ? rule::kHostRace : rule::kMemoryRace;
}

std::string pipe_edge(const Access& earlier, const Access& later) {
    const std::string from = lane_name(earlier.core().lane());
    const std::string to = lane_name(later.core().lane());
    const std::string between = "between " + at(earlier.site) + " and " + at(later.site) + " add\n";
    if (from == to) return between + "AscendC::PipeBarrier<PIPE_" + from + ">();";
    const std::string call = "Flag<AscendC::HardEvent::" + from + "_" + to + ">(EVENT_ID0);";
    return between + "AscendC::Set" + call + "\nAscendC::Wait" + call;
}

std::string quiet_after(const Access& request) {
    return format("after %s add\naclshmemx_udma_quiet(pe);", at(request.site).c_str());
}

// A barrier orders only what the scalar unit has seen finish.
std::string barrier_between(const Access& first, const Access& second) {
    std::string code = "between " + at(first.site) + " and " + at(second.site) + " there must be\n";
    if (first.is_udma()) code += "aclshmemx_udma_quiet(pe);\n";
    if (!first.is_udma() && !is_scalar(first)) code += "AscendC::PipeBarrier<PIPE_ALL>();\n";
    if (first.core().slot() == second.core().slot() && !first.is_udma() && !second.is_udma()) {
        return code + "AscendC::SyncAll();  // or a cross-core flag";
    }
    return code + "aclshmem_barrier_all();  // or a signal and a wait";
}

struct Explanation {
    std::string cause;
    std::string fix;
};

Explanation explain(Rule found, const Conflict& conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    const Access& later = conflict.later;
    const Access& request = is_udma_write(earlier) || !later.is_udma() ? earlier : later;
    const Access& other = &request == &earlier ? later : earlier;
    const auto is = [&](Rule candidate) { return found.name == candidate.name; };

    if (is(rule::kMissingQuiet)) {
        return {
            "the transfer was issued in time, but no quiet completes it; barriers and signals do "
            "not",
            quiet_after(request)};
    }
    if (is(rule::kSignalCoversOtherPut)) {
        return {
            "the signal that was waited for covers only its own payload; UDMA requests are "
            "unordered",
            quiet_after(request)};
    }
    if (is(rule::kReadBeforeArrival)) {
        return {"nothing makes the read wait for the transfer", barrier_between(request, other)};
    }
    if (is(rule::kBufferReuse)) {
        return {"the buffer is filled again while its previous contents may still be being read",
                barrier_between(other, request)};
    }
    if (is(rule::kSourceRace)) {
        if (earlier.is_udma() && observer.knows(earlier.issuer)) {
            return {"the source changes before a quiet has completed the transfer",
                    quiet_after(request)};
        }
        const bool one_core = earlier.core().same_core(later.core());
        return {"the transfer can read its source while that is being written",
                one_core ? pipe_edge(other, request) : barrier_between(other, request)};
    }
    if (is(rule::kOverlappingWrites)) {
        const bool in_order = earlier.is_udma() && observer.knows(earlier.issuer);
        return {"either write may land last",
                "give each write its own bytes, or " +
                    (in_order ? quiet_after(earlier) : barrier_between(earlier, later))};
    }
    if (is(rule::kFlagReset)) {
        return {"either value may be the one that stays, so a signal can be lost",
                "put a barrier between resetting a flag and any peer setting it, or count up "
                "instead of resetting"};
    }
    if (is(rule::kPendingAtFree)) {
        return {"the memory is released while a transfer may still be using it",
                quiet_after(request)};
    }
    if (is(rule::kSharedQueue)) {
        return {"the queue has no lock",
                "let one core own each peer, or order the two cores with a barrier"};
    }
    if (is(rule::kSharedCacheLine)) {
        return {"a scalar store writes its whole 64-byte line back, which can undo the other write",
                "keep what different cores write in different 64-byte lines"};
    }
    if (is(rule::kHostRace)) {
        const bool from_afar = earlier.core().slot() != later.core().slot();
        if (from_afar && !is_scalar(earlier)) {
            return {"nothing makes the host wait for the other rank's pipe; a signal does not",
                    format("after %s, before signalling, add\nAscendC::PipeBarrier<PIPE_ALL>();\n"
                           "or call aclrtSynchronizeStream and aclshmem_barrier_all on every host",
                           at(earlier.site).c_str())};
        }
        return {"nothing orders the host's call with the other access",
                "call aclrtSynchronizeStream before it, and aclshmem_barrier_all on the host if "
                "another rank is involved"};
    }
    if (is(rule::kMemoryRace))
        return {"nothing orders the two cores", barrier_between(earlier, later)};

    std::string cause = is(rule::kAutoSyncHazard) ? "only the compiler's auto-sync orders them"
                                                  : "no edge orders them";
    if (const LastEdge& edge = observer.last_edge; edge.order > earlier.order) {
        cause += format("; the synchronisation at %s orders %s before %s", at(edge.site).c_str(),
                        lane_name(edge.from), lane_name(edge.to));
    }
    return {cause, pipe_edge(earlier, later)};
}

const char* action(const Access& access) {
    if (access.has(Access::kQueueUse)) return "";
    if (access.has(Access::kFree)) return "free";
    if (access.has(Access::kWriteBack)) return "write-back";
    if (access.is_udma()) return access.has(Access::kWrite) ? "UDMA write" : "UDMA read";
    return access.has(Access::kWrite) ? "write" : "read";
}

Place place_of(const Access& access) {
    const bool on_a_pipe =
        !access.is_udma() && !access.core().is_host() && !access.has(Access::kQueueUse);
    return {access.site, access.core(), action(access),
            on_a_pipe ? lane_name(access.core().lane()) : ""};
}

std::string headline(const Conflict& conflict) {
    const Access& earlier = conflict.earlier;
    const Access& later = conflict.later;
    const std::string first = describe_actor(earlier.core());
    const std::string second = describe_actor(later.core());
    if (later.has(Access::kQueueUse)) {
        return format("%s and %s use the UDMA queue to rank %lu unordered", first.c_str(),
                      second.c_str(), conflict.address);
    }
    const std::string bytes = describe_bytes(conflict.address, conflict.bytes);
    if (earlier.core().same_core(later.core()) && !earlier.is_udma() && !later.is_udma()) {
        return format("on %s, a %s by %s races with a %s by %s, on %s", first.c_str(),
                      action(earlier), lane_name(earlier.core().lane()), action(later),
                      lane_name(later.core().lane()), bytes.c_str());
    }
    return format("a %s by %s races with a %s by %s, on %s", action(earlier), first.c_str(),
                  action(later), second.c_str(), bytes.c_str());
}

// The read's site, if this could be a flag being polled while another core sets it.
SiteId possible_poll(const Access& earlier, const Access& later) {
    const Access& read = earlier.has(Access::kWrite) ? later : earlier;
    const bool possible = !read.has(Access::kWrite | Access::kWriteBack | Access::kQueueUse) &&
                          !later.has(Access::kFree) && earlier.has(Access::kFlagSized) &&
                          later.has(Access::kFlagSized) &&
                          !earlier.stamp.actor.same_core(later.stamp.actor);
    return possible ? read.site : 0;
}

}  // namespace

bool auto_sync_covers(const Access& earlier, const Access& later) {
    const Actor first = earlier.stamp.actor;
    const Actor second = later.stamp.actor;
    if (!first.is_vector_core() || !first.same_core(second)) return false;
    return (first.lane() == kVector && second.lane() == kVector) ||
           earlier.has(Access::kAutoSynced) || later.has(Access::kAutoSynced);
}

void report_race(const Conflict& conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    const Access& later = conflict.later;
    const Rule found = classify(conflict, observer);
    if (already_reported(found, earlier.site, later.site)) return;
    const Explanation explanation = explain(found, conflict, observer);
    // Neighbouring signals are common in working code: their window for harm is a few cycles.
    const bool warning = (found.name == rule::kAutoSyncHazard.name && observer.auto_sync) ||
                         (found.name == rule::kSharedCacheLine.name &&
                          earlier.has(Access::kSignal) && later.has(Access::kSignal));
    report({found,
            headline(conflict) + "\n" + explanation.cause,
            explanation.fix,
            {place_of(earlier), place_of(later)},
            warning,
            possible_poll(earlier, later)});
}

}  // namespace shmemtest::model
