#include "ascendc/sort.h"

#include <numeric>

#include "ascendc/masked.h"
#include "ascendc/numbers.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

constexpr uint32_t kRecordBytes = 8, kIndexBytes = 4, kPerRepeat = 32;
constexpr uint32_t kMostRepeats = 255, kLongestQueue = 4095;

struct Merged : CorePart {
    uint16_t taken[4] = {};
};

bool check(Call& call, Element element, const char* field, uint32_t value, uint32_t most) {
    if (value > most) {
        call.fail(rule::kBadArgument,
                  format("%s has %s of %d; the limit is %u", call.name, field, value, most),
                  "split it into several calls");
    }
    return require_type(call, element, is_one_of(element, {Element::kHalf, Element::kFloat})) &&
           value <= most;
}

// A NaN sorts above every number.
long double score_of(TensorCall& call, Element element, const Data& records, uint64_t index) {
    const uint64_t at = index * kRecordBytes;
    call.marks.require_defined(call, call.marks.of(records, at, size_of(element)), "a score");
    const long double score = read_number(element, &records[at]);
    return score == score ? score : __builtin_huge_vall();
}

}  // namespace

void vector_sort(const char* name, Element element, const TBuffAddr& to, const TBuffAddr& scores,
                 const TBuffAddr& indices, const TBuffAddr* work, uint32_t repeats) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call(name);
    if (!check(call, element, "a repeatTime", repeats, kMostRepeats)) return;
    const uint32_t width = size_of(element), count = repeats * kPerRepeat;
    const Data values = call.read(scores, 0, count * width),
               labels = call.read(indices, 0, count * kIndexBytes);
    if (!call) return;
    Data records(count * kRecordBytes), sorted;
    std::vector<long double> keys;
    for (uint32_t index = 0; index < count; ++index) {
        records.copy(index * kRecordBytes, values, index * width, width);
        records.copy(index * kRecordBytes + kIndexBytes, labels, index * kIndexBytes, kIndexBytes);
        keys.push_back(score_of(call, element, records, index));
    }
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    const uint32_t run = work ? count : kPerRepeat;
    for (auto begin = order.begin(); begin != order.end(); begin += run)
        std::stable_sort(begin, begin + run,
                         [&](uint32_t a, uint32_t b) { return keys[a] > keys[b]; });
    for (const uint32_t index : order) sorted.append(records, index * kRecordBytes, kRecordBytes);
    if (work && repeats > 1) call.overwrite(*work, sorted.size());
    call.write(to, 0, sorted);
}

void vector_merge(Element element, const TBuffAddr& to, const TBuffAddr (&queues)[4],
                  const AscendC::MrgSort4Info& info) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("MrgSort");
    if (info.validBit != 3 && info.validBit != 7 && info.validBit != 15) {
        return call.fail(rule::kBadArgument, format("MrgSort has a validBit of %d", info.validBit),
                         "use 3, 7 or 15, for two, three or four queues");
    }
    const int used = __builtin_popcount(info.validBit);
    const uint16_t* lengths = info.elementLengths;
    if (!check(call, element, "a queue", *std::max_element(lengths, lengths + used), kLongestQueue))
        return;
    const uint64_t total = std::accumulate(lengths, lengths + used, 0) * kRecordBytes;
    for (uint64_t repeat = 0; call && repeat < info.repeatTimes; ++repeat) {
        Data sources[4], merged;
        for (int queue = 0; queue < used; ++queue)
            sources[queue] = call.read(queues[queue], repeat * total, lengths[queue] * kRecordBytes,
                                       kRecordBytes);
        uint16_t* taken = call.core().part<Merged>().taken;
        std::fill_n(taken, 4, 0);
        while (call && merged.size() < total) {
            int best = -1;
            long double highest = 0;
            for (int queue = 0; queue < used; ++queue) {
                if (taken[queue] == lengths[queue]) continue;
                const long double score = score_of(call, element, sources[queue], taken[queue]);
                if (best < 0 || score > highest) best = queue, highest = score;
            }
            merged.append(sources[best], taken[best] * kRecordBytes, kRecordBytes);
            if (++taken[best] == lengths[best] && info.ifExhaustedSuspension) break;
        }
        call.write(to, repeat * total, merged);
    }
}

uint16_t records_merged(int queue) {
    await_vector_results();
    return current_core->part<Merged>().taken[queue];
}

void vector_split_records(Element element, const TBuffAddr& scores, const TBuffAddr& indices,
                          const TBuffAddr& from, uint32_t repeats) {
    const PipeTurn turn(kVector);
    if (!turn) return;
    TensorCall call("Extract");
    if (!check(call, element, "a repeatTime", repeats, kMostRepeats)) return;
    const Data records = call.read(from, 0, repeats * kPerRepeat * kRecordBytes);
    Data values, labels;
    for (uint64_t at = 0; call && at < records.size(); at += kRecordBytes) {
        values.append(records, at, size_of(element));
        labels.append(records, at + kIndexBytes, kIndexBytes);
    }
    call.write(scores, 0, values);
    call.write(indices, 0, labels);
}

}  // namespace shmemtest::model
