// Multiplies operands whose fractals the test has laid out itself. In the working folder,
// `operands` holds 8 KiB each of A, B and their scales; `results` gets 16 KiB for each product.
#include <fstream>
#include <vector>

#include "../faults/cube/operands.h"

constexpr uint32_t kSection = 8192;

template <typename T>
__aicore__ inline LocalTensor<T> Section(int index) {
    return In<T>(TPosition::A1, index * kSection);
}

__aicore__ inline void Store(Buffers b, int slot, uint16_t rows, uint16_t columns,
                             bool relu = false) {
    PipeBarrier<PIPE_ALL>();
    const FixpipeParamsV220 params(columns, rows, (rows + 15) / 16 * 16, columns, relu);
    Fixpipe(Global<float>(b.output + slot * 2 * kSection), L0C(), params);
    PipeBarrier<PIPE_ALL>();
}

CUBE_KERNEL kernel(Buffers b) {
    DataCopy(Section<uint8_t>(0), Global(b.input), 4 * kSection);
    PipeBarrier<PIPE_ALL>();
    LoadData(L0A(), Section<half>(0), Fractals(8));
    LoadData(L0B(), Section<half>(1), Fractals(12));
    PipeBarrier<PIPE_ALL>();
    Mmad(L0C(), L0A(), L0B(), {30, 40, 50, 0, false, true});
    Store(b, 0, 30, 40);
    Mmad(L0C(), L0A(), L0B(), {1, 40, 50, 0, false, true});
    Store(b, 1, 1, 40, true);
#if __NPU_ARCH__ == 3510
    const auto left = In<fp8_e4m3fn_t>(TPosition::A2, 16384);
    const auto right = In<fp8_e5m2_t>(TPosition::B2, 16384);
    LoadData(left, Section<fp8_e4m3fn_t>(0)[4096], Section<fp8_e8m0_t>(2),
             {0, 0, 2, 4, 2, 2, false, 0}, {0, 0, 2, 2, 2, 2});
    LoadData(right, Section<fp8_e5m2_t>(1)[6144], Section<fp8_e8m0_t>(3),
             {0, 0, 1, 4, 1, 1, false, 0}, {0, 0, 1, 2, 2, 2});
    PipeBarrier<PIPE_ALL>();
    MmadMx(L0C(), left, right, {32, 16, 128, 0, false, true});
    Store(b, 2, 32, 16);
#endif
}

void Run(Rank& rank) {
    std::vector<char> bytes(kBufferBytes);
    std::ifstream("operands").read(bytes.data(), kBufferBytes);
    CHECK(aclrtMemcpy(rank.buffers.input, kBufferBytes, bytes.data(), kBufferBytes,
                      ACL_MEMCPY_HOST_TO_DEVICE));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclrtMemcpy(bytes.data(), kBufferBytes, rank.buffers.output, kBufferBytes,
                      ACL_MEMCPY_DEVICE_TO_HOST));
    std::ofstream("results").write(bytes.data(), kBufferBytes);
}
