// Under the compiler's default, SyncAll in a __vector__ kernel works, as in the vendor's examples.
// options: --ranks 1 --schedules 1 --cce-auto-set-ffts=true
#include "harness.h"

__global__ __vector__ void plain() { SyncAll(); }  // warning: needs-mix-kernel
__global__ __mix__(0, 1) void mixed() { SyncAll(); }

void Run(Rank& rank) {
    if (rank.buffers.fixed) return mixed<<<2, nullptr, rank.stream>>>();
    plain<<<2, nullptr, rank.stream>>>();
}
