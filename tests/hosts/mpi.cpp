// On 3 ranks. Rank 0 puts to rank 1 and waits for that; after some MPI, rank 1 fetches the bytes.
#include <mpi.h>

#define OWN_MAIN
#include "harness.h"

VECTOR_KERNEL put(GM_ADDR box, GM_ADDR from) {
    aclshmemx_udma_put_nbi(box, from, SCRATCH, 8192, 1);  // error: read-before-arrival
    aclshmemx_udma_quiet(1);
}

int me, word, words[3];
GM_ADDR input;
uint8_t fetched[8192];
MPI_Request request, requests[2];
#define WORLD MPI_COMM_WORLD
#define ONE &word, 1, MPI_INT

GM_ADDR Put() {
    const auto box = (GM_ADDR)aclshmem_calloc(8192, 1);
    if (me == 0) put<<<1, nullptr, nullptr>>>(box, input);
    CHECK(aclrtSynchronizeStream(nullptr));
    return box;
}

#define AFTER(...)                                                                     \
    {                                                                                  \
        GM_ADDR box = Put();                                                           \
        __VA_ARGS__;                                                                   \
        if (me == 1) aclrtMemcpy(fetched, 8192, box, 8192, ACL_MEMCPY_DEVICE_TO_HOST); \
    }

void Pass(int from, int to, MPI_Comm group = WORLD, int tag = 0) {
    if (me == from) MPI_Send(ONE, to, tag, group);
    if (me == to) MPI_Recv(ONE, from, tag, group, MPI_STATUS_IGNORE);
}

MPI_Comm Without(int rank) {
    MPI_Comm group;
    MPI_Comm_split(WORLD, me == rank, -me, &group);
    return group;
}

void GatherToOne(int fromZero) {
    const int counts[] = {fromZero, 1, 1}, places[] = {0, 1, 2};
    MPI_Gatherv(&word, counts[me], MPI_INT, words, counts, places, MPI_INT, 1, WORLD);
}

// Rank 0 in one group, and ranks 2 and 1, in that order, in the other.
MPI_Comm Across() {
    MPI_Comm across;
    MPI_Intercomm_create(Without(0), 0, WORLD, me == 0 ? 2 : 0, 9, &across);
    return across;
}

// Each rank hears from the one that is so many after it.
MPI_Comm Ring(int step) {
    const int source = (me + step) % 3, target = (me + 3 - step) % 3, weight = 1;
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &source, &weight, 1, &target, &weight, MPI_INFO_NULL, 0, &ring);
    return ring;
}

MPI_Win Window() {
    MPI_Win window;
    void* memory;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    return window;
}

void OrderedInRarerWays() {
    const MPI_Comm across = Across();
    AFTER(MPI_Barrier(across));
    AFTER(MPI_Bcast(ONE, me == 0 ? MPI_ROOT : 0, across));
    AFTER(MPI_Reduce(&word, words, 1, MPI_INT, MPI_MAX, me == 0 ? 1 : me == 1 ? MPI_ROOT : MPI_PROC_NULL, across));
    AFTER(if (me == 0) MPI_Send(ONE, 1, 0, across); if (me == 1) MPI_Recv(ONE, MPI_ANY_SOURCE, 0, across, MPI_STATUS_IGNORE));

    const MPI_Comm ring = Ring(2);
    AFTER(MPI_Neighbor_allgather(ONE, words, 1, MPI_INT, ring));
    MPI_Comm line;
    const int length = 3, wraps = 0;
    MPI_Cart_create(WORLD, 1, &length, &wraps, 0, &line);
    AFTER(MPI_Neighbor_allgather(ONE, words, 1, MPI_INT, line));

    MPI_Win window = Window();
    MPI_Win_fence(0, window);
    AFTER(MPI_Win_fence(0, window));
    AFTER(MPI_Win_free(&window));

#if MPI_VERSION >= 4
    AFTER(MPI_Bcast_c(ONE, 0, WORLD));
    AFTER(if (me == 0) MPI_Send_c(ONE, 1, 0, WORLD); if (me == 1) MPI_Recv(ONE, 0, 0, WORLD, MPI_STATUS_IGNORE));
    const MPI_Count counts[] = {1, 1, 1};
    const MPI_Aint places[] = {0, 1, 2};
    AFTER(MPI_Allgatherv_c(ONE, words, counts, places, MPI_INT, WORLD));
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; ++round) AFTER(MPI_Start(&request); MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Request_free(&request);
#endif
}

