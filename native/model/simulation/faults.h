// Faults planted with --inject. They change what ranks observe, and are never reported.
#pragma once

#include <cstdint>

namespace shmemtest::model {

bool has_rank_fault(const char* kind, int rank);
// A stopped or killed rank stops or dies here.
void suffer_at_launch();

// Moves bytes over the link between two heaps, or within one rank, as any faults on it allow.
void carry(uint64_t to, uint64_t from, uint64_t bytes, uint64_t target_span);
// Whether the bytes that go from one address to the other pass a fault.
bool crosses_fault(uint64_t to, uint64_t from);
// After a host's copy to or from its card.
void suffer_in_host_copy(uint64_t to, uint64_t from, uint64_t bytes);

}  // namespace shmemtest::model
