// The last Mmad keeps its result, so the Fixpipe that waits on the unit flags would hang.
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    LoadOperands(b);
    MmadParams product = Product(64);
    product.unitFlag = b.fixed ? 3 : 2;
    Mmad(L0C(), L0A(), L0B(), product);
    FixpipeParamsV220 result = Result(64);
    result.unitFlag = 3;
    Fixpipe(Global<float>(b.output), L0C(), result);  // error: unit-flag
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
