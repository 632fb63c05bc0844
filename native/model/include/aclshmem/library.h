// The library's state and profile, which hosts and kernels may both look at, and its other heaps.
#pragma once

#include "aclshmem/host.h"

#define ACLSHMEM_HOST_API __attribute__((visibility("default")))
#define ACLSHMEM_SIGNAL_SIZE 8
#define SCALAR_DATA_CACHELINE_SIZE 64
#define L2_CACHELINE_SIZE 512
#define ACLSHMEM_SYNCBIT_SIZE SCALAR_DATA_CACHELINE_SIZE
#define ACLSHMEMI_SYNCBIT_SIZE SCALAR_DATA_CACHELINE_SIZE
#define ACLSHMEM_RDMA_MTE_STAGING_UB_SIZE 128U
#define ACLSHMEM_CYCLE_PROF_MAX_BLOCK 64
#define ACLSHMEM_CYCLE_PROF_FRAME_CNT 1024
#define ALIGN_TO(size, unit) (((size) + (unit) - 1) / (unit) * (unit))
#ifndef ALIGN_UP
#define ALIGN_UP(size, power_of_two) (((size) + (power_of_two) - 1) & ~((power_of_two) - 1))
#endif

enum aclshmem_mem_type_t { HOST_SIDE, DEVICE_SIDE };

enum aclshmem_transport_t : uint8_t {
    ACLSHMEM_TRANSPORT_MTE = 1,
    ACLSHMEM_TRANSPORT_ROCE = 2,
    ACLSHMEM_TRANSPORT_SDMA = 4,
    ACLSHMEM_TRANSPORT_UDMA = 8,
};

struct aclshmem_handle_t {
    aclshmem_team_t team_id;
};

struct aclshmem_instance_ctx {
    uint64_t id;
    void* instance;
};

struct aclshmemx_team_t {
    int mype;
    int start;
    int stride;
    int size;
    int team_idx;
    // Each member's rank in the world; from ACLSHMEM_MAX_PES on, each rank's place in the team.
    int32_t pe_mapping[2 * ACLSHMEM_MAX_PES];
};

struct aclshmem_ub_config_t {
    int64_t aclshmem_ub;
    uint32_t ub_size;
    uint32_t sync_id;
};
using aclshmem_mte_config_t = aclshmem_ub_config_t;
using aclshmem_sdma_config_t = aclshmem_ub_config_t;
using aclshmem_rdma_config_t = aclshmem_ub_config_t;
using aclshmem_udma_config_t = aclshmem_ub_config_t;

struct aclshmem_prof_block_t {
    int64_t ccount[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
    int64_t cycles[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
};

struct aclshmem_prof_pe_t {
    int32_t pe_id;
    aclshmem_prof_block_t block_prof[ACLSHMEM_CYCLE_PROF_MAX_BLOCK];
};

// The barriers' pools and the engines' queues are left out: the model keeps neither in memory.
struct aclshmem_device_host_state_t {
    int mype;
    int npes;
    void* heap_base;
    void** p2p_device_heap_base;
    uint8_t topo_list[ACLSHMEM_MAX_PES];
    size_t heap_size;
    aclshmemx_team_t* team_pools[ACLSHMEM_MAX_TEAMS];
    bool is_aclshmem_initialized;
    bool is_aclshmem_created;
    aclshmem_mte_config_t mte_config;
    aclshmem_sdma_config_t sdma_config;
    aclshmem_rdma_config_t rdma_config;
    aclshmem_udma_config_t udma_config;
    aclshmem_prof_pe_t* profs;
};

#define shmemx_finalize aclshmemx_finalize

#pragma GCC visibility push(default)
extern "C" {

MODEL_HOST_ONLY_BEGIN
int aclshmemx_finalize(uint64_t instance_id);

void* aclshmemx_malloc(size_t size, aclshmem_mem_type_t mem_type = DEVICE_SIDE);
void* aclshmemx_calloc(size_t count, size_t size, aclshmem_mem_type_t mem_type = DEVICE_SIDE);
void* aclshmemx_align(size_t alignment, size_t size, aclshmem_mem_type_t mem_type = DEVICE_SIDE);
void aclshmemx_free(void* ptr, aclshmem_mem_type_t mem_type = DEVICE_SIDE);
void* aclshmemx_get_heap_base(aclshmem_mem_type_t mem_type = DEVICE_SIDE);

void aclshmemx_get_prof(aclshmem_prof_pe_t** out_profs, bool verbose);
void aclshmemx_show_prof();
MODEL_HOST_ONLY_END
}
#pragma GCC visibility pop
