// Names the cause of a race, and the edge that would remove it.
#include "checker/blame.h"
#include "checker/probe.h"
#include "checker/races.h"

namespace shmemtest::model {
namespace {

// Off global memory, cores meet in a kernel's variables, or where a pipe writes a partner's memory.
bool is_on_a_variable(const Access& earlier, const Access& later) {
    const auto is_scalar = [](const Access& access) {
        return access.core().pipe() == kScalar || access.core().pipe() == kScalarStore;
    };
    return !later.has(Access::kGlobal) && !earlier.core().same_core(later.core()) &&
           is_scalar(earlier) && is_scalar(later);
}

bool is_scalar(const Access& access) {
    const Pipe pipe = access.stamp.actor.pipe();
    return !access.is_udma() && (pipe == kScalar || pipe == kScalarStore);
}

bool is_udma_write(const Access& access) { return access.is_udma() && access.has(Access::kWrite); }

// An early read and an early overwrite look alike; whether a put was there before tells them apart.
Rule classify_put_and_read(const Race& race) {
    const Access& earlier = race.earlier;
    if (!is_udma_write(earlier)) {
        return race.follows_put ? rule::kBufferReuse : rule::kReadBeforeArrival;
    }
    if (race.knows_issue) {
        return race.knows_later_request ? rule::kSignalCoversOtherPut : rule::kMissingQuiet;
    }
    return earlier.has(Access::kReplacesPut) ? rule::kBufferReuse : rule::kReadBeforeArrival;
}

Rule classify(const Race& race) {
    const Access& earlier = race.earlier;
    const Access& later = race.later;
    const uint16_t either = earlier.traits | later.traits;
    const bool udma = earlier.is_udma() || later.is_udma();
    const bool both_write = earlier.has(Access::kWrite) && later.has(Access::kWrite);
    if (either & Access::kWriteBack) return rule::kSharedCacheLine;
    if (later.has(Access::kFree)) return udma ? rule::kPendingAtFree : rule::kHostRace;
    if (both_write && either & Access::kSignal) return rule::kFlagReset;
    if (both_write && udma) return rule::kOverlappingWrites;
    if (is_udma_write(earlier) || is_udma_write(later)) return classify_put_and_read(race);
    if (udma) return rule::kSourceRace;
    if (earlier.core().same_core(later.core())) {
        return auto_sync_covers(earlier, later) ? rule::kAutoSyncHazard : rule::kPipeRace;
    }
    return earlier.core().is_host() || later.core().is_host() ? rule::kHostRace : rule::kMemoryRace;
}

std::string pipe_edge(const Access& earlier, const Access& later) {
    const std::string from = pipe_name(earlier.core().pipe());
    const std::string to = pipe_name(later.core().pipe());
    const std::string where = between(earlier.site, later.site) + " add\n";
    if (from == to) return where + "AscendC::PipeBarrier<PIPE_" + from + ">();";
    const std::string call = "Flag<AscendC::HardEvent::" + from + "_" + to + ">(EVENT_ID0);";
    return where + "AscendC::Set" + call + "\nAscendC::Wait" + call;
}

std::string quiet_after(const Access& request) {
    return format("after %s add\naclshmemx_udma_quiet(pe);", at(request.site).c_str());
}

// A barrier orders only what the scalar unit has seen finish.
std::string barrier_between(const Access& first, const Access& second) {
    const char* once = first.is_udma()     ? ", once a quiet has completed the transfer,"
                       : !is_scalar(first) ? ", once the first has left its pipe,"
                                           : "";
    const bool one_card =
        first.core().slot() == second.core().slot() && !first.is_udma() && !second.is_udma();
    return format("%s%s there must be\n%s", between(first.site, second.site).c_str(), once,
                  one_card ? "AscendC::SyncAll();  // or a cross-core flag"
                           : "aclshmem_barrier_all();  // or a signal and a wait");
}

// Or, for hosts, on two threads.
bool are_on_two_streams(const Access& first, const Access& second) {
    const Actor one = first.core(), other = second.core();
    return one.slot() == other.slot() && one.stream() != other.stream() &&
           (one.unit() == Actor::kHost) == (other.unit() == Actor::kHost);
}

std::string describe_stream(Actor core) {
    return core.stream() == 0 ? "the default stream" : format("stream %u", core.stream());
}

struct Explanation {
    std::string cause;
    std::string fix;
};

Explanation explain(Rule found, const Race& race) {
    const Access& earlier = race.earlier;
    const Access& later = race.later;
    const Access& request = is_udma_write(earlier) || !later.is_udma() ? earlier : later;
    const Access& other = &request == &earlier ? later : earlier;
    const auto is = [&](Rule candidate) { return found.name == candidate.name; };

    if (race.knows_other_unit) {
        return {
            "only another part of that write is known to have arrived; a write arrives in "
            "aligned 512-byte blocks, in any order",
            "keep each packet and its flag in one aligned block, as from aclshmem_align(512, "
            "size), or raise the flag by a write of its own once the data is complete"};
    }
    if (race.knows_issue && !earlier.is_udma() && !is_scalar(earlier) &&
        !earlier.core().same_core(later.core())) {
        return {
            format("the two are ordered, but only as far as issuing the first: a barrier or "
                   "a flag does not wait for %s",
                   pipe_name(earlier.core().pipe())),
            format("after %s add\nAscendC::PipeBarrier<PIPE_ALL>();", at(earlier.site).c_str())};
    }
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
    if (is(rule::kReadBeforeArrival) && other.core().is_host()) {
        return {"nothing makes the host wait for the transfer",
                "once its quiet has completed it, call aclrtSynchronizeStream on the sender, and "
                "then aclshmem_barrier_all or MPI_Barrier on every host"};
    }
    if (is(rule::kReadBeforeArrival)) {
        return {"nothing makes the read wait for the transfer", barrier_between(request, other)};
    }
    if (is(rule::kBufferReuse)) {
        return {"the buffer is filled again while its previous contents may still be being read",
                barrier_between(other, request)};
    }
    if (is(rule::kSourceRace)) {
        if (earlier.is_udma() && race.knows_issue) {
            return {"the source changes before a quiet has completed the transfer",
                    quiet_after(request)};
        }
        const bool one_core = earlier.core().same_core(later.core());
        return {"the transfer can read its source while that is being written",
                one_core ? pipe_edge(other, request) : barrier_between(other, request)};
    }
    if (is(rule::kOverlappingWrites)) {
        const bool in_order = earlier.is_udma() && race.knows_issue;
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
    if (is(rule::kSharedCacheLine)) {
        return {"a scalar store writes its whole 64-byte line back, which can undo the other write",
                "keep what different cores write in different 64-byte lines"};
    }
    if (are_on_two_streams(earlier, later)) {
        if (earlier.core().unit() == Actor::kHost) {
            return {"nothing orders the two threads",
                    "order them with a join, a mutex, a condition variable, a future, or an atomic "
                    "release and acquire; a sleep orders nothing"};
        }
        return {
            format("they run on two streams, %s and %s, and nothing orders those",
                   describe_stream(earlier.core()).c_str(), describe_stream(later.core()).c_str()),
            "use one stream, or order the two with aclrtRecordEvent and aclrtStreamWaitEvent; "
            "if two threads feed them, order the threads as well"};
    }
    if (is(rule::kHostRace)) {
        return {"nothing orders the host's call with the other access",
                "call aclrtSynchronizeStream before it, and aclshmem_barrier_all on the host if "
                "another rank is involved"};
    }
    if (is(rule::kMemoryRace) && is_on_a_variable(earlier, later)) {
        return {"every core of a card shares a kernel's global and static variables",
                "make the variable local or __BLOCK_LOCAL__, or let one core own it"};
    }
    if (is(rule::kMemoryRace) && !later.has(Access::kGlobal)) {
        return {"nothing orders the two cores on one block's on-chip memory",
                "order them with a cross-core flag on these two pipes, or let one core write"};
    }
    if (is(rule::kMemoryRace))
        return {"nothing orders the two cores", barrier_between(earlier, later)};

    std::string cause = is(rule::kAutoSyncHazard) ? "only the compiler's auto-sync orders them"
                                                  : "no edge orders them";
    if (const LastEdge& edge = race.last_edge; edge.order > earlier.order) {
        cause += format("; the synchronisation at %s orders %s before %s", at(edge.site).c_str(),
                        pipe_name(edge.from), pipe_name(edge.to));
    }
    return {cause, pipe_edge(earlier, later)};
}

const char* action(const Access& access) {
    if (access.has(Access::kFree)) return "free";
    if (access.has(Access::kWriteBack)) return "write-back";
    if (access.is_udma()) return access.has(Access::kWrite) ? "UDMA write" : "UDMA read";
    return access.has(Access::kWrite) ? "write" : "read";
}

Place place_of(const Access& access) {
    const bool on_a_pipe = !access.is_udma() && !access.core().is_host();
    return {access.site, access.core(), action(access),
            on_a_pipe ? pipe_name(access.core().pipe()) : ""};
}

std::string headline(const Race& race) {
    const Access& earlier = race.earlier;
    const Access& later = race.later;
    const std::string first = describe_actor(earlier.core());
    const std::string second = describe_actor(later.core());
    const bool is_variable = is_on_a_variable(earlier, later);
    const std::string bytes =
        is_variable ? "a variable of the kernel" : describe_bytes(race.address, race.bytes);
    if (earlier.core().same_core(later.core()) && !earlier.is_udma() && !later.is_udma()) {
        return format("on %s, a %s by %s races with a %s by %s, on %s", first.c_str(),
                      action(earlier), pipe_name(earlier.core().pipe()), action(later),
                      pipe_name(later.core().pipe()), bytes.c_str());
    }
    return format("a %s by %s races with a %s by %s, on %s", action(earlier), first.c_str(),
                  action(later), second.c_str(), bytes.c_str());
}

// A race behind another is counted apart, so that it cannot silence the same race in the open.
bool was_reported(Rule found, const Race& race) {
    const SiteId apart = race.behind[0] + 3 * race.behind[1];
    return already_reported(found, race.earlier.site, race.later.site + apart);
}

}  // namespace

bool auto_sync_covers(const Access& earlier, const Access& later) {
    const Actor first = earlier.stamp.actor;
    const Actor second = later.stamp.actor;
    if (!first.is_vector_core() || !first.same_core(second)) return false;
    return (first.pipe() == kVector && second.pipe() == kVector) ||
           earlier.has(Access::kAutoSynced) || later.has(Access::kAutoSynced);
}

Race race_between(const Conflict& conflict, const Observer& observer) {
    const Access& earlier = conflict.earlier;
    return {earlier,
            conflict.later,
            conflict.address,
            conflict.bytes,
            earlier.issuer.tick != 0 && observer.knows(earlier.issuer),
            observer.clock.knows_later(observer.pipe, earlier.stamp),
            earlier.has(Access::kWrite) &&
                (observer.knows(unit_of(earlier.stamp, conflict.address + kUnitBytes)) ||
                 observer.knows(unit_of(earlier.stamp, conflict.address - kUnitBytes))),
            conflict.cell.write.is_udma(),
            observer.auto_sync,
            observer.last_edge};
}

void report_unflushed(const Race& race) {
    const Access& store = race.earlier;
    const Access& use = race.later;
    const Audible audible(store, race.address);
    if (!audible || was_reported(rule::kUnflushedStore, race)) return;
    report(
        {rule::kUnflushedStore,
         format("a scalar store to %s may still be in the cache of %s when %s uses those bytes",
                describe_bytes(race.address, race.bytes).c_str(),
                describe_actor(store.core()).c_str(), describe_actor(use.core()).c_str()),
         format(
             "flush the line after %s:\n"
             "AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::SINGLE_CACHE_LINE>(tensor);",
             at(store.site).c_str()),
         {{store.site, store.core(), "scalar store"}, {use.site, use.core()}},
         false,
         race.behind});
}

void report_race(const Race& race) {
    const Access& earlier = race.earlier;
    const Access& later = race.later;
    if (race.hidden) std::for_each(race.hidden->begin(), race.hidden->end(), report_race);
    if (race.knows_issue && is_scalar(earlier)) return report_unflushed(race);
    const Rule found = classify(race);
    const Audible audible(earlier, race.address);
    if (!audible || was_reported(found, race)) return;
    const Explanation explanation = explain(found, race);
    Finding finding{found,
                    headline(race) + "\n" + explanation.cause,
                    explanation.fix,
                    {place_of(earlier), place_of(later)},
                    found.name == rule::kAutoSyncHazard.name && race.auto_sync,
                    race.behind};
    if (const auto blame = blame_wait(race)) {
        finding.message = headline(race) + "\n" + blame->cause;
        finding.fix = blame->fix;
        if (blame->wait) finding.places.push_back(*blame->wait);
    }
    report(finding);
}

}  // namespace shmemtest::model
