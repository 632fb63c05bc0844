#include "checker/arena.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

struct SizeClass {
    size_t index;
    size_t bytes;
};

// Steps of 16 bytes up to 512, and then four steps to each power of two.
SizeClass size_class(size_t bytes) {
    if (bytes <= 512) {
        const size_t steps = std::max<size_t>((bytes + 15) / 16, 1);
        return {steps, steps * 16};
    }
    const size_t step_bits = 61 - __builtin_clzll(bytes - 1);
    const size_t steps = ((bytes - 1) >> step_bits) + 1;
    return {4 * step_bits + steps, steps << step_bits};
}

}  // namespace

void* Arena::allocate(size_t bytes) {
    const SizeClass size = size_class(bytes);
    if (void* block = free_lists_[size.index]) {
        free_lists_[size.index] = *static_cast<void**>(block);
        // The payload's copies push free blocks out of the CPU's caches.
        __builtin_prefetch(free_lists_[size.index], 1);
        return block;
    }
    if (size.bytes > static_cast<size_t>(end_ - next_)) arena_exhausted();
    return std::exchange(next_, next_ + size.bytes);
}

void Arena::release(void* block, size_t bytes) {
    void*& head = free_lists_[size_class(bytes).index];
    *static_cast<void**>(block) = std::exchange(head, block);
}

}  // namespace shmemtest::model
