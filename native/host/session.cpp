// The C ABI that a rank loads with ctypes: the ACL and SHMEM lifecycle, on both back ends.
// Each function returns 0, or the code of the call that shmemtest_failed_call() names.
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "shmem.h"

#define SHMEMTEST_API extern "C" __attribute__((visibility("default")))

#define CHECKED(function, ...)                          \
    do {                                                \
        const int code = function(__VA_ARGS__);         \
        if (code != 0) return failure(#function, code); \
    } while (false)

namespace {

constexpr size_t kWindowAlignment = 512;

struct Session {
    int32_t device = 0;
    aclrtStream stream = nullptr;
    std::vector<aclrtEvent> events;
    size_t marks = 0;
    aclshmemx_init_attr_t attributes = {};  // SHMEM keeps a pointer to these.
    aclshmemx_uniqueid_t unused_id = {};
    const char* failed_call = "";
} session;

int failure(const char* call, int code) {
    session.failed_call = call;
    return code;
}

}  // namespace

SHMEMTEST_API const char* shmemtest_failed_call() { return session.failed_call; }
SHMEMTEST_API const char* shmemtest_error_detail() { return aclGetRecentErrMsg(); }
SHMEMTEST_API const char* shmemtest_soc_name() { return aclrtGetSocName(); }
SHMEMTEST_API void* shmemtest_stream() { return session.stream; }

SHMEMTEST_API int shmemtest_start_runtime(uint32_t* devices) {
    CHECKED(aclInit, nullptr);
    CHECKED(aclrtGetDeviceCount, devices);
    return 0;
}

SHMEMTEST_API int shmemtest_open_device(int32_t device, uint32_t kernel_timeout_s) {
    session.device = device;
    CHECKED(aclrtSetDevice, device);
    CHECKED(aclrtSetOpExecuteTimeOut, kernel_timeout_s);
    CHECKED(aclrtCreateStream, &session.stream);
    return 0;
}

SHMEMTEST_API int shmemtest_join(int rank, int ranks, const char* ip_port, uint64_t heap_bytes,
                                 uint32_t timeout_s, bool udma) {
    aclshmemx_init_attr_t& attributes = session.attributes = {};
    attributes.my_pe = rank;
    attributes.n_pes = ranks;
    std::snprintf(attributes.ip_port, sizeof attributes.ip_port, "%s", ip_port);
    attributes.local_mem_size = heap_bytes;
    attributes.option_attr.data_op_engine_type =
        udma ? ACLSHMEM_DATA_OP_UDMA : ACLSHMEM_DATA_OP_MTE;
    attributes.option_attr.control_operation_timeout = timeout_s;
    attributes.comm_args = &session.unused_id;
    CHECKED(aclshmemx_init_attr, ACLSHMEMX_INIT_WITH_DEFAULT, &attributes);
    return 0;
}

SHMEMTEST_API int shmemtest_allocate_window(uint64_t bytes, void** window) {
    *window = aclshmem_align(kWindowAlignment, bytes);
    return *window != nullptr ? 0 : failure("aclshmem_align", ACLSHMEM_MALLOC_FAILED);
}

SHMEMTEST_API int shmemtest_free_window(void* window) {
    aclshmem_free(window);
    return 0;
}

SHMEMTEST_API int shmemtest_allocate(uint64_t bytes, void** buffer) {
    CHECKED(aclrtMalloc, buffer, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    return 0;
}

SHMEMTEST_API int shmemtest_free(void* buffer) {
    CHECKED(aclrtFree, buffer);
    return 0;
}

SHMEMTEST_API int shmemtest_fill(void* buffer, int32_t value, uint64_t bytes) {
    CHECKED(aclrtMemset, buffer, bytes, value, bytes);
    return 0;
}

SHMEMTEST_API int shmemtest_upload(void* buffer, const void* host, uint64_t bytes) {
    CHECKED(aclrtMemcpy, buffer, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return 0;
}

SHMEMTEST_API int shmemtest_download(void* host, const void* buffer, uint64_t bytes) {
    CHECKED(aclrtMemcpy, host, bytes, buffer, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    return 0;
}

SHMEMTEST_API int shmemtest_allocate_pinned(uint64_t bytes, void** host) {
    CHECKED(aclrtMallocHost, host, bytes);
    return 0;
}

SHMEMTEST_API int shmemtest_free_pinned(void* host) {
    CHECKED(aclrtFreeHost, host);
    return 0;
}

SHMEMTEST_API int shmemtest_enqueue_copy(void* to, const void* from, uint64_t bytes) {
    CHECKED(aclrtMemcpyAsync, to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, session.stream);
    return 0;
}

// The errors of these two show when the stream is synchronised.
SHMEMTEST_API int shmemtest_enqueue_put(void* to, void* from, uint64_t bytes, int peer) {
    aclshmemx_putmem_on_stream(to, from, bytes, peer, session.stream);
    return 0;
}

SHMEMTEST_API int shmemtest_enqueue_barrier() {
    aclshmemx_barrier_all_on_stream(session.stream);
    return 0;
}

// Only for the model: on a card, this call drops the errors of its own stream.
SHMEMTEST_API int shmemtest_barrier() {
    aclshmem_barrier_all();
    return 0;
}

SHMEMTEST_API int shmemtest_split_team(int start, int stride, int size, int* team) {
    CHECKED(aclshmem_team_split_strided, ACLSHMEM_TEAM_WORLD, start, stride, size, team);
    return 0;
}

SHMEMTEST_API int shmemtest_destroy_team(int team) {
    aclshmem_team_destroy(team);
    return 0;
}

// Has the device note the time when its stream gets this far.
SHMEMTEST_API int shmemtest_mark() {
    if (session.marks == session.events.size())
        CHECKED(aclrtCreateEvent, &session.events.emplace_back());
    CHECKED(aclrtRecordEvent, session.events[session.marks++], session.stream);
    return 0;
}

// Launches an operator several times, with a mark after each. From Python, the host would take
// longer over a launch than the device takes over a small collective.
SHMEMTEST_API int shmemtest_repeat(int (*shmemtest_launch)(const void*), const void* call,
                                   uint32_t times) {
    for (; times > 0; --times) {
        CHECKED(shmemtest_launch, call);
        if (const int code = shmemtest_mark()) return code;
    }
    return 0;
}

// Waits for the stream, and gives the time between each mark and the next.
SHMEMTEST_API int shmemtest_synchronise(int32_t timeout_ms, float* intervals_ms) {
    const size_t marks = std::exchange(session.marks, 0);
    CHECKED(aclrtSynchronizeStreamWithTimeout, session.stream, timeout_ms);
    for (size_t mark = 1; mark < marks; ++mark) {
        CHECKED(aclrtEventElapsedTime, intervals_ms + mark - 1, session.events[mark - 1],
                session.events[mark]);
    }
    return 0;
}

SHMEMTEST_API int shmemtest_close() {
    CHECKED(aclshmem_finalize, );
    for (const aclrtEvent event : session.events) CHECKED(aclrtDestroyEvent, event);
    CHECKED(aclrtDestroyStream, session.stream);
    CHECKED(aclrtResetDevice, session.device);
    CHECKED(aclFinalize, );
    return 0;
}

// After a kernel has hung: takes the device back, so that the next launch finds it usable.
SHMEMTEST_API int shmemtest_abandon() {
    CHECKED(aclrtResetDeviceForce, session.device);
    return 0;
}
