// Which engine carries an atomic on another rank, and how the MTE engine does it.
#include <cstring>

#include "aclshmem/atomic.h"
#include "ascendc/atomics.h"
#include "ascendc/formulas.h"
#include "ascendc/numbers.h"
#include "shmem/engines.h"
#include "shmem/symmetric.h"

namespace shmemtest::model {
namespace {

bool copies_can_add(Element element) {
    return !is_one_of(element, {Element::kUint32, Element::kInt64, Element::kUint64});
}

}  // namespace

void add_through_ub(Call& call, uint64_t address, const Atomic& atomic, uint16_t traits) {
    const uint32_t bytes = size_of(atomic.element);
    if (!call.core().is_vector()) return;
    const uint64_t scratch = check_local(call, raw_ub(address_of(default_ub.mte.buffer)), bytes);
    if (scratch == 0) return;
    Operation(call, kScalarStore, Access::kScratch | Access::kAutoSynced).write(scratch, bytes);
    std::memcpy(pointer_to(scratch), &atomic.operand, bytes);
    order_pipes(call, {kScalar, kMte3}, default_ub.mte.event_id);
    Operation operation(call, kMte3);
    operation.read(scratch, bytes, Access::kScratch);
    operation.write(address, bytes, Access::kAtomic | traits);
    apply_atomic(atomic, address);
    announce_write(address);
    call.core().part<AtomicCopies>().kind.reset();
}

// Left to choose, SHMEM takes MTE even beside UDMA, except for the logic that only UDMA has.
uint64_t remote_atomic(Engine engine, const void* word, const Atomic& atomic, bool fetches,
                       int pe) {
    Call call("atomic");
    const bool is_logic = atomic.update >= Update::kAnd && atomic.update <= Update::kXor;
    if (engine == Engine::kUdma || is_logic) return udma_atomic(call, word, atomic, fetches, pe);
    const uint64_t remote =
        translate(call, address_of(word), size_of(atomic.element), pe, "updates");
    if (remote == 0 || !check_atomic_word(call, remote, atomic)) return 0;
    if (atomic.update == Update::kAdd && !fetches && copies_can_add(atomic.element)) {
        call.core().count_step();
        add_through_ub(call, remote, atomic);
        return 0;
    }
    const uint64_t old = scalar_atomic(pointer_to(remote), atomic);
    if (engine == Engine::kChosenByShmem && fetches) drain_all_pipes(call.core());
    return old;
}

}  // namespace shmemtest::model
