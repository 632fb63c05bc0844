// An access that every access to come is sure to know of can take part in no more races. The shadow
// then forgets it, or keeps only what a report may still say about the bytes: which line of which
// rank wrote them. Neighbours that are alike in that merge, so a buffer that was filled in many
// rounds ends as one cell.
#pragma once

#include "checker/shadow.h"

namespace shmemtest::model {

// What one process promises about all that it will yet do. It stays true, however old it is.
struct Outlook {
    bool is_given() const { return !clocks.empty(); }

    // Each of its accesses will know at least the events that all of these have.
    SharedVector<Clock> clocks;
    // Ranges that hold every line in its cores' caches. A load from such a line is stale even
    // after a write that it knows of.
    SharedVector<std::pair<uint64_t, uint64_t>> cached;
};

// `outlooks` are those of every process that can reach the range. Returns how many accesses are
// left in it.
size_t retire_accesses(Shadow& shadow, uint64_t begin, uint64_t end,
                       const std::vector<const Outlook*>& outlooks);

}  // namespace shmemtest::model
