// Without checks, a copy into UB is put off, and whatever reads it next reads the source instead.
// That is legal until the core does something that lets the source change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace shmemtest::model {

class DeferredLoads {
public:
    void defer(uint64_t local, uint64_t global, uint64_t bytes);
    // Returns where the local bytes can be read.
    uint64_t source_of(uint64_t local, uint64_t bytes);
    // Call before writing local or global bytes, and after finding the sources.
    void before_write(uint64_t address, uint64_t bytes);
    // For a buffer that has gone back to its queue: what has been read from it is not needed again.
    void forget_used(uint64_t local, uint64_t bytes);

    void perform_all() {
        if (!loads_.empty()) perform_if([](const Load&) { return true; });
    }
    void clear() { loads_.clear(); }

private:
    struct Load {
        uint64_t local;
        uint64_t global;
        uint64_t bytes;
        bool used;
    };

    static void perform(const Load& load);

    template <class Test>
    void perform_if(Test test) {
        drop_if([&](const Load& load) { return test(load) && (perform(load), true); });
    }
    template <class Test>
    void drop_if(Test test) {
        for (size_t index = loads_.size(); index-- > 0;) {
            if (test(loads_[index])) loads_.erase(loads_.begin() + index);
        }
    }

    std::vector<Load> loads_;
};

}  // namespace shmemtest::model
