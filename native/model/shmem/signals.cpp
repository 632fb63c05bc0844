// Signals and waits. A wait acquires what the writer of its word had completed, and no more.
#include <cstring>
#include <sstream>

#include "aclshmem/signal.h"
#include "shmem/symmetric.h"

namespace shmemtest::model {
namespace {

void flush_line(Core& core, uint64_t address) {
    if (checking()) core.cache.flush_line(address, ++machine().order, observer(core, kScalar));
}

// A scalar store and a flush of its line. Drains no pipe.
void set_signal(Call& call, uint64_t address, int32_t value) {
    flush_line(call.core(), address);
    Operation(call, kScalarStore, Access::kSignal).write(address, sizeof value, 0, value);
    __atomic_store_n(pointer_to<int32_t>(address), value, __ATOMIC_RELEASE);
    flush_line(call.core(), address);
}

// An atomic by MTE3 from the start of UB, with all pipes drained on both sides.
void add_to_signal(Call& call, uint64_t address, int32_t value) {
    Core& core = call.core();
    drain_all_pipes(core);
    Operation(call, kScalarStore, Access::kScratch).write(core.base_of(Store::kUb), sizeof value);
    std::memcpy(pointer_to(core.base_of(Store::kUb)), &value, sizeof value);
    Operation(call, kMte3, Access::kSignal).write(address, sizeof value, Access::kAtomic);
    __atomic_fetch_add(pointer_to<int32_t>(address), value, __ATOMIC_ACQ_REL);
    drain_all_pipes(core);
}

// While it lives, writes to the heap wake this rank.
class Watch {
public:
    explicit Watch(uint64_t address) : slot_(layout::slot_of(address)) {
        if (counts()[slot_]++ == 0) machine().slots[slot_].watchers |= uint64_t{1} << process.slot;
    }
    ~Watch() {
        if (--counts()[slot_] == 0)
            machine().slots[slot_].watchers &= ~(uint64_t{1} << process.slot);
    }

private:
    static int* counts() {
        static int by_slot[layout::kSlots];
        return by_slot;
    }
    int slot_;
};

template <class T>
bool compare(T seen, int comparison, T wanted) {
    const bool results[] = {seen == wanted, seen != wanted, seen > wanted,
                            seen >= wanted, seen < wanted,  seen <= wanted};
    return results[comparison];
}

template <class T>
std::string describe_wait(uint64_t address, int comparison, T wanted, T seen) {
    static constexpr const char* kSymbols[] = {"==", "!=", ">", ">=", "<", "<="};
    std::ostringstream text;
    text << "the " << describe_bytes(address, sizeof(T)) << " to be " << kSymbols[comparison] << ' '
         << +wanted << " (they hold " << +seen;
    if (comparison == ACLSHMEM_CMP_EQ && seen > wanted)
        text << ", so the value was missed; wait with ACLSHMEM_CMP_GE";
    return text.str() + ")";
}

template <class T>
T wait_for_word(T* word, int comparison, T wanted) {
    Call call("wait");
    Core& core = call.core();
    const uint64_t address = address_of(word);
    if (call.removed() || !call.check_global(address, sizeof(T), "waits on")) return wanted;
    if (comparison < ACLSHMEM_CMP_EQ || comparison > ACLSHMEM_CMP_LE) {
        call.fail(rule::kBadArgument, format("%d is not a comparison", comparison),
                  "use one of ACLSHMEM_CMP_*");
        return wanted;
    }
    core.count_step();
    core.maybe_switch();
    flush_line(core, address);
    if (checking()) poison_unwritten(shadow_of(address), address, sizeof(T));

    const Watch watch(address);
    const SiteId site = call.site();
    const auto load = [&] {
        T value;
        __atomic_load(word, &value, __ATOMIC_SEQ_CST);
        return value;
    };
    T seen = load();
    const auto ready = [&] {
        const T before = std::exchange(seen, load());
        if (compare(seen, comparison, wanted)) return true;
        if (seen != before)
            core.update_wait(describe_wait(address, comparison, wanted, seen), site);
        return false;
    };
    if (!compare(seen, comparison, wanted))
        core.wait_until(ready, describe_wait(address, comparison, wanted, seen), site);
    Operation(call, kScalar, Access::kWait).read(address, sizeof(T));
    return seen;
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

int32_t aclshmem_signal_wait_until(int32_t* signal, int comparison, int32_t value) {
    return wait_for_word(signal, comparison, value);
}

#define DEFINE_WAIT(name, Type)                                                 \
    void aclshmem_##name##_wait_until(Type* word, int comparison, Type value) { \
        wait_for_word(word, comparison, value);                                 \
    }
MODEL_WAIT_TYPES(DEFINE_WAIT)
