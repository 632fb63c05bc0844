// What the compiler plants before each access of a kernel through a raw pointer.
#include <cstring>

#include "ascendc/scalar.h"

namespace shmemtest::model {
namespace {

MODEL_INLINE void access(const volatile void* pointer, uint64_t bytes, bool store) {
    Core* core = current_core;
    if (core && !core->on_stack(address_of(pointer)) && bytes > 0)
        raw_element(*core, address_of(pointer), bytes, store);
}

// A loop on a volatile local must still give way.
MODEL_INLINE void volatile_access(const volatile void* pointer, uint64_t bytes, bool store) {
    if (current_core && !store) current_core->count_step();
    access(pointer, bytes, store);
}

}  // namespace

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
