// Each call asks for something that its family does not do.
// options: --schedules 1
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    __cc__ float sums[256 * 256];
    if (!b.fixed) {
        __cc__ float more[16];  // error: local-overflow
    }
    LoadOperands(b);
    const auto bytes = In<int8_t>(TPosition::A1), right = In<int8_t>(TPosition::B2, 8192);
    const LoadData2DParamsV2 turned(0, 0, b.fixed ? 2 : 1, 1, 2, 2, true, 0);
    LoadData(right, bytes, turned);  // error: misaligned
    const uint8_t pads[4] = {};
    const LoadData3DParamsV2<half> rows(pads, 1, 16, 16, 16, 16, 0, 0, b.fixed ? 1 : 64, 1, 1, 1, 1, 1, false,
                                        false, 0);
    LoadData(In(TPosition::A2, 8192), L1(), rows);  // error: cube-limit
    const auto bias = In<float>(TPosition::C2);
    DataCopy(b.fixed ? bias : L0C(), In<float>(TPosition::C1), 64);  // error: wrong-memory
    Order<HardEvent::MTE1_M>();
    Mmad(L0C(), L0A(), L0B(), bias, Product(64, false));  // error: unwritten-operand
    PipeBarrier<PIPE_ALL>();

    FixpipeParamsV220 scaled = Result(64);
    scaled.quantPre = b.fixed ? VQF322F16_PRE : QF322F16_PRE;
    Fixpipe(Global<half>(b.output), L0C(), In<uint64_t>(TPosition::C1), scaled);  // error: bad-argument
    if (b.fixed) return;
    Fixpipe(Tile<float>(), L0C(), Result(16));                                  // error: needs-mix-kernel
    Mmad(L0C(), In<int8_t>(TPosition::A2), right, Product(16));                 // error: unsupported-type
    LoadDataWithSparse(right, bytes, In<uint8_t>(TPosition::B1), Fractals(1));  // error: api-missing
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
