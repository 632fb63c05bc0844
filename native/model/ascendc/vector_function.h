// A call inside a 950's vector function: its registers, and its accesses to UB.
//
// A load takes no mask, so it often reaches past its data. Its bytes therefore count as read only
// once something that was made from them is stored, or decides what a call does.
#pragma once

#include "ascendc/formulas.h"
#include "ascendc/marks.h"
#include "ascendc/reg_types.h"

namespace shmemtest::model {

struct RunningFunction;

// Whether a mask picks a lane, and where that bit came from.
struct Pick {
    bool is_on;
    Mark mark;
};

// Bytes of a Data, and the offset in UB that they go to.
struct Placed {
    uint32_t at;
    uint64_t offset;
    uint32_t bytes;
};

class RegisterCall : public UnitCall {
public:
    explicit RegisterCall(const char* name);

    Data take(Vector from);
    void give(Vector to, const Data& data);
    // With no mask, all are picked.
    std::vector<Pick> picks(Vector mask, uint32_t lanes);
    // For a value that decides what the call does. See Marks::require_defined.
    void decide(Mark mark, const char* use);

    Data load(uint64_t offset, uint32_t bytes, uint32_t alignment);
    // `start` is the address that must be aligned, and `source` the register that is stored.
    void store(uint64_t start, uint32_t alignment, const Data& data,
               const std::vector<Placed>& runs, Vector source);
    // Counts the loads that a value comes from as reads.
    void use(Mark mark);

    RunningFunction& function;
    Marks& marks;

private:
    uint64_t locate(uint64_t offset, uint64_t bytes, uint32_t alignment);
    void record_uses();

    Lineage lineage_ = {};
    uint32_t load_ = 0;
    std::vector<uint32_t> newly_used_;
};

// What the last Squeeze added to squeezed_bytes().
uint32_t last_squeezed_bytes();

// Records a scalar access to UB if a vector function makes it, and returns whether one does.
bool access_in_vector_function(Call& call, uint64_t address, uint64_t bytes, bool store);

}  // namespace shmemtest::model
