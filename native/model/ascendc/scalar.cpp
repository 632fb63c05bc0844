// The scalar unit's loads and stores. Those through raw pointers arrive by the hooks that
// -fsanitize=thread plants in kernels; this file stands in for its runtime.
#include <cstring>

#include "ascendc/cache.h"
#include "machine/call.h"
#include "machine/launch.h"

namespace shmemtest::model {
namespace {

// Below this the access faults at once, and is reported as the crash that it is.
constexpr uint64_t kNullPageEnd = 1 << 16;

// Where a refused tensor access goes instead.
void* nowhere() {
    alignas(64) static uint8_t bytes[64];
    return std::memset(bytes, 0xff, sizeof bytes);
}

void record(Call& call, uint64_t address, uint64_t bytes, bool store, uint16_t traits) {
    const bool flag_read = !store && bytes <= kPollBytes && layout::is_global(address);
    // Not at a store: others would see it before the flush that is about to follow.
    if (!store) call.core().count_step(flag_read ? address : 0, bytes);
    Operation operation(call, store ? kScalarStore : kScalar, traits);
    store ? operation.write(address, bytes) : operation.read(address, bytes);
}

bool is_kernels_own(const Core& core, uint64_t address) {
    const auto& arguments = core.launch().arguments;
    return core.module().holds(address) ||
           address - address_of(arguments.data()) < arguments.size();
}

__attribute__((noinline)) void access_beyond_stack(Core& core, uint64_t address, uint64_t bytes,
                                                   bool store) {
    if (is_kernels_own(core, address) || address < kNullPageEnd) return core.count_step();
    Call call(store ? "store" : "load");
    if (core.owns(address)) {
        if (call.check_local(raw_ub(address), bytes, 1) == 0) return;
    } else if (!call.check_global(address, bytes, store ? "writes" : "reads")) {
        return;
    }
    record(call, address, bytes, store, 0);
}

MODEL_INLINE void access(const volatile void* pointer, uint64_t bytes, bool store) {
    Core* core = current_core;
    if (core && !core->on_stack(address_of(pointer)) && bytes > 0)
        access_beyond_stack(*core, address_of(pointer), bytes, store);
}

// A loop on a volatile local must still give way.
MODEL_INLINE void volatile_access(const volatile void* pointer, uint64_t bytes, bool store) {
    if (current_core && !store) current_core->count_step();
    access(pointer, bytes, store);
}

}  // namespace

void* local_element(const AscendC::TBuffAddr& tensor, uint64_t offset, uint32_t bytes, bool store) {
    Call call(store ? "SetValue" : "GetValue");
    AscendC::TBuffAddr element = tensor;
    element.bufferAddr += offset;
    const uint64_t address = call.core().is_vector() ? call.check_local(element, bytes, 1) : 0;
    if (address == 0) return nowhere();
    record(call, address, bytes, store, Access::kAutoSynced);
    return pointer_to(address);
}

void* global_element(const void* pointer, uint32_t bytes, bool store) {
    Call call(store ? "SetValue" : "GetValue");
    if (!call.check_global(address_of(pointer), bytes, store ? "writes" : "reads"))
        return nowhere();
    record(call, address_of(pointer), bytes, store, store ? 0 : Access::kAutoSynced);
    return const_cast<void*>(pointer);
}

void* uncached_element(const void* pointer, uint32_t bytes, bool store) {
    Call call(store ? "WriteGmByPassDCache" : "ReadGmByPassDCache");
    if (!call.check_global(address_of(pointer), bytes, store ? "writes" : "reads"))
        return nowhere();
    record(call, address_of(pointer), bytes, store, Access::kUncached);
    return const_cast<void*>(pointer);
}

void announce_uncached_store(const void* pointer) { announce_write(address_of(pointer)); }

void copy_unobserved(void* to, const void* from, uint32_t bytes) { std::memcpy(to, from, bytes); }

void flush_cache_line(const void* pointer) {
    Call call("DataCacheCleanAndInvalid");
    if (call.removed()) return;
    if (checking())
        call.core().cache.flush_line(address_of(pointer), ++machine().order,
                                     observer(call.core(), kScalar));
    announce_write(address_of(pointer));
}

void flush_whole_cache() {
    Call call("DataCacheCleanAndInvalid");
    if (call.removed()) return;
    if (checking()) call.core().cache.flush_all(++machine().order, observer(call.core(), kScalar));
    announce_writes_anywhere();
}

#define HOOK extern "C" MODEL_API
#define HOOKS_OF_SIZE(bytes)                                                               \
    HOOK void __tsan_read##bytes(void* at) { access(at, bytes, false); }                   \
    HOOK void __tsan_write##bytes(void* at) { access(at, bytes, true); }                   \
    HOOK void __tsan_volatile_read##bytes(void* at) { volatile_access(at, bytes, false); } \
    HOOK void __tsan_volatile_write##bytes(void* at) { volatile_access(at, bytes, true); }
HOOKS_OF_SIZE(1)
HOOKS_OF_SIZE(2)
HOOKS_OF_SIZE(4)
HOOKS_OF_SIZE(8)
HOOKS_OF_SIZE(16)

HOOK void __tsan_read_range(void* at, size_t bytes) { access(at, bytes, false); }
HOOK void __tsan_write_range(void* at, size_t bytes) { access(at, bytes, true); }
HOOK void __tsan_vptr_update(void*, void*) {}

// The build points kernels' calls of the C library's own at these.
HOOK void* shmemtest_memmove(void* to, const void* from, size_t bytes) {
    access(from, bytes, false);
    access(to, bytes, true);
    return std::memmove(to, from, bytes);
}

HOOK void* shmemtest_memcpy(void* to, const void* from, size_t bytes) {
    return shmemtest_memmove(to, from, bytes);
}

HOOK void* shmemtest_memset(void* to, int value, size_t bytes) {
    access(to, bytes, true);
    return std::memset(to, value, bytes);
}

}  // namespace shmemtest::model
