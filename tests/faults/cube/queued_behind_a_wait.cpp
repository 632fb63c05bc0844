// The product is queued behind a wait that later code ends, and its unit flags keep the Fixpipe
// behind it. That set comes before the last load.
// options: --ranks 1 --schedules 1
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    LoadOperands(b);
    MmadParams product = Product(64);
    FixpipeParamsV220 result = Result(64);
    product.unitFlag = result.unitFlag = 3;

    PipeBarrier<PIPE_ALL>();
    WaitFlag<HardEvent::MTE1_M>(EVENT_ID1);
    for (int round = 0; round < 2; ++round) {
        Mmad(L0C(), L0A(), L0B(), product);  // error: pipe-race
        Fixpipe(Global<float>(b.output)[round * 4096], L0C(), result);
    }
    if (!b.fixed) SetFlag<HardEvent::MTE1_M>(EVENT_ID1);
    LoadData(L0B(), L1(), Fractals(16));  // error: pipe-race
    if (b.fixed) SetFlag<HardEvent::MTE1_M>(EVENT_ID1);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
