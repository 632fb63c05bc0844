// Each call writes some bytes twice. The twin's rows and matrices interleave, but never touch.
#include "operands.h"

__mix__(1, 1) __global__ __aicore__ void kernel(Buffers b) {
    const auto input = Global<half>(b.input);
    if ASCEND_IS_AIV {
        const NdDmaParams<half, 2> rows{{{1, 16}, {1, b.fixed ? 16u : 15u}, {16, 2}}, 0};
        DataCopy(In(TPosition::VECIN), input, rows);  // error: bad-argument
        return;
    }
    const Nd2NzParams panels(1, 32, 32, 0, 32, b.fixed ? 32 : 31, 1, 0);
    DataCopy(In(TPosition::B1, 65536), input, panels);  // error: bad-argument
    const Nd2NzParams woven(2, 4, 16, 64, 16, 1, 2, b.fixed ? 48 : 96);
    DataCopy(In(TPosition::B1, 131072), input, woven);  // error: bad-argument

    LoadOperands(b);
    Mmad(L0C(), L0A(), L0B(), Product(64));
    Order<HardEvent::M_FIX>();
    const auto output = Global<float>(b.output);
    FixpipeParamsV220 rows(64, 64, 64, b.fixed ? 64 : 63, false);
    Fixpipe(output, L0C(), rows);  // error: bad-argument
    FixpipeParamsV220 fractals(64, 64, 64, b.fixed ? 1024 : 1008, false);
    Fixpipe<float, float, CFG_NZ>(output, L0C(), fractals);  // error: bad-argument
    FixpipeParamsV220 two(16, 16, 64, 32, false, NoQuant, 0, 2, 16, b.fixed ? 16 : 24, 0);
    Fixpipe(output, L0C(), two);  // error: bad-argument
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
