// What atomics do to memory.
#pragma once

#include <optional>

#include "ascendc/atomic.h"
#include "simulation/cores/core_part.h"

namespace shmemtest::model {

class Call;

// What SetAtomicAdd and its kin have asked of the core's copies to global memory.
struct AtomicCopies : CorePart {
    void on_return(Core& core) override;

    std::optional<Atomic> kind;
    SiteId site = 0;
};

// One that stores nothing tells no later reader anything.
inline bool stores(const Atomic& atomic, uint64_t old) {
    return atomic.update == Update::kCompareSwap ? old == atomic.expected
                                                 : atomic.update != Update::kFetch;
}

// Both take the simulation's lock, which is what makes them atomic between ranks.
uint64_t apply_atomic(const Atomic& atomic, uint64_t address);
void apply_atomic_copy(const Atomic& kind, uint64_t to, uint64_t from, uint64_t bytes);

// Reports unless the word is aligned to its size.
bool check_atomic_word(Call& call, uint64_t address, const Atomic& atomic);

}  // namespace shmemtest::model
