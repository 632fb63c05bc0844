// The unit flags tell the next Mmad that L0C has been read, and not that the result has arrived.
// options: --schedules 1
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    LoadOperands(b);
    MmadParams product = Product(64);
    FixpipeParamsV220 result = Result(64);
    product.unitFlag = result.unitFlag = 3;
    Mmad(L0C(), L0A(), L0B(), product);
    Fixpipe(Global<float>(b.output), L0C(), result);  // error: pipe-race
    Mmad(L0C(), L0A(), L0B(), product);
    b.fixed ? Order<HardEvent::FIX_MTE2>() : Order<HardEvent::M_MTE2>();
    DataCopy(In(TPosition::B1, 8192), Global<half>(b.output), 256);  // error: pipe-race
    Fixpipe(Global<float>(b.output + 16384), L0C(), result);
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
