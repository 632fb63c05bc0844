// What calls of the cube unit and of the vector registers share: limits, and bytes never written.
#pragma once

#include "ascendc/pipe_turn.h"
#include "ascendc/queues.h"
#include "simulation/call.h"

namespace shmemtest::model {

// Bytes that hold nothing, by their offset in what was read.
struct Hole {
    uint64_t offset;
    uint64_t bytes;
};
using Holes = std::vector<Hole>;

// Like Call::check_global, but true also after it has reported a source that ends a little too
// late.
bool check_global_source(Call& call, uint64_t address, uint64_t bytes);

class UnitCall : public Call {
public:
    explicit UnitCall(const char* name) : Call(name) { core().count_step(); }

    // Each reports what is wrong, and returns false.
    bool needs_950(const char* what, const char* fix);
    bool within(const char* field, uint64_t value, uint64_t most);

    // The cube works on whole fractals, so it may read padding that nothing wrote. That is poisoned
    // and followed from memory to memory, and is a fault only if it reaches a result.
    Holes read_padded(Operation& operation, uint64_t address, uint64_t bytes);
    void leave_unwritten(uint64_t address, const Holes& holes);
};

}  // namespace shmemtest::model
