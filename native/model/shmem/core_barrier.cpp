// The library's software barrier among one kernel's vector cores. It is flags set and polled by
// the scalar units, so it drains no pipe, flushes no data and involves no other rank.
#include <map>
#include <memory>

#include "aclshmem/host.h"
#include "aclshmem/private.h"
#include "shmem/symmetric.h"
#include "simulation/cores/core_pool.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {

void barrier_of_vector_cores() {
    Call call("aclshmemi_barrier_core_soft");
    Core& core = call.core();
    if (!core.is_vector() || call.removed() || !check_initialised(call)) return;
    if (!check_all_blocks_can_meet(call)) return;
    const Launch& launch = core.launch();
    if (launch.vector_cores() > ACLSHMEM_MAX_AIV_PER_NPU) {
        call.fail(rule::kTooManyCores,
                  format("a SHMEM barrier is called by %u vector cores; it has room for %d",
                         launch.vector_cores(), ACLSHMEM_MAX_AIV_PER_NPU),
                  "launch fewer blocks");
    }
    core.count_step();
    note_progress();
    trace(call, kScalar);

    static auto& open = *new std::map<const Launch*, std::shared_ptr<Meeting>>;
    if (!open[&launch]) open[&launch] = std::make_shared<Meeting>();
    const std::shared_ptr<Meeting> meeting = open[&launch];
    if (checking()) meeting->gathered.join(core.clock.release(kScalar));
    if (++meeting->arrived == launch.vector_cores()) open.erase(&launch);
    core.meet([&] { return meeting->arrived == launch.vector_cores(); },
              {Awaited::kBarrier, "the kernel's other vector cores in a SHMEM barrier"},
              call.site());
    if (checking()) core.clock.adopt(meeting->gathered);
    core.maybe_switch();
}

}  // namespace shmemtest::model
