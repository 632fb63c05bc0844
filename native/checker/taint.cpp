#include "checker/taint.h"

#include <algorithm>

#include "checker/probe.h"
#include "checker/unset_heap.h"

namespace shmemtest::model {
namespace {

constexpr uint32_t kMostFetchesInOneResult = 256;

void report_never_written(const Access& read, uint64_t address, uint64_t bytes) {
    if (already_reported(rule::kNeverWritten, read.site)) return;
    report_unwritten(
        {rule::kNeverWritten,
         format("%s reads %s, which nothing has written", describe_actor(read.core()).c_str(),
                describe_bytes(address, bytes).c_str()),
         "write or zero these bytes first, or correct the offset or length of the read",
         {{read.site, read.core()}}},
        address, bytes);
}

void report_garbage(const Taint& taint, const Access& use, const char* verb, uint64_t address,
                    uint64_t bytes) {
    if (already_reported(rule::kNeverWritten, taint.site, use.site)) return;
    report_unwritten(
        {rule::kNeverWritten,
         format("%s %s %s, which come from %s", describe_actor(use.core()).c_str(), verb,
                describe_bytes(address, bytes).c_str(), describe_garbage(taint).c_str()),
         cure_for_garbage(taint),
         {{taint.site, taint.reader}, {use.site, use.core()}}},
        taint.source, 0);
}

void mark_used(const Taint& first) {
    for (const Taint* taint = &first; taint; taint = taint->also.get()) {
        taint->fetch.edit().used[taint->source] = taint->source_end;
        if (Probe* probe = Probe::current()) probe->see_use(*taint);
    }
}

}  // namespace

Shared<Taint> merge(const Shared<Taint>& one, const Shared<Taint>& other) {
    if (!one || other->is_garbage()) return other;
    if (one->is_garbage() || one == other) return one;
    const bool is_deeper = one->depth > other->depth;
    Taint both = is_deeper ? *other : *one;
    both.also = is_deeper ? one : other;
    both.depth = both.also->depth + 1;
    return both.depth < kMostFetchesInOneResult ? Shared<Taint>(std::move(both)) : other;
}

std::string describe_garbage(const Taint& taint) {
    if (taint.is_scratch) return format("the work space of the call at %s", at(taint.site).c_str());
    return format("bytes that nothing had written when %s read them",
                  describe_actor(taint.reader).c_str());
}

std::string cure_for_garbage(const Taint& taint) {
    if (taint.is_scratch)
        return "give that call a sharedTmpBuffer that holds nothing else; without one, it takes "
               "the UB behind the TPipe's buffers";
    return format("write or zero those bytes before %s, or correct its offset or length",
                  at(taint.site).c_str());
}

void require_defined(const Taints& found, uint64_t address, const Access& read) {
    const TaintedRun* first = nullptr;
    uint64_t unwritten = 0;
    for (const TaintedRun& run : found) {
        if (!run.taint) {
            if (unwritten == 0) first = &run;
            unwritten += run.bytes;
        } else if (run.taint->is_garbage()) {
            report_garbage(*run.taint, read, "reads", address + run.offset, run.bytes);
        }
    }
    if (first) report_never_written(read, address + first->offset, unwritten);
}

Taints pass_on(Taints found, uint64_t address, uint64_t bytes, const Access& read) {
    uint64_t unwritten = 0;
    for (const TaintedRun& run : found) unwritten += run.taint ? 0 : run.bytes;
    if (unwritten == bytes) {
        report_never_written(read, address, bytes);
        return {};
    }
    const auto garbage =
        unwritten ? Shared<Taint>({read.site, read.core(), {}, address}) : Shared<Taint>();
    for (TaintedRun& run : found) {
        if (!run.taint) run.taint = garbage;
    }
    const bool is_by_wait = read.fetch && read.fetch->is_by_wait;
    for (uint64_t at = address; is_by_wait && at < address + bytes; at = unit_end(at)) {
        const uint64_t end = std::min(unit_end(at), address + bytes);
        found.push_back(
            {at - address, end - at, Shared<Taint>({read.site, read.core(), read.fetch, at, end})});
    }
    return found;
}

Taints rescale(Taints taints, uint64_t from_width, uint64_t to_width) {
    for (TaintedRun& run : taints) {
        const uint64_t first = run.offset / from_width;
        const uint64_t end = (run.offset + run.bytes + from_width - 1) / from_width;
        run.offset = first * to_width;
        run.bytes = (end - first) * to_width;
    }
    return taints;
}

void apply_taints(Shadow& shadow, uint64_t address, const Taints& taints, const Access& write) {
    for (const TaintedRun& run : taints) {
        if (write.has(Access::kGlobal) && !run.taint->is_garbage()) {
            mark_used(*run.taint);
            continue;
        }
        const uint64_t begin = address + run.offset;
        shadow.visit(begin, begin + run.bytes,
                     [&](uint64_t, Cell& cell) { cell.taint = merge(cell.taint, run.taint); });
    }
}

void require_defined_result(const Taints& taints, uint64_t address, uint64_t padding,
                            const Access& write) {
    uint64_t begin = 0;
    uint64_t end = 0;
    for (const TaintedRun& run : taints) {
        if (!run.taint->is_garbage()) continue;
        if (run.offset != end) begin = run.offset;
        end = run.offset + run.bytes;
        if ((begin + padding - 1) / padding < end / padding)
            report_garbage(*run.taint, write, "writes", address + begin, end - begin);
    }
}

bool was_used(const Fetch& fetch, uint64_t begin, uint64_t end) {
    const auto after = fetch.used.lower_bound(end);
    return after != fetch.used.begin() && std::prev(after)->second > begin;
}

void report_unset_flag(const Access& read, uint64_t address, uint64_t bytes) {
    if (already_reported(rule::kNeverWritten, read.site)) return;
    report_unwritten(
        {rule::kNeverWritten,
         format("%s waits on %s, which nothing has given a first value, so whatever they hold "
                "may end the wait",
                describe_actor(read.core()).c_str(), describe_bytes(address, bytes).c_str()),
         "zero the flag, with aclshmem_calloc or with aclrtMemset and a barrier, before any core "
         "sets it or waits on it",
         {{read.site, read.core()}}},
        address, bytes);
}

}  // namespace shmemtest::model
