// What the cube core's calls share: their rules, and checks of their arguments.
#pragma once

#include "ascendc/cube_instructions.h"
#include "ascendc/unit_call.h"
#include "cube/fractal.h"
#include "simulation/call.h"

namespace shmemtest::model {

inline Store store_of(const AscendC::TBuffAddr& tensor) {
    return store_of(AscendC::TPosition(tensor.logicPos));
}

// Equally spaced runs of bytes.
struct Runs {
    uint64_t extent() const { return (count - 1) * pitch + bytes; }
    uint64_t start(uint64_t index) const { return address + index * pitch; }
    Runs joined() const { return pitch == bytes ? Runs{1, extent(), extent(), address} : *this; }

    void read(Operation& operation) const;
    void write(Operation& operation) const;

    uint64_t count;
    uint64_t bytes;
    uint64_t pitch;
    uint64_t address = 0;
};

class CubeCall : public UnitCall {
public:
    using UnitCall::UnitCall;

    // Both kinds of core may run one source; a vector core skips the cube's calls.
    bool is_skipped() const { return core().is_vector(); }

    // Each reports what is wrong, and returns false or 0.
    bool needs_910b(const char* what, const char* fix);
    bool is_multiple(const char* field, uint64_t value, uint64_t unit);
    uint64_t locate(const AscendC::TBuffAddr& tensor, Store store, uint64_t bytes,
                    uint32_t alignment);
    // In UB if the call is a cube core's, and in L1 if it is a vector core's.
    uint64_t locate_in_partner(const AscendC::TBuffAddr& tensor, uint64_t bytes, int sub_block);
    // The scales, or the indices of a sparse operand, that go with an operand in L0A or L0B.
    uint64_t locate_scales(const AscendC::TBuffAddr& operand, uint64_t bytes);
    uint64_t locate_indices(const AscendC::TBuffAddr& operand, uint64_t bytes);

    // Moves runs on chip, unchanged.
    void carry(Operation& operation, const Runs& to, const Runs& from);

private:
    uint64_t locate_hidden(Store store, uint64_t offset, uint64_t bytes, const char* fix);
};

// An Mmad or a Fixpipe with a unitFlag also stays behind such calls in the other's queue.
struct UnitFlagTurn : PipeTurn {
    UnitFlagTurn(Call& call, Pipe pipe, uint8_t unit_flag);
};

// With a unitFlag, Mmad waits for its fractals of L0C to be empty and Fixpipe for them to be full.
// Call the first before the operation, and the second after it: a unitFlag of 3 hands them over.
void await_unit_flags(Call& call, Pipe pipe, const Runs& panels, uint8_t unit_flag);
void hand_over_unit_flags(Call& call, const Operation& operation, Pipe pipe, const Runs& panels,
                          uint8_t unit_flag);

// Ends the run: a result from a feature that is not modelled would mean nothing.
void refuse_if(bool used, const char* feature);

}  // namespace shmemtest::model
