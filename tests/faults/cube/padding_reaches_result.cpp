// Padding may go through the cube, but not into a result: a tail of K, a stale L0C, a 21st row.
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    const auto l1 = In<fp8_e4m3fn_t>(TPosition::A1);
    const auto scales = In<fp8_e8m0_t>(TPosition::A1, 4096);
    const auto left = In<fp8_e4m3fn_t>(TPosition::A2), right = In<fp8_e4m3fn_t>(TPosition::B2);
    DataCopy(l1, Global<fp8_e4m3fn_t>(b.input), Nd2NzParams(1, 20, 30, 0, 30, 32, 1, 0));
    DataCopy(scales.ReinterpretCast<half>(), Global<half>(b.input), Dn2NzParams(1, 1, 20, 0, 1, 1, 1, 0));
    const auto load = [&](bool zeroTail) {
        PipeBarrier<PIPE_ALL>();
        if (zeroTail) Fill(l1[1024].ReinterpretCast<uint16_t>(), {1, 32, 0, 0});
        PipeBarrier<PIPE_ALL>();
        LoadData(left, l1, scales, {0, 0, 2, 2, 2, 2, false, 0}, {0, 0, 2, 1, 1, 1});
        LoadData(right, l1, scales, {0, 0, 2, 2, 2, 2, false, 0}, {0, 0, 2, 1, 1, 1});
        PipeBarrier<PIPE_ALL>();
    };
    load(b.fixed);
    MmadMx(L0C(8192), left, right, {32, 32, 64, 0, false, true});  // error: unwritten-operand
    load(true);
    MmadMx(L0C(16384), left, right, {32, 32, 64, 0, false, b.fixed});  // error: unwritten-operand
    const uint16_t k = b.fixed ? 64 : 32;
    MmadMx(L0C(24576), left, right, {32, 32, k, 0, false, true});  // error: misaligned
    MmadMx(L0C(), left, right, {32, 32, 64, 0, false, true});
    Order<HardEvent::M_FIX>();
    const uint16_t size = b.fixed ? 20 : 21;
    const FixpipeParamsV220 tall(20, size, 32, 32, false), wide(size, 20, 32, 32, false);
    Fixpipe(Global<float>(b.output), L0C(), tall);         // error: unwritten-operand
    Fixpipe(Global<float>(b.output + 8192), L0C(), wide);  // error: unwritten-operand
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
