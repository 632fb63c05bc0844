// Two forked ranks. Rank 0 puts and waits for that; rank 1 fetches the bytes once it has been told.
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>

#define OWN_MAIN
#include "harness.h"

VECTOR_KERNEL put(GM_ADDR box, GM_ADDR from) {
    aclshmemx_udma_put_nbi(box, from, SCRATCH, 8192, 1);  // error: read-before-arrival
    aclshmemx_udma_quiet(1);
}

struct Common {
    pthread_barrier_t barrier;
    sem_t semaphore;
    std::atomic<int> step;
};

int me, pipes[2], sockets[2];
Common* common;
GM_ADDR input;
char fetched[8192];

#define TOLD(before, tell, listen)                                        \
    if (const auto box = (GM_ADDR)aclshmem_calloc(8192, 1); me == 0) {    \
        before;                                                           \
        put<<<1, nullptr, nullptr>>>(box, input);                         \
        CHECK(aclrtSynchronizeStream(nullptr));                           \
        tell;                                                             \
    } else {                                                              \
        listen;                                                           \
        aclrtMemcpy(fetched, 8192, box, 8192, ACL_MEMCPY_DEVICE_TO_HOST); \
    }
#define UNTIL(condition) \
    while (!(condition)) usleep(1000)

void Ordered() {
    TOLD(, write(pipes[1], "x", 1), read(pipes[0], fetched, 1));
    TOLD(, send(sockets[0], "x", 1, 0), recv(sockets[1], fetched, 1, 0));
    TOLD(, pthread_barrier_wait(&common->barrier), pthread_barrier_wait(&common->barrier));
    TOLD(, sem_post(&common->semaphore), sem_wait(&common->semaphore));
    TOLD(, common->step = 1, UNTIL(common->step == 1));
    TOLD(, std::ofstream("first"), UNTIL(std::filesystem::exists("first")));
    TOLD(std::ofstream("draft"), std::rename("draft", "second"), UNTIL(access("second", F_OK) == 0));
}

void Unordered() {
    TOLD(write(pipes[1], "x", 1), , read(pipes[0], fetched, 1));                                 // error: read-before-arrival
    TOLD(std::ofstream("early"), std::ofstream("late"), UNTIL(access("early", F_OK) == 0));      // error: read-before-arrival
    TOLD(, std::ofstream("log", std::ios::app) << 0, std::ofstream("log", std::ios::app) << 1);  // error: read-before-arrival
}

int main(int argc, char**) {
    common = (Common*)mmap(nullptr, sizeof(Common), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&common->barrier, &shared, 2);
    sem_init(&common->semaphore, 1, 0);
    CHECK(pipe(pipes));
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
    me = fork() == 0;

    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    StartShmem(2, me, "tcp://127.0.0.1:1");
    input = FilledBuffer(1);
    argc > 1 ? Ordered() : Unordered();
    CHECK(aclshmem_finalize());
    CHECK(aclrtResetDevice(me));
    CHECK(aclFinalize());
    if (me == 0) wait(nullptr);
}
