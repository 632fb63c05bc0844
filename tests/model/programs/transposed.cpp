// C += A * B twice, with B stored by rows and ragged in K, ordered by unit flags alone.
#include <vector>

#include "expect.h"
#include "opdev/fp16_t.h"

constexpr uint16_t M = 16, K = 20, N = 24;

[[bisheng::core_ratio(1, 0)]] __global__ __aicore__ void kernel(GM_ADDR input, GM_ADDR output) {
    const LocalTensor<half> a1(TPosition::A1, 0, 1024), b1(TPosition::B1, 2048, 1024);
    const LocalTensor<half> a2(TPosition::A2, 0, 1024), b2(TPosition::B2, 0, 1024);
    const LocalTensor<float> c(TPosition::CO1, 0, 512);
    DataCopy(a1, Global<half>(input), Nd2NzParams(1, M, K, 0, K, 16, 1, 0));
    DataCopy(b1, Global<half>(input)[M * K], Nd2NzParams(1, K, N, 0, N, 32, 1, 0));
    Order<HardEvent::MTE2_MTE1>();
    LoadData(a2, a1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
#if __NPU_ARCH__ == 3510
    LoadData(b2, b1, LoadData2DParamsV2(0, 0, 2, 2, 2, 2, true, 0));
#else
    for (int k = 0; k < 2; ++k) LoadData(b2[512 * k], b1[256 * k], LoadData2DParams(0, 2, 2, 0, 0, true, 0));
#endif
    Order<HardEvent::MTE1_M>();
    FixpipeParamsV220 result(N, M, M, N, false);
    result.unitFlag = 3;
    SetAtomicAdd<float>();
    for (int round = 0; round < 2; ++round) {
        Mmad(c, a2, b2, MmadParams(M, N, K, 3, false, true));
        Fixpipe(Global<float>(output), c, result);
    }
    SetAtomicNone();
}

void Run(Rank& rank) {
    std::vector<op::fp16_t> input;
    for (int i = 0; i < M * K + K * N; ++i) input.push_back(i * i % 13 - 6);
    CHECK(aclrtMemcpy(rank.buffers.input, kBufferBytes, input.data(), 2 * input.size(),
                      ACL_MEMCPY_HOST_TO_DEVICE));
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers.input, rank.buffers.output);
    CHECK(aclrtSynchronizeStream(rank.stream));
    float got[M * N];
    CHECK(aclrtMemcpy(got, sizeof got, rank.buffers.output, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST));
    for (int i = 0; i < M * N; ++i) {
        float sum = 0;
        for (int k = 0; k < K; ++k) sum += input[i / N * K + k] * input[M * K + k * N + i % N];
        EXPECT(got[i] == 2 * sum);
    }
    std::puts("finished");
}
