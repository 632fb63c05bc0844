// Square operands for the cube faults, at the start of each memory.
#pragma once

#include "harness.h"

#define CUBE_KERNEL [[bisheng::core_ratio(1, 0)]] __global__ __aicore__ void

template <typename T = half>
__aicore__ inline LocalTensor<T> In(TPosition position, uint32_t offset = 0) {
    return LocalTensor<T>(position, offset, 4096);
}

__aicore__ inline LocalTensor<half> L1() { return In(TPosition::A1); }
__aicore__ inline LocalTensor<half> L0A() { return In(TPosition::A2); }
__aicore__ inline LocalTensor<half> L0B() { return In(TPosition::B2); }
__aicore__ inline LocalTensor<float> L0C(uint32_t offset = 0) { return In<float>(TPosition::CO1, offset); }

__aicore__ inline Nd2NzParams Square(uint16_t side) { return {1, side, side, 0, side, side, 1, 0}; }
__aicore__ inline LoadData2DParams Fractals(uint8_t count) { return {0, count, 1, 0, 0, false, 0}; }
__aicore__ inline MmadParams Product(uint16_t side, bool clear = true) {
    return {side, side, side, 0, false, clear};
}
__aicore__ inline FixpipeParamsV220 Result(uint16_t side) { return {side, side, side, side, false}; }

// Leaves 64 by 64 halves ready for Mmad in each of L0A and L0B.
__aicore__ inline void LoadOperands(Buffers b) {
    DataCopy(L1(), Global<half>(b.input), Square(64));
    Order<HardEvent::MTE2_MTE1>();
    LoadData(L0A(), L1(), Fractals(16));
    LoadData(L0B(), L1(), Fractals(16));
    Order<HardEvent::MTE1_M>();
}
