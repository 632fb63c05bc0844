// A staging slot is loaded while FIX still writes it, and each later stage lacks its edge too.
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    LoadOperands(b);
    Mmad(L0C(), L0A(), L0B(), Product(64));
    PipeBarrier<PIPE_ALL>();
    Fixpipe(Global<float>(b.output), L0C(), Result(64));  // error: pipe-race
    if (b.fixed) Order<HardEvent::FIX_MTE2>();
    DataCopy(L1(), Global<half>(b.output), Square(16));  // error: pipe-race
    PipeBarrier<PIPE_ALL>();

    DataCopy(L1(), Global<half>(b.input), Square(16));  // error: pipe-race
    if (b.fixed) Order<HardEvent::MTE2_MTE1>();
    LoadData(L0A(), L1(), Fractals(1));  // error: pipe-race
    PipeBarrier<PIPE_ALL>();

    // The chip orders a large Mmad before the next by itself, but not a small one.
    Mmad(L0C(), L0A(), L0B(), Product(64));
    Mmad(L0C(), L0A(), L0B(), Product(48, false));  // error: pipe-race
    if (b.fixed) PipeBarrier<PIPE_M>();
    Mmad(L0C(), L0A(), L0B(), Product(48, false));  // error: pipe-race
    PipeBarrier<PIPE_ALL>();

    Mmad(L0C(), L0A(), L0B(), Product(64));  // error: pipe-race
    if (b.fixed) Order<HardEvent::M_MTE1>();
    LoadData(L0B(), L1(), Fractals(1));  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
