// Stands in for CANN's and SHMEM's libraries: logs each call, and keeps device memory on the host.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "acl/acl.h"
#include "shmem.h"

static int note(const char* call, long argument = 0) {
    FILE* log = std::fopen(std::getenv("FAKE_LOG"), "a");
    std::fprintf(log, "%s %s %ld\n", std::getenv("PMI_RANK"), call, argument);
    std::fclose(log);
    const char* failing = std::getenv("FAKE_FAILS");
    return failing && std::strcmp(failing, call) == 0 ? std::atoi(std::getenv("FAKE_CODE")) : 0;
}

aclError aclInit(const char*) { return note("aclInit"); }
aclError aclFinalize() { return note("aclFinalize"); }
const char* aclGetRecentErrMsg() { return "as the fake was told to"; }
const char* aclrtGetSocName() { return std::getenv("FAKE_SOC"); }
aclError aclrtGetDeviceCount(uint32_t* count) {
    const char* visible = std::getenv("ASCEND_RT_VISIBLE_DEVICES");
    *count = visible ? 1 + std::count(visible, visible + std::strlen(visible), ',') : 8;
    return 0;
}
aclError aclrtSetDevice(int32_t id) { return note("aclrtSetDevice", id); }
aclError aclrtResetDevice(int32_t id) { return note("aclrtResetDevice", id); }
aclError aclrtResetDeviceForce(int32_t id) { return note("aclrtResetDeviceForce", id); }
aclError aclrtSetOpExecuteTimeOut(uint32_t s) { return note("aclrtSetOpExecuteTimeOut", s); }
aclError aclrtCreateStream(aclrtStream*) { return note("aclrtCreateStream"); }
aclError aclrtDestroyStream(aclrtStream) { return note("aclrtDestroyStream"); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t ms) { return note("sync", ms); }
aclError aclrtCreateEvent(aclrtEvent*) { return 0; }
aclError aclrtDestroyEvent(aclrtEvent) { return 0; }
aclError aclrtRecordEvent(aclrtEvent, aclrtStream) { return 0; }
aclError aclrtEventElapsedTime(float* ms, aclrtEvent, aclrtEvent) { return *ms = 1, 0; }
aclError aclrtMalloc(void** at, size_t size, aclrtMemMallocPolicy) { return !(*at = malloc(size)); }
aclError aclrtFree(void* at) { return free(at), 0; }
aclError aclrtMemset(void* at, size_t, int32_t value, size_t n) { return !memset(at, value, n); }
aclError aclrtMemcpy(void* to, size_t, const void* from, size_t n, aclrtMemcpyKind) {
    return !memcpy(to, from, n);
}

int aclshmemx_init_attr(aclshmemx_bootstrap_t, aclshmemx_init_attr_t* attributes) {
    return note("aclshmemx_init_attr", attributes->option_attr.data_op_engine_type);
}
int aclshmem_finalize() { return note("aclshmem_finalize"); }
void* aclshmem_align(size_t alignment, size_t size) {
    return note("aclshmem_align", alignment), malloc(size);
}
void aclshmem_free(void*) { note("aclshmem_free"); }
void aclshmem_barrier_all() {}
