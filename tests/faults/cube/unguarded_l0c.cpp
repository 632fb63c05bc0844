// L0C is read with only an M_MTE1 edge after the Mmad, and written again with none after the read.
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    LoadOperands(b);
    Mmad(L0C(), L0A(), L0B(), Product(64));  // error: pipe-race
    b.fixed ? Order<HardEvent::M_FIX>() : Order<HardEvent::M_MTE1>();
    Fixpipe(Global<float>(b.output), L0C(), Result(64));  // error: pipe-race
    if (b.fixed) Order<HardEvent::FIX_M>();
    Mmad(L0C(), L0A(), L0B(), Product(64));  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
