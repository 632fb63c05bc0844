// Copies payload, past the CPU's caches when the target is too large to stay in them.
#pragma once

#include <cstdint>

namespace shmemtest::model {

// `target_span` is the size of all that is being written, of which these bytes are a part.
void bulk_copy(uint64_t to, uint64_t from, uint64_t bytes, uint64_t target_span);

}  // namespace shmemtest::model
