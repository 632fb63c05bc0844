// SDMA, RoCE and relayed UDMA. Programs that only mention them compile; a call ends the run.
#pragma once

#include "ascendc/declared_only.h"

enum class ACLSHMEMCMOTYPE : uint32_t {
    CMO_TYPE_PREFETCH = 6,
    CMO_TYPE_WRITEBACK,
    CMO_TYPE_INVALID,
    CMO_TYPE_FLUSH,
};

MODEL_ABSENT(void, aclshmemx_sdma_put_nbi)
MODEL_ABSENT(void, aclshmemx_sdma_get_nbi)
MODEL_ABSENT(void, aclshmemx_sdma_quiet)
MODEL_ABSENT(void, aclshmemx_sdma_notify_record)
MODEL_ABSENT(void, aclshmemx_cmo_nbi)
MODEL_ABSENT(int, aclshmemx_set_sdma_config)

MODEL_ABSENT(__gm__ void*, aclshmem_roce_ptr)
MODEL_ABSENT(void, aclshmemx_roce_put_nbi)
MODEL_ABSENT(void, aclshmemx_roce_get_nbi)
MODEL_ABSENT(void, aclshmemx_roce_quiet)
MODEL_ABSENT(int, aclshmemx_roce_barrier)
MODEL_ABSENT(void, aclshmemx_roce_barrier_all)
MODEL_ABSENT(int, aclshmemx_roce_sync)
MODEL_ABSENT(void, aclshmemx_roce_sync_all)
MODEL_ABSENT(int, aclshmemx_roce_team_sync)
MODEL_ABSENT(void, aclshmemi_roce_write)
MODEL_ABSENT(void, aclshmemi_roce_read)
MODEL_ABSENT(void, aclshmemi_roce_quiet)
MODEL_ABSENT(void, aclshmemx_handle_wait)
MODEL_ABSENT(int, aclshmemx_set_rdma_config)

MODEL_ABSENT(void, aclshmemx_udma_relay_put_nbi)
MODEL_ABSENT(void, aclshmemx_udma_relay_get_nbi)
