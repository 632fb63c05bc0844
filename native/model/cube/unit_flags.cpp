// The flags with which Mmad and Fixpipe pass L0C to and fro, a fractal at a time.
#include "cube/cube_call.h"

namespace shmemtest::model {
namespace {

constexpr uint8_t kKeeps = 2;
constexpr uint8_t kHandsOver = 3;
constexpr uint64_t kResultFractalBytes = kFractalRows * kResultRowBytes;

template <class Act>
void for_each_flag(Core& core, const Runs& panels, Act act) {
    for (uint64_t panel = 0; panel < panels.count; ++panel) {
        const uint64_t start = panels.start(panel);
        for (uint64_t at = start / kResultFractalBytes;
             at * kResultFractalBytes < start + panels.bytes; ++at)
            act(core.registers.unit_flags[at], at * kResultFractalBytes);
    }
}

}  // namespace

void await_unit_flags(Call& call, Lane lane, const Runs& panels, uint8_t unit_flag) {
    if (unit_flag == 0) return;
    if (unit_flag != kKeeps && unit_flag != kHandsOver) {
        return call.fail(rule::kUnitFlag, format("%s has a unitFlag of %d", call.name, unit_flag),
                         "use 0, 2 or 3");
    }
    const bool wants_full = lane == kFix;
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
            call.clock().wait(lane, call.clock().once_finished(wants_full ? kCube : kFix));
        } else if (flag.changed && std::exchange(last, flag.changed.get()) != flag.changed.get()) {
            call.clock().wait(lane, *last);
        }
    });
}

void hand_over_unit_flags(Call& call, Lane lane, const Runs& panels, uint8_t unit_flag) {
    if (unit_flag != kHandsOver) return;
    const auto done =
        checking() ? std::make_shared<PipeClock>(call.clock().once_finished(lane)) : nullptr;
    for_each_flag(call.core(), panels,
                  [&](UnitFlag& flag, uint64_t) { flag = {lane != kFix, done}; });
}

}  // namespace shmemtest::model
