// Each copy takes whole fractals of a matrix that ends sooner. That is the only fault: the rows that
// the product uses were loaded.
// options: --ranks 1 --schedules 1
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    const auto last_rows = Global<half>(b.input + kBufferBytes - 40 * 64 * sizeof(half));
    const Nd2NzParams rows(1, b.fixed ? 40 : 48, 64, 0, 64, 48, 1, 0);
    DataCopy(L1(), last_rows, rows);  // error: global-bounds
    const auto right = In(TPosition::B1, 8192);
    DataCopy(right, last_rows, (b.fixed ? 40 : 48) * 64);  // error: global-bounds
    Order<HardEvent::MTE2_MTE1>();
    LoadData(L0A(), L1(), Fractals(12));
    LoadData(L0B(), right, Fractals(8));
    Order<HardEvent::MTE1_M>();
    Mmad(L0C(), L0A(), L0B(), {40, 32, 64, 0, false, true});
    Order<HardEvent::M_FIX>();
    Fixpipe(Global<float>(b.output), L0C(), FixpipeParamsV220(32, 40, 48, 32, false));
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
