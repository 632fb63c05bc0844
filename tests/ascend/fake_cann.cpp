// Stands in for CANN's and SHMEM's libraries: logs each call, and keeps device memory on the host.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "acl/acl.h"
#include "shmem.h"

static std::string setting(const char* name, const char* otherwise = "") {
    // FAKE_X_1 stands in for FAKE_X on rank 1.
    const char* own = std::getenv((std::string(name) + "_" + std::getenv("PMI_RANK")).c_str());
    const char* value = own ? own : std::getenv(name);
    return value ? value : otherwise;
}

static int note(const char* call, long argument = 0) {
    FILE* log = std::fopen(std::getenv("FAKE_LOG"), "a");
    std::fprintf(log, "%s %s %ld\n", std::getenv("PMI_RANK"), call, argument);
    std::fclose(log);
    return setting("FAKE_FAILS") == call ? std::stoi(setting("FAKE_CODE")) : 0;
}

// Entry `index` of a list with commas, or the index itself if there is no list.
static int entry(const std::string& list, int index) {
    if (list.empty()) return index;
    size_t start = 0;
    while (index-- > 0) start = list.find(',', start) + 1;
    return std::stoi(list.substr(start));
}

static int driver_id(int user_id) { return entry(setting("ASCEND_RT_VISIBLE_DEVICES"), user_id); }

static bool in_barrier = false;

aclError aclInit(const char*) { return note("aclInit"); }
aclError aclFinalize() { return note("aclFinalize"); }
const char* aclGetRecentErrMsg() { return "as the fake was told to"; }
const char* aclrtGetSocName() { return std::getenv("FAKE_SOC"); }
aclError aclrtGetDeviceCount(uint32_t* count) {
    const char* visible = std::getenv("ASCEND_RT_VISIBLE_DEVICES");
    *count = visible ? 1 + std::count(visible, visible + std::strlen(visible), ',')
                     : std::stoi(setting("FAKE_DEVICES", "8"));
    return 0;
}
aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value) {
    const std::map<int, std::string> answers = {
        {102, setting("FAKE_CUBES", "36")},
        {201, std::to_string(2 * std::stoi(setting("FAKE_CUBES", "36")))},
        {301, "68719476736"},
        {404, setting("FAKE_SERVER", "1023")},
        {405, setting("FAKE_SUPER_POD", "4294967295")}};
    return *value = std::stoll(answers.at(attribute)), 0;
}

// Calls of newer CANNs, which the model's header does not declare.
extern "C" {
aclError aclrtGetLogicDevIdByUserDevId(int32_t id, int32_t* logic) {
    return *logic = driver_id(id), setting("FAKE_OLD") == "1";
}
// A container numbers the cards that it was given from 0.
aclError aclrtGetPhyDevIdByUserDevId(int32_t id, int32_t* physical) {
    return *physical = entry(setting("FAKE_CONTAINER"), driver_id(id)), setting("FAKE_OLD") == "1";
}
aclError aclsysGetVersionStr(char* package, char* version) {
    std::strcpy(version, setting("FAKE_CANN", "9.0.0").c_str());
    return std::strcmp(package, "runtime");
}
}

aclError aclrtSetDevice(int32_t id) { return note("aclrtSetDevice", id); }
aclError aclrtResetDevice(int32_t id) { return note("aclrtResetDevice", id); }
aclError aclrtResetDeviceForce(int32_t id) { return note("aclrtResetDeviceForce", id); }
aclError aclrtSetOpExecuteTimeOut(uint32_t s) { return note("aclrtSetOpExecuteTimeOut", s); }
aclError aclrtCreateStream(aclrtStream*) { return note("aclrtCreateStream"); }
aclError aclrtDestroyStream(aclrtStream) { return note("aclrtDestroyStream"); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t ms) {
    return note(std::exchange(in_barrier, false) ? "barrier" : "sync", ms);
}
aclError aclrtCreateEvent(aclrtEvent*) { return 0; }
aclError aclrtDestroyEvent(aclrtEvent) { return 0; }
aclError aclrtRecordEvent(aclrtEvent, aclrtStream) { return 0; }
aclError aclrtEventElapsedTime(float* ms, aclrtEvent, aclrtEvent) { return *ms = 1, 0; }
aclError aclrtMalloc(void** at, size_t size, aclrtMemMallocPolicy) { return !(*at = malloc(size)); }
aclError aclrtFree(void* at) { return free(at), 0; }
aclError aclrtMallocHost(void** at, size_t size) { return !(*at = malloc(size)); }
aclError aclrtFreeHost(void* at) { return free(at), 0; }
aclError aclrtMemcpyAsync(void* to, size_t, const void* from, size_t n, aclrtMemcpyKind,
                          aclrtStream) {
    return !memcpy(to, from, n);
}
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
void aclshmem_barrier_all() { note("unchecked-barrier"); }
void aclshmemx_barrier_all_on_stream(aclrtStream) { in_barrier = true; }
void aclshmemx_putmem_on_stream(void*, void*, size_t, int32_t, aclrtStream) {}
int aclshmem_team_split_strided(aclshmem_team_t, int, int, int, aclshmem_team_t*) { return 0; }
void aclshmem_team_destroy(aclshmem_team_t) {}
void aclshmem_info_get_name(char* name) { std::strcpy(name, "ACLSHMEM v1.0.0"); }
