// Setting a signal, and adding to one.
#include "aclshmem/signal.h"
#include "ascendc/pipe_flags.h"
#include "shmem/engines.h"
#include "shmem/symmetric.h"

namespace shmemtest::model {
namespace {

void flush_line(Core& core, uint64_t address) {
    if (checking()) core.cache.flush_line(address, ++simulation().order, observer(core, kScalar));
}

// A scalar store and a flush of its line. Drains no pipe.
void set_signal(Call& call, uint64_t address, int32_t value) {
    flush_line(call.core(), address);
    Operation(call, kScalarStore, Access::kSignal).write(address, sizeof value, 0, value);
    __atomic_store_n(pointer_to<int32_t>(address), value, __ATOMIC_RELEASE);
    flush_line(call.core(), address);
}

void add_to_signal(Call& call, uint64_t address, int32_t value) {
    drain_all_pipes(call.core());
    add_through_ub(call, address, make_atomic(Update::kAdd, value), Access::kSignal);
    drain_all_pipes(call.core());
}

}  // namespace
}  // namespace shmemtest::model

using namespace shmemtest::model;

void aclshmemx_signal_op(int32_t* signal, int32_t value, int operation, int pe) {
    Call call("signal");
    if (call.removed()) return;
    const uint64_t address = translate(call, address_of(signal), sizeof value, pe, "signals");
    if (address == 0) return;
    call.core().count_step();
    if (operation == ACLSHMEM_SIGNAL_SET) {
        set_signal(call, address, value);
    } else if (operation == ACLSHMEM_SIGNAL_ADD) {
        add_to_signal(call, address, value);
    } else {
        call.fail(rule::kBadArgument, format("%d is not a signal operation", operation),
                  "use ACLSHMEM_SIGNAL_SET or ACLSHMEM_SIGNAL_ADD");
    }
    announce_write(address);
}
