// A 910B's cores synchronise without the FFTS address: none is set, or only on the vector cores.
// options: --chip 910b
#include "harness.h"

VECTOR_KERNEL vectors(uint64_t ffts, bool fixed) {
    if (fixed) util_set_ffts_config(ffts);
    aclshmemx_barrier_all_vec();  // error: ffts-unset
}

__global__ __aicore__ __mix__(1, 1) void mixed(uint64_t ffts, bool fixed) {
    if (fixed || g_coreType == AIV) SetSyncBaseAddr(ffts);
    if ASCEND_IS_AIC
        CrossCoreSetFlag<2, PIPE_FIX>(0);  // error: ffts-unset
    if ASCEND_IS_AIV
        CrossCoreWaitFlag(0);
}

VECTOR_KERNEL given_nothing(uint64_t ffts) {
    util_set_ffts_config(ffts);  // error: ffts-unset
    SyncAll();                   // error: ffts-unset
}

void Run(Rank& rank) {
    const bool fixed = rank.buffers.fixed;
    vectors<<<2, nullptr, rank.stream>>>(util_get_ffts_config(), fixed);
    mixed<<<2, nullptr, rank.stream>>>(util_get_ffts_config(), fixed);
    given_nothing<<<2, nullptr, rank.stream>>>(fixed ? util_get_ffts_config() : 0);
}
