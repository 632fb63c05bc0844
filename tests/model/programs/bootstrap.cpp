// Forks two ranks, which join by a unique id, leave, and join again the way MPI programs do.
#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>

#define OWN_MAIN
#include "expect.h"

VECTOR_KERNEL kernel(GM_ADDR window) {
    aclshmemx_signal_op((__gm__ int32_t*)window, 1, ACLSHMEM_SIGNAL_SET, Peer());
    aclshmem_signal_wait_until((__gm__ int32_t*)window, ACLSHMEM_CMP_EQ, 1);
}

void Join(int me, aclshmemx_uniqueid_t id) {
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    for (const auto mode :
         {ACLSHMEMX_INIT_WITH_UNIQUEID, ACLSHMEMX_INIT_WITH_DEFAULT, ACLSHMEMX_INIT_WITH_MPI}) {
        aclshmemx_init_attr_t attributes = {};
        CHECK(aclshmemx_set_attr_uniqueid_args(me, 2, 2 << 20, &id, &attributes));
        if (mode == ACLSHMEMX_INIT_WITH_MPI) attributes.comm_args = nullptr;
        CHECK(aclshmemx_init_attr(mode, &attributes));
        kernel<<<1, nullptr, nullptr>>>((GM_ADDR)aclshmem_calloc(1, 64));
        CHECK(aclrtSynchronizeDevice());
        CHECK(aclshmem_finalize());
    }
    std::exit(std::puts("finished") < 0);
}

int main(int argc, char** argv) {
    aclshmemx_uniqueid_t id = ACLSHMEM_UNIQUEID_INITIALIZER;
    const char mistake = argc > 1 ? argv[1][0] : 0;
    for (int me = 0; me < 2; ++me) {
        if (mistake == 't' || (me == 0 && mistake != 'n')) CHECK(aclshmemx_get_uniqueid(&id));
        if (fork() == 0) Join(me, id);
    }
    while (wait(nullptr) > 0) {
    }
}
