// Memory for the checker's state. Every rank maps it at one address, so plain pointers into it
// work across processes. Not thread-safe: callers hold the simulation's lock.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace shmemtest::model {

class Arena {
public:
    Arena(uint8_t* memory, size_t bytes) : next_(memory), end_(memory + bytes) {}

    void* allocate(size_t bytes);
    void release(void* block, size_t bytes);
    // A number that has not been given before. An address is soon given again.
    uint64_t new_name() { return ++names_; }

private:
    uint8_t* next_;
    uint8_t* end_;
    std::array<void*, 256> free_lists_ = {};
    uint64_t names_ = 0;
};

// Both are the simulation's to define.
Arena& arena();
[[noreturn]] void arena_exhausted();

template <class T>
struct SharedAllocator {
    using value_type = T;

    SharedAllocator() = default;
    template <class U>
    SharedAllocator(const SharedAllocator<U>&) {}

    T* allocate(size_t count) { return static_cast<T*>(arena().allocate(count * sizeof(T))); }
    void deallocate(T* block, size_t count) { arena().release(block, count * sizeof(T)); }

    friend bool operator==(SharedAllocator, SharedAllocator) { return true; }
    friend bool operator!=(SharedAllocator, SharedAllocator) { return false; }
};

template <class T>
using SharedVector = std::vector<T, SharedAllocator<T>>;

template <class Key, class Value>
using SharedMap =
    std::map<Key, Value, std::less<Key>, SharedAllocator<std::pair<const Key, Value>>>;

template <class Key, class Value>
using SharedMultimap =
    std::multimap<Key, Value, std::less<Key>, SharedAllocator<std::pair<const Key, Value>>>;

// A counted reference to a value. std::shared_ptr holds a vtable pointer, which
// means nothing in another process.
template <class T>
class Shared {
public:
    Shared() = default;
    explicit Shared(T value) : box_(new (arena().allocate(sizeof(Box))) Box{std::move(value), 1}) {}
    Shared(const Shared& other) : box_(other.box_) {
        if (box_) ++box_->references;
    }
    Shared(Shared&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
    Shared& operator=(Shared other) {
        std::swap(box_, other.box_);
        return *this;
    }
    ~Shared() {
        if (box_ && --box_->references == 0) {
            box_->~Box();
            arena().release(box_, sizeof(Box));
        }
    }

    explicit operator bool() const { return box_ != nullptr; }
    const T& operator*() const { return box_->value; }
    const T* operator->() const { return &box_->value; }
    const T* get() const { return box_ ? &box_->value : nullptr; }
    bool is_unique() const { return box_->references == 1; }
    // Every holder sees the change.
    T& edit() const { return box_->value; }
    bool operator==(const Shared& other) const { return box_ == other.box_; }

private:
    struct Box {
        T value;
        size_t references;
    };
    Box* box_ = nullptr;
};

}  // namespace shmemtest::model
