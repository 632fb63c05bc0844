// Start-up, the symmetric heap, and the calls that host and kernel share by name.
#pragma once

#include "acl/acl.h"
#include "model/types.h"

#define ACLSHMEM_MAX_IP_PORT_LEN 64
#define ACLSHMEM_MAX_PES 16384
#define ACLSHMEM_MAX_TEAMS 2048
#define ACLSHMEM_MAX_NAME_LEN 256
#define ACLSHMEM_MAJOR_VERSION 1
#define ACLSHMEM_MINOR_VERSION 1
#define ACLSHMEM_MAX_AIV_PER_NPU 48
#define ACLSHMEM_MAX_LOCAL_SIZE (40UL * 1024 * 1024 * 1024)
#define ACLSHMEM_PAGE_SIZE (2UL * 1024 * 1024)

constexpr int DEFAULT_TIMEOUT = 120;
constexpr uint16_t ACLSHMEM_UNIQUE_ID_INNER_LEN = 124;

enum aclshmem_error_code_t : int {
    ACLSHMEM_SUCCESS = 0,
    ACLSHMEM_INVALID_PARAM = -1,
    ACLSHMEM_INVALID_VALUE = -2,
    ACLSHMEM_SMEM_ERROR = -3,
    ACLSHMEM_INNER_ERROR = -4,
    ACLSHMEM_NOT_INITED = -5,
    ACLSHMEM_BOOTSTRAP_ERROR = -6,
    ACLSHMEM_TIMEOUT_ERROR = -7,
    ACLSHMEM_MALLOC_FAILED = -8,
    ACLSHMEM_DL_FUNC_FAILED = -9,
    ACLSHMEM_INNER_TIMEOUT = -10,
    ACLSHMEM_UNDER_API_UNLOAD = -11,
    ACLSHMEM_NOT_SUPPORTED = -100,
};

enum aclshmemx_bootstrap_t : unsigned int {
    ACLSHMEMX_INIT_WITH_DEFAULT = 1,
    ACLSHMEMX_INIT_WITH_MPI = 2,
    ACLSHMEMX_INIT_WITH_UNIQUEID = 8,
};

enum aclshmemx_init_status_t {
    ACLSHMEM_STATUS_NOT_INITIALIZED,
    ACLSHMEM_STATUS_SHM_CREATED,
    ACLSHMEM_STATUS_IS_INITIALIZED,
};

enum data_op_engine_type_t {
    ACLSHMEM_DATA_OP_MTE = 1,
    ACLSHMEM_DATA_OP_SDMA = 2,
    ACLSHMEM_DATA_OP_ROCE = 4,
    ACLSHMEM_DATA_OP_UDMA = 8,
};

typedef int aclshmem_team_t;
enum aclshmem_team_index_t { ACLSHMEM_TEAM_INVALID = -1, ACLSHMEM_TEAM_WORLD = 0 };

struct aclshmem_init_optional_attr_t {
    int version;
    data_op_engine_type_t data_op_engine_type;
    uint32_t shm_init_timeout;
    uint32_t shm_create_timeout;
    uint32_t control_operation_timeout;
    int32_t sockFd;
};

struct aclshmemx_init_attr_t {
    int my_pe;
    int n_pes;
    char ip_port[ACLSHMEM_MAX_IP_PORT_LEN] = {};
    uint64_t local_mem_size;
    aclshmem_init_optional_attr_t option_attr = {
        0, ACLSHMEM_DATA_OP_MTE, DEFAULT_TIMEOUT, DEFAULT_TIMEOUT, DEFAULT_TIMEOUT, 0};
    void* comm_args = nullptr;
    uint64_t instance_id = 0;
};

struct aclshmemx_uniqueid_t {
    int32_t version;
    int my_pe;
    int n_pes;
    char internal[ACLSHMEM_UNIQUE_ID_INNER_LEN];
};

constexpr int32_t ACLSHMEM_UNIQUEID_VERSION = (1 << 16) + sizeof(aclshmemx_uniqueid_t);
#define ACLSHMEM_UNIQUEID_INITIALIZER       \
    {                                       \
        ACLSHMEM_UNIQUEID_VERSION, 0, 0, {} \
    }

#pragma GCC visibility push(default)
extern "C" {

MODEL_HOST_ONLY_BEGIN
int aclshmemx_init_attr(aclshmemx_bootstrap_t bootstrap_flags, aclshmemx_init_attr_t* attributes);
int aclshmemx_get_uniqueid(aclshmemx_uniqueid_t* uid);
int aclshmemx_set_attr_uniqueid_args(int my_pe, int n_pes, int64_t local_mem_size,
                                     aclshmemx_uniqueid_t* uid, aclshmemx_init_attr_t* attributes);
int aclshmemx_init_status(void);
int32_t aclshmemx_set_log_level(int level);
void aclshmem_info_get_version(int* major, int* minor);
void aclshmem_info_get_name(char* name);
int32_t aclshmemx_set_conf_store_tls(bool enable, const char* tls_info,
                                     const uint32_t tls_info_len);
int aclshmem_finalize(void);

void* aclshmem_malloc(size_t size);
void* aclshmem_calloc(size_t nmemb, size_t size);
void* aclshmem_align(size_t alignment, size_t size);
void aclshmem_free(void* ptr);

int aclshmem_team_split_strided(aclshmem_team_t parent_team, int pe_start, int pe_stride,
                                int pe_size, aclshmem_team_t* new_team);
int aclshmem_team_split_2d(aclshmem_team_t parent_team, int x_range, aclshmem_team_t* x_team,
                           aclshmem_team_t* y_team);
void aclshmem_team_destroy(aclshmem_team_t team);

void aclshmemx_barrier_on_stream(aclshmem_team_t team, aclrtStream stream);
void aclshmemx_barrier_all_on_stream(aclrtStream stream);
uint64_t util_get_ffts_config(void);
MODEL_HOST_ONLY_END

int aclshmem_my_pe(void);
int aclshmem_n_pes(void);
__gm__ void* aclshmem_ptr(__gm__ void* ptr, int pe);

int aclshmem_team_my_pe(aclshmem_team_t team);
int aclshmem_team_n_pes(aclshmem_team_t team);
int aclshmem_team_pe_mapping(aclshmem_team_t team, int pe);
int aclshmem_team_translate_pe(aclshmem_team_t src_team, int src_pe, aclshmem_team_t dest_team);

void aclshmem_sync(aclshmem_team_t team);
void aclshmem_sync_all(void);
void aclshmem_barrier(aclshmem_team_t team);
void aclshmem_barrier_all(void);
void aclshmemx_barrier_vec(aclshmem_team_t team);
void aclshmemx_barrier_all_vec(void);
void aclshmem_quiet(void);
void aclshmem_fence(void);

void util_set_ffts_config(uint64_t config);
}
#pragma GCC visibility pop
