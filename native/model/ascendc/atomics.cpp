#include "ascendc/atomics.h"

#include <cstring>

#include "ascendc/formulas.h"
#include "ascendc/numbers.h"
#include "ascendc/pipe_turn.h"

namespace shmemtest::model {
namespace {

const KeptForQueuedCalls kKept(KeptForQueuedCalls::whole<AtomicCopies>);

Arithmetic arithmetic_of(Update update) {
    return update == Update::kAdd   ? Arithmetic::kAdd
           : update == Update::kMax ? Arithmetic::kMax
                                    : Arithmetic::kMin;
}

uint64_t updated(const Atomic& atomic, uint64_t old) {
    switch (atomic.update) {
        case Update::kAnd:
            return old & atomic.operand;
        case Update::kOr:
            return old | atomic.operand;
        case Update::kXor:
            return old ^ atomic.operand;
        case Update::kSwap:
        case Update::kCompareSwap:
            return atomic.operand;
        default:
            combine(arithmetic_of(atomic.update), atomic.element, &old, &old, &atomic.operand, 1);
            return old;
    }
}

// In one store, since waiters read without the lock.
void store_word(uint64_t address, uint64_t value, uint32_t bytes) {
    if (bytes == 1) *pointer_to<volatile uint8_t>(address) = value;
    if (bytes == 2) *pointer_to<volatile uint16_t>(address) = value;
    if (bytes == 4) *pointer_to<volatile uint32_t>(address) = value;
    if (bytes == 8) *pointer_to<volatile uint64_t>(address) = value;
}

}  // namespace

uint64_t apply_atomic(const Atomic& atomic, uint64_t address) {
    Locked locked;
    const uint32_t bytes = size_of(atomic.element);
    uint64_t old = 0;
    std::memcpy(&old, pointer_to(address), bytes);
    std::atomic_thread_fence(std::memory_order_acq_rel);
    if (stores(atomic, old)) store_word(address, updated(atomic, old), bytes);
    return old;
}

void apply_atomic_copy(const Atomic& kind, uint64_t to, uint64_t from, uint64_t bytes) {
    Locked locked;
    std::atomic_thread_fence(std::memory_order_release);
    combine(arithmetic_of(kind.update), kind.element, pointer_to(to), pointer_to(to),
            pointer_to(from), bytes / size_of(kind.element));
}

bool check_atomic_word(Call& call, uint64_t address, const Atomic& atomic) {
    const uint32_t bytes = size_of(atomic.element);
    if (address % bytes == 0) return true;
    call.fail(rule::kMisaligned,
              format("an atomic on %s is not aligned to its size",
                     describe_bytes(address, bytes).c_str()),
              "correct the offset");
    return false;
}

uint64_t scalar_atomic(const void* pointer, const Atomic& atomic) {
    Call call("atomic");
    const uint64_t address = address_of(pointer);
    const uint32_t bytes = size_of(atomic.element);
    if (!chip().is_950()) {
        call.fail(
            rule::kEngineMissing,
            format("the %s has no scalar atomics, so this one does nothing", chip().name.c_str()),
            "use an atomic add that fetches nothing, or --chip 950");
        return 0;
    }
    if (!call.check_global(address, bytes, "updates") || !check_atomic_word(call, address, atomic))
        return 0;
    call.core().maybe_switch();
    call.core().count_step(address, bytes);
    constexpr uint16_t kTraits = Access::kAtomic | Access::kUncached;
    Operation(call, kScalar, kTraits).read(address, bytes);
    uint64_t old = 0;
    std::memcpy(&old, pointer_to(address), bytes);
    if (checking() && stores(atomic, old)) Operation(call, kScalar, kTraits).write(address, bytes);
    old = apply_atomic(atomic, address);
    if (stores(atomic, old)) announce_write(address);
    return old;
}

void begin_atomic_copies(Update update, Element element) {
    using E = Element;
    Call call("SetAtomic");
    require_type(
        call, element,
        is_one_of(element, {E::kInt8, E::kInt16, E::kInt32, E::kHalf, E::kBfloat16, E::kFloat}));
    AtomicCopies& copies = call.core().part<AtomicCopies>();
    copies.kind = Atomic{update, element};
    copies.site = checking() ? call.site() : 0;
}

// Each call that turns atomic copies on names a type too.
void retype_atomic_copies(Element element) {
    if (const auto kind = current_core->part<AtomicCopies>().kind)
        begin_atomic_copies(kind->update, element);
}

void end_atomic_copies() { current_core->part<AtomicCopies>().kind.reset(); }

void AtomicCopies::on_return(Core& core) {
    if (!kind || !checking() || already_reported(rule::kAtomicLeftOn, site)) return;
    report({rule::kAtomicLeftOn,
            describe_actor(core.clock.core()) +
                " returns with atomic copies still on, which can change a later kernel's stores",
            "after the last atomic copy add\nAscendC::SetAtomicNone();",
            {{site, core.clock.core()}}});
}

}  // namespace shmemtest::model
