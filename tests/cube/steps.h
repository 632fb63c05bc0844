// The steps of calls.cpp. In the working folder, `inputs`, `outputs` and `queued` are
// made of slots of 16 KiB. Each input is a matrix of 64 by 64, or a row.
#pragma once

#include <fstream>
#include <vector>

#include "harness.h"

constexpr uint32_t kSlot = 16 << 10, kSlots = 56;
constexpr uint16_t kM = 32, kSide = 64;
#if __NPU_ARCH__ == 3510
constexpr bool kIs950 = true;
#else
constexpr bool kIs950 = false;
#endif

enum Input { kHalves, kFloats, kBytes, kInts, kScales, kFactors, kSmallCodes, kIndices };

template <class T>
constexpr uint16_t kWidth = 256 / SizeOfBits<T>::value;
template <class T>
using SumOf = std::conditional_t<SupportType<T, int8_t, int4b_t>(), int32_t, float>;

template <class T>
__aicore__ LocalTensor<T> At(TPosition position, uint32_t offset = 0) {
    return LocalTensor<T>(position, offset, 4096);
}

// Each step waits for the last: this tests values, and tests/faults/cube tests order.
struct Steps {
    // If `queues`, every pipe is held up until the step's calls have all been made.
    __aicore__ void Next(bool holds = true) {
        const pipe_t pipes[] = {PIPE_MTE2, PIPE_MTE1, PIPE_M, PIPE_FIX};
        for (const pipe_t pipe : pipes) {
            if (is_holding) set_flag(PIPE_S, pipe, EVENT_ID0);
        }
        PipeBarrier<PIPE_ALL>();
        is_holding = queues && holds;
        for (const pipe_t pipe : pipes) {
            if (is_holding) wait_flag(PIPE_S, pipe, EVENT_ID0);
        }
    }
    template <class T>
    __aicore__ GlobalTensor<T> In(Input input) {
        return Global<T>(buffers.input + input * kSlot);
    }
    template <class T>
    __aicore__ GlobalTensor<T> Out() {
        Next();
        return Global<T>(buffers.output + outputs++ * kSlot);
    }
    // The first rows of a matrix, as Nz in L1.
    template <class T>
    __aicore__ LocalTensor<T> Staged(Input input, uint16_t rows) {
        Next();
        const uint32_t columns = kSide * SizeOfBits<T>::value / 8 / sizeof(T);
        DataCopy(At<T>(TPosition::A1), In<T>(input),
                 Nd2NzParams(1, rows, columns, 0, columns, rows, 1, 0));
        Next();
        return At<T>(TPosition::A1);
    }
    template <class T>
    __aicore__ LocalTensor<T> Row(Input input, uint32_t count) {
        Next();
        DataCopy(At<T>(TPosition::C1, 4 * kSlot), In<T>(input), count);
        Next();
        return At<T>(TPosition::C1, 4 * kSlot);
    }
    template <class T>
    __aicore__ LocalTensor<T> Left(Input input) {
        const LocalTensor<T> from = Staged<T>(input, kM), to = At<T>(TPosition::A2);
        const uint8_t across = kSide / kWidth<T>, down = kM / 16;
        if (kIs950) LoadData(to, from, LoadData2DParams(0, across * down, 1, 0, 0, false, 0));
        for (int row = 0; !kIs950 && row < down; ++row)
            LoadData(to[row * 16 * kSide], from,
                     LoadData2DParams(row, across, down, 0, 0, false, 0));
        return to;
    }
    template <class T>
    __aicore__ LocalTensor<T> Right(Input input) {
        LoadData(At<T>(TPosition::B2), Staged<T>(input, kSide),
                 LoadData2DParams(0, 4 * kSide / kWidth<T>, 1, 0, 0, false, 0));
        return At<T>(TPosition::B2);
    }
    // Multiplies what lies in L0A and L0B, and stores the result.
    template <class T, class U = T>
    __aicore__ void Multiply(MmadParams params = {kM, kSide, kSide, 0, false, true}) {
        Next();
        Mmad(At<SumOf<T>>(TPosition::CO1), At<T>(TPosition::A2), At<U>(TPosition::B2), params);
        Store<SumOf<T>>(params.m);
    }
    template <class T>
    __aicore__ void Store(uint16_t rows = kM) {
        Fixpipe(Out<T>(), At<T>(TPosition::CO1),
                FixpipeParamsV220(kSide, rows, AlignUp(rows, 16), kSide, false));
    }
    template <class T>
    __aicore__ void Product(Input input) {
        Left<T>(input);
        Right<T>(input);
        Multiply<T>();
    }

    Buffers buffers;
    bool queues;
    bool is_holding = false;
    int outputs = 0;
};

template <class Launch>
void RunOnFiles(Rank& rank, const char* outputs, Launch launch) {
    std::vector<char> bytes(kSlots * kSlot);
    Buffers buffers = {};
    for (GM_ADDR* buffer : {&buffers.output, &buffers.input}) {
        if (buffer == &buffers.input) std::ifstream("inputs").read(bytes.data(), bytes.size());
        CHECK(aclrtMalloc((void**)buffer, bytes.size(), ACL_MEM_MALLOC_HUGE_FIRST));
        CHECK(aclrtMemcpy(*buffer, bytes.size(), bytes.data(), bytes.size(),
                          ACL_MEMCPY_HOST_TO_DEVICE));
    }
    launch(buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclrtMemcpy(bytes.data(), bytes.size(), buffers.output, bytes.size(),
                      ACL_MEMCPY_DEVICE_TO_HOST));
    std::ofstream(outputs).write(bytes.data(), bytes.size());
}
