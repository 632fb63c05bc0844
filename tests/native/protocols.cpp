// Programs whose reports hold more than a rule and its lines. The last two arguments are the name
// of one, and a size.
#include <string>

#define OWN_MAIN
#include "../faults/polls/polling.h"

#define WAIT(word, comparison, value) \
    aclshmem_signal_wait_until((__gm__ int32_t*)(word), comparison, value)

// Counts on zeros in a counter, a flag and a row of data.
VECTOR_KERNEL zeroed(GM_ADDR heap) {
    aclshmemx_signal_op((__gm__ int32_t*)heap, 1, ACLSHMEM_SIGNAL_ADD, Peer());
    WAIT(heap, ACLSHMEM_CMP_EQ, 1);
    RAISE(heap + 512, 1);
    while (PEEK(heap + 512) == 0) continue;
    LOAD(heap + 1024, 256);
    if (WORD(0) != 0) Trap();
}

// The writer is far ahead when the reader, which is ordered after none of it, starts to wait.
VECTOR_KERNEL run_ahead(GM_ADDR flag, int writes) {
    for (int value = 1; value <= writes; ++value) RAISE(flag, value);
}

VECTOR_KERNEL follow(GM_ADDR flag, int wanted) {
    WAIT(flag, ACLSHMEM_CMP_GE, wanted);  // the late wait
}

// The read follows a wait, which has nothing to do with the other rank.
VECTOR_KERNEL self_signalled(GM_ADDR heap, GM_ADDR input) {
    LOAD(input, 256);
    STORE(AtPeer(heap + 1024), 256);
    aclshmemx_signal_op((__gm__ int32_t*)heap, 1, ACLSHMEM_SIGNAL_SET, aclshmem_my_pe());
    WAIT(heap, ACLSHMEM_CMP_EQ, 1);
    LOAD(heap + 1024, 256);
    STORE(input, 256);
}

VECTOR_KERNEL held_call(int count) {
    Duplicate(Tile<half>(), half(1), 128);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    for (int call = 0; call < count; ++call)
        WholeReduceSum(Tile<half>(512), Tile<half>(), 128, 1, 1, 1, 8);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
}

VECTOR_KERNEL rounds(GM_ADDR heap, GM_ADDR input, int count) {
    for (int round = 1; round <= count; ++round) {
        aclshmemx_udma_put_nbi(heap + 1024, input, SCRATCH, 1024, Peer());
        aclshmemx_udma_quiet(Peer());
        RAISE(heap, round);
        WAIT(heap, ACLSHMEM_CMP_GE, round);
        LOAD(heap + 1024, 1024);
        STORE(input + 4096, 1024);
        aclshmemx_barrier_all_vec();
    }
}

// Each round reads and writes bytes of its own: in a buffer, and in the peer's heap.
VECTOR_KERNEL pieces(GM_ADDR heap, GM_ADDR input, GM_ADDR output, int count) {
    for (int round = 0; round < count; ++round) {
        if (round % 2 == GetBlockIdx()) {
            LOAD(input + 32 * round, 32);
            STORE(output + 32 * round, 32);
        }
        if (GetBlockIdx() == 0) {
            aclshmemx_udma_put_nbi(heap + 32 * round, input + 32 * round, SCRATCH, 32, Peer());
            aclshmemx_udma_quiet(Peer());
        }
        aclshmemx_barrier_all_vec();
    }
}

int main(int, char** arguments) {
    const int me = std::atoi(arguments[2]), size = std::atoi(arguments[5]);
    const std::string name = arguments[4];
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    StartShmem(std::atoi(arguments[1]), me, arguments[3]);
    const auto heap =
        (GM_ADDR)(name == "zeroed" ? aclshmem_align(512, 4096) : aclshmem_calloc(4096, 1));
    GM_ADDR input = FilledBuffer(1);

    if (name == "zeroed") zeroed<<<1, nullptr, nullptr>>>(heap);
    if (name == "self-signalled") self_signalled<<<1, nullptr, nullptr>>>(heap, input);
    if (name == "held-call") held_call<<<1, nullptr, nullptr>>>(size);
    if (name == "rounds") rounds<<<1, nullptr, nullptr>>>(heap, input, size);
    if (name == "pieces") {
        const auto buffer = [&] { return (GM_ADDR)aclshmem_calloc(size, 32); };
        void* output = nullptr;
        CHECK(aclrtMalloc(&output, 32 * size, ACL_MEM_MALLOC_HUGE_FIRST));
        GM_ADDR source = buffer();
        pieces<<<2, nullptr, nullptr>>>(buffer(), source, (GM_ADDR)output, size);
    }
    if (name == "run-ahead") {
        run_ahead<<<1, nullptr, nullptr>>>(heap, 100);
        // Hosts go on only once every device has stopped, though that orders nothing.
        CHECK(aclrtSynchronizeStream(nullptr));
        follow<<<1, nullptr, nullptr>>>(heap, size);
    }

    CHECK(aclrtSynchronizeStream(nullptr));
    CHECK(aclshmem_finalize());
    CHECK(aclrtResetDevice(me));
    CHECK(aclFinalize());
}
