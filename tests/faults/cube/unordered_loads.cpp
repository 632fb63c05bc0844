// No family of loads is ordered against the pipe that fills its source or uses its target.
// options: --schedules 1
#include "c_api/asc_simd.h"
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    const auto input = Global<half>(b.input);
    const auto turned = In(TPosition::B1, 8192), map = In(TPosition::A1, 16384);
    LoadOperands(b);

    DataCopy(turned, input, 256);  // error: pipe-race
    if (b.fixed) Order<HardEvent::MTE2_MTE1>();
    const LoadData2dTransposeParams square(0, 1, 1, 0, 0);
    LoadDataWithTranspose(In(TPosition::B2, 8192), turned, square);  // error: pipe-race

    // The load reads only the second half of the map, so the first may still be on its way.
    DataCopy(map[256], input, 256);  // error: pipe-race
    if (b.fixed) Order<HardEvent::MTE2_MTE1>();
    DataCopy(map, input, 256);
    const uint8_t pads[4] = {};
    const LoadData3DParamsV2<half> rows(pads, 1, 32, 16, 16, 16, 0, 16, 1, 1, 1, 1, 1, 1, false, false, 0);
    LoadData(In(TPosition::A2, 8192), map, rows);  // error: pipe-race

    asc_copy_l12bt(0, (__cbuf__ float*)0, 0, 1, 8, 0, 0);  // error: pipe-race
    if (b.fixed) Order<HardEvent::MTE1_M>();
    Mmad(L0C(), L0A(), L0B(), In<float>(TPosition::C2), Product(64, false));  // error: pipe-race
    Order<HardEvent::M_FIX>();

    DataCopy(In<uint64_t>(TPosition::C2PIPE2GM), In<uint64_t>(TPosition::C1), 64);  // error: pipe-race
    if (b.fixed) PipeBarrier<PIPE_FIX>();
    const DataCopyCO12DstParams bytes(64, 64, 64, 64, VQF322B8_PRE, 0, false, true);
    DataCopy(Global<int8_t>(b.output), L0C(), bytes);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