void Ordered() {
    OrderedInRarerWays();
    AFTER(MPI_Barrier(WORLD));
    AFTER(MPI_Bcast(ONE, 0, WORLD));
    AFTER(MPI_Reduce(&word, words, 1, MPI_INT, MPI_MAX, 1, WORLD));
    AFTER(MPI_Allreduce(MPI_IN_PLACE, ONE, MPI_MAX, WORLD));
    AFTER(MPI_Allgather(ONE, words, 1, MPI_INT, WORLD));
    AFTER(MPI_Scatter(words, 1, MPI_INT, ONE, 0, WORLD));
    AFTER(MPI_Scan(&word, words, 1, MPI_INT, MPI_MAX, WORLD));
    AFTER(GatherToOne(1));
    const MPI_Comm pair = Without(2);
    AFTER(MPI_Barrier(pair));
    AFTER(MPI_Ibarrier(WORLD, &request); for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE));

    AFTER(Pass(0, 2); Pass(2, 1));
    AFTER(if (me == 0) MPI_Send(ONE, 1, 5, WORLD); if (me == 1) MPI_Recv(ONE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE));
    AFTER(if (me == 0) MPI_Recv(ONE, 1, 0, WORLD, MPI_STATUS_IGNORE); if (me == 1) MPI_Ssend(ONE, 0, 0, WORLD));
    AFTER(MPI_Sendrecv(ONE, (me + 1) % 3, 0, words, 1, MPI_INT, (me + 2) % 3, 0, WORLD, MPI_STATUS_IGNORE));
    AFTER(MPI_Isend(ONE, (me + 1) % 3, 0, WORLD, requests); MPI_Irecv(words, 1, MPI_INT, (me + 2) % 3, 0, WORLD, requests + 1); MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    MPI_Send_init(ONE, (me + 1) % 3, 0, WORLD, requests);
    MPI_Recv_init(words, 1, MPI_INT, (me + 2) % 3, 0, WORLD, requests + 1);
    for (int round = 0; round < 2; ++round) AFTER(MPI_Startall(2, requests); MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
}

void Unordered() {
    AFTER(MPI_Bcast(ONE, 2, WORLD));                                        // error: read-before-arrival
    AFTER(MPI_Reduce(&word, words, 1, MPI_INT, MPI_MAX, 0, WORLD));         // error: read-before-arrival
    AFTER(MPI_Allreduce(MPI_IN_PLACE, &word, 0, MPI_INT, MPI_MAX, WORLD));  // error: read-before-arrival
    AFTER(GatherToOne(0));                                                  // error: read-before-arrival
    const MPI_Comm others = Without(0);
    AFTER(MPI_Barrier(others));            // error: read-before-arrival
    AFTER(MPI_Ibarrier(WORLD, &request));  // error: read-before-arrival
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    AFTER(Pass(1, 0));  // error: read-before-arrival

    const MPI_Comm across = Across(), ring = Ring(1);
    AFTER(MPI_Bcast(ONE, me == 0 ? 0 : me == 2 ? MPI_ROOT : MPI_PROC_NULL, across));  // error: read-before-arrival
    AFTER(MPI_Neighbor_allgather(ONE, words, 1, MPI_INT, ring));                      // error: read-before-arrival
    MPI_Win window = Window();
    AFTER(MPI_Win_fence(MPI_MODE_NOPRECEDE, window));  // error: read-before-arrival
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_free(&window);

    // The message that is received was sent before the put, on a copy of the communicator.
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    if (me == 0) MPI_Send(ONE, 1, 0, copy);
    AFTER(if (me == 0) MPI_Send(ONE, 1, 0, WORLD); if (me == 1) MPI_Recv(ONE, 0, 0, copy, MPI_STATUS_IGNORE));  // error: read-before-arrival
    if (me == 1) MPI_Recv(ONE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    // Before any rank has a device.
    MPI_Barrier(WORLD);
    Pass(0, 1);
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    StartShmem(3, me, argv[3]);
    input = FilledBuffer(1);
    if (argc < 5) {
        Unordered();
    } else if (std::strcmp(argv[4], "fixed") == 0) {
        Ordered();
    } else if (me == 0) {
        MPI_Barrier(WORLD);  // The others never come.
    }
    CHECK(aclshmem_finalize());
    CHECK(aclrtResetDevice(me));
    CHECK(aclFinalize());
    MPI_Finalize();
}
