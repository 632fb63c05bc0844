// A 910B has no room for 256 by 256 sums, or for two blocks of 128 by 256, and lacks newer calls.
// options: --chip 910b
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TBuf<TPosition::CO1> sums;
    TQue<TPosition::B2, 1> blocks;
    pipe.InitBuffer(sums, (b.fixed ? 128 : 256) * 256 * sizeof(float));     // error: local-overflow
    pipe.InitBuffer(blocks, 2, (b.fixed ? 64 : 128) * 256 * sizeof(half));  // error: local-overflow
    LoadOperands(b);
    Mmad(L0C(), L0A(), L0B(), Product(64));
    Order<HardEvent::M_FIX>();
    Fixpipe(Global<float>(b.output), L0C(), Result(64));
    if (b.fixed) return;
    DataCopy(L1(), Global<half>(b.input), Dn2NzParams(1, 16, 16, 0, 16, 16, 1, 0));  // error: api-missing
    LoadData(L0A(), L1(), LoadData2DParamsV2(0, 0, 1, 1, 1, 1, false, 0));           // error: api-missing
    const auto left = In<fp8_e5m2_t>(TPosition::A2), right = In<fp8_e5m2_t>(TPosition::B2);
    MmadMx(L0C(), left, right, Product(64));                                           // error: api-missing
    Fixpipe(Global<float>(b.output), L0C(), FixpipeParamsArch3510<>(16, 16, 16, 16));  // error: api-missing
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
