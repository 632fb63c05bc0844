#include "ascendc/reg_shuffle.h"

#include <cstring>

#include "ascendc/numbers.h"
#include "ascendc/reg.h"
#include "ascendc/vector_function.h"

namespace shmemtest::model {
namespace {

constexpr uint32_t kHalfRegister = kRegisterBytes / 2;

// The AR register.
struct Squeezed : CorePart {
    uint32_t total = 0;
    uint32_t last = 0;
};

void squeeze(RegisterCall& call, Data& result, const Data& source, uint32_t width, Vector mask,
             bool counts) {
    uint32_t at = 0, kept = 0;
    for (const Pick& pick : call.picks(mask, result.size() / width)) {
        call.decide(pick.mark, "its mask");
        if (pick.is_on) result.copy(std::exchange(kept, kept + width), source, at, width);
        at += width;
    }
    if (counts && depth_in_queued_function() == 0)
        call.core().part<Squeezed>().total += call.core().part<Squeezed>().last = kept;
}

void count_picked(RegisterCall& call, Data& result, uint32_t width, Vector mask) {
    uint64_t at = 0, count = 0;
    Mark mark = 0;
    for (const Pick& pick : call.picks(mask, result.size() / width)) {
        std::memcpy(&result[at], &count, width);
        result.mark(at, width, mark);
        count += pick.is_on;
        mark = call.marks.join(mark, pick.mark);
        at += width;
    }
}

}  // namespace

void clear_squeezed_bytes() {
    const PipeTurn turn(kVector);
    if (turn) current_core->part<Squeezed>() = {};
}

uint32_t squeezed_bytes() {
    await_vector_results();
    return current_core->part<Squeezed>().total;
}

uint32_t last_squeezed_bytes() { return current_core->part<Squeezed>().last; }

void reg_shuffle(const char* name, Shuffle how, Vector to, Vector left, Vector right, Vector mask,
                 Vector second_to, uint32_t width) {
    RegisterCall call(name);
    Marks& marks = call.marks;
    if (width == 0) width = size_of(to.element);
    Data first = left.registers ? call.take(left) : Data(), result(to.count * kRegisterBytes);
    const Data second = right.registers ? call.take(right) : Data();
    const uint32_t lanes = result.size() / width;
    const auto depends = [&](uint32_t at, Mark mark) {
        if (mark != 0) result.mark(at, width, marks.join(mark, marks.of(result, at, width)));
    };
    switch (how) {
        case Shuffle::kSelect: {
            const std::vector<Pick> picks = call.picks(mask, lanes);
            for (uint32_t lane = 0, at = 0; lane < lanes; ++lane, at += width) {
                result.copy(at, picks[lane].is_on ? first : second, at, width);
                depends(at, picks[lane].mark);
            }
            break;
        }
        case Shuffle::kInterleave:
        case Shuffle::kDeInterleave:
            first.append(second);
            first = first.woven(width, how == Shuffle::kDeInterleave);
            result.copy(0, first, result.size(), result.size());
            call.give(second_to, result);
            result.copy(0, first, 0, result.size());
            break;
        case Shuffle::kPackLow:
        case Shuffle::kPackHigh: {
            const uint32_t start = how == Shuffle::kPackHigh ? kHalfRegister : 0;
            for (uint32_t at = 0; 2 * at < first.size() && start + at < result.size(); at += width)
                result.copy(start + at, first, 2 * at, width);
            break;
        }
        case Shuffle::kUnpackLow:
        case Shuffle::kUnpackHigh: {
            const uint32_t start = how == Shuffle::kUnpackHigh ? kHalfRegister : 0,
                           half = width / 2;
            for (uint32_t at = 0; at < result.size() && start + at / 2 < first.size();
                 at += width) {
                result.copy(at, first, start + at / 2, half);
                if (is_integer(left.element) && read_number(left.element, &result[at]) < 0)
                    std::memset(&result[at + half], 0xff, half);
            }
            break;
        }
        case Shuffle::kFirstToAll:
            for (uint32_t at = 0; at < result.size(); at += width) result.copy(at, first, 0, width);
            break;
        case Shuffle::kByIndex:
            for (uint32_t at = 0; at < result.size(); at += width) {
                result.copy(at, first, second[at] % lanes * width, width);
                depends(at, second.mark_at(at));
            }
            break;
        case Shuffle::kSqueeze:
        case Shuffle::kSqueezeAndCount:
            squeeze(call, result, first, width, mask, how == Shuffle::kSqueezeAndCount);
            break;
        case Shuffle::kCountPicked:
            count_picked(call, result, width, mask);
    }
    call.give(to, result);
}

}  // namespace shmemtest::model
