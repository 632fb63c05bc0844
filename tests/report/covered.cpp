// Each line that ends in a count must have run that often, over two ranks of one core.
#include "harness.h"

template <typename T>
__aicore__ inline void Meet() {
    aclshmem_barrier_all();  // 4
}

__aicore__ inline void Unused() {
    PipeBarrier<PIPE_ALL>();  // 0 PipeBarrier
}

VECTOR_KERNEL kernel(Buffers b) {
    int sum = 0;  // 2
    for (int i = 0; i < 3; ++i) {
        sum += i > 0 && b.input ? 1 : 2;  // 6
    }
    switch (aclshmem_my_pe()) {
        case 0:
            ++sum;  // 1
            break;
        case 5:
            SetFlag<HardEvent::MTE2_V>(0);  // 0 SetFlag
    }
    Meet<int>();                         // 2
    Meet<float>();                       // 2
    if (sum > 100) Meet<int>();          // 2 Meet
    if (sum > 100) aclshmem_quiet();     // 2 aclshmem_quiet
    if (b.fixed) *(__gm__ int*)8 = sum;  // 2
#if __NPU_ARCH__ == 2002
    SyncAll();  // 0 SyncAll
#endif
}

VECTOR_KERNEL never_launched() {
    aclshmemx_udma_quiet(0);  // 0 aclshmemx_udma_quiet
}

void Run(Rank& rank) {
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    if (!rank.stream) aclshmem_barrier_all();
}
