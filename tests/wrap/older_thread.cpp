// A library for Python. The kernel that Start() launches waits for Signal().
#define OWN_MAIN
#include "harness.h"

VECTOR_KERNEL await_flag(GM_ADDR flag) {
    aclshmem_signal_wait_until((__gm__ int32_t*)flag, ACLSHMEM_CMP_EQ, 1);
}
VECTOR_KERNEL raise_flag(GM_ADDR flag) {
    aclshmemx_signal_op((__gm__ int32_t*)flag, 1, ACLSHMEM_SIGNAL_SET, 0);
}

static GM_ADDR flag;
static aclrtStream second;

extern "C" void Start() {
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(0));
    CHECK(aclrtCreateStream(&second));
    StartShmem(1, 0, "tcp://127.0.0.1:1");
    flag = (GM_ADDR)aclshmem_calloc(64, 1);
    await_flag<<<1, nullptr, nullptr>>>(flag);
}

extern "C" void Signal() { raise_flag<<<1, nullptr, second>>>(flag); }

extern "C" void Finish() {
    CHECK(aclrtSynchronizeStream(nullptr));
    CHECK(aclrtSynchronizeStream(second));
    CHECK(aclshmem_finalize());
    CHECK(aclrtResetDevice(0));
    CHECK(aclFinalize());
}
