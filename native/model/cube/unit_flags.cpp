// The flags with which Mmad and Fixpipe pass L0C to and fro, a fractal at a time.
#include "cube/cube_call.h"

namespace shmemtest::model {
namespace {

constexpr uint8_t kKeeps = 2;
constexpr uint8_t kHandsOver = 3;
constexpr uint64_t kResultFractalBytes = kFractalRows * kResultRowBytes;

// Whether a fractal of L0C holds a finished result, and what had been done when that last changed.
struct UnitFlag {
    bool is_full = false;
    std::shared_ptr<PipeClock> changed;
};

struct UnitFlags : CorePart {
    std::map<uint64_t, UnitFlag> by_fractal;
    // For each pipe, how many calls with a unitFlag were queued, and how many of those have run.
    uint64_t queued[kPipes] = {}, run[kPipes] = {};
};

template <class Act>
void for_each_flag(Core& core, const Runs& panels, Act act) {
    for (uint64_t panel = 0; panel < panels.count; ++panel) {
        const uint64_t start = panels.start(panel);
        for (uint64_t at = start / kResultFractalBytes;
             at * kResultFractalBytes < start + panels.bytes; ++at)
            act(core.part<UnitFlags>().by_fractal[at], at * kResultFractalBytes);
    }
}

Pipe behind_other_unit(Call& call, Pipe pipe, uint8_t unit_flag) {
    if (unit_flag == 0) return pipe;
    const Pipe other = pipe == kFix ? kCube : kFix;
    const UnitFlags& flags = call.core().part<UnitFlags>();
    const auto has_run = [&flags, other, count = flags.queued[other]] {
        return flags.run[other] >= count;
    };
    if (!has_run())
        call.core().stall(pipe, {has_run, {Awaited::kPipeFlag, "a unitFlag"}, call.site(), true});
    return pipe;
}

}  // namespace

UnitFlagTurn::UnitFlagTurn(Call& call, Pipe pipe, uint8_t unit_flag)
    : PipeTurn(behind_other_unit(call, pipe, unit_flag)) {
    if (*this || unit_flag == 0) return;
    UnitFlags& flags = call.core().part<UnitFlags>();
    ++flags.queued[pipe];
    call.core().queue(pipe, [&flags, pipe] { ++flags.run[pipe]; });
}

void await_unit_flags(Call& call, Pipe pipe, const Runs& panels, uint8_t unit_flag) {
    if (unit_flag == 0) return;
    if (unit_flag != kKeeps && unit_flag != kHandsOver) {
        return call.fail(rule::kUnitFlag, format("%s has a unitFlag of %d", call.name, unit_flag),
                         "use 0, 2 or 3");
    }
    const bool wants_full = pipe == kFix;
    const PipeClock* last = nullptr;
    for_each_flag(call.core(), panels, [&](const UnitFlag& flag, uint64_t address) {
        if (flag.is_full != wants_full) {
            call.fail(rule::kUnitFlag,
                      format("%s waits for %s, which no earlier %s has handed over", call.name,
                             call.core().describe_local(address, kResultFractalBytes).c_str(),
                             wants_full ? "Mmad" : "Fixpipe"),
                      "set unitFlag to 3 on the last Mmad and the last Fixpipe of each result, "
                      "and to 2 on those before");
            // The fault has been reported; the two calls need not race as well.
            call.clock().wait(pipe, call.clock().once_finished(wants_full ? kCube : kFix));
        } else if (flag.changed && std::exchange(last, flag.changed.get()) != flag.changed.get()) {
            call.clock().wait(pipe, *last);
        }
    });
}

void hand_over_unit_flags(Call& call, const Operation& operation, Pipe pipe, const Runs& panels,
                          uint8_t unit_flag) {
    if (unit_flag != kHandsOver) return;
    const auto done =
        checking() ? std::make_shared<PipeClock>(call.clock().once_finished(pipe)) : nullptr;
    const Stamp stamp = operation.access().stamp;
    if (done && pipe == kFix && !call.clock().knows(kFix, {stamp.actor, stamp.tick - 1})) {
        // Earlier results may still be on their way, so the flag tells only of this read.
        done->own[kFix] = 0;
        done->others.add(stamp.actor, stamp.tick, stamp.tick);
    }
    for_each_flag(call.core(), panels,
                  [&](UnitFlag& flag, uint64_t) { flag = {pipe != kFix, done}; });
}

void clear_unit_flags() {
    for (auto& [fractal, flag] : current_core->part<UnitFlags>().by_fractal) flag.is_full = false;
}

}  // namespace shmemtest::model
