// Vector calls stay in their queue until later code ends its wait. They keep the mask, the buffers and
// the variables that they were given, and follow only what that set follows.
// options: --ranks 1 --schedules 1
#include "harness.h"

__simd_vf__ void AddTo(__ubuf__ int32_t* sums, __ubuf__ int32_t* terms, uint32_t& left) {
    Reg::RegTensor<int32_t> sum, term;
    Reg::MaskReg some = Reg::UpdateMask<int32_t>(left);
    Reg::LoadAlign(sum, sums);
    Reg::LoadAlign(term, terms);  // error: pipe-race
    Reg::Add(sum, sum, term, some);
    Reg::StoreAlign(sums, sum, some);
    Reg::LocalMemBar<Reg::MemType::VEC_ALL, Reg::MemType::SCALAR_ALL>();
    sums[63] += 1;
}

// Its loop and its divisor are known only when it runs.
__simd_vf__ void Share(__ubuf__ uint32_t* count) {
    for (uint32_t left = count[0]; left > 0; --left) count[1] += 1;
    count[2] = 64 / count[0];
}

__BLOCK_LOCAL__ int32_t start;

VECTOR_KERNEL kernel(Buffers b) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 256);
    const auto terms = Tile<int32_t>(1024), sums = Tile<int32_t>(2048);
    auto borrowed = queue.AllocTensor<int32_t>();
    Duplicate(terms, 0, 64);
    Duplicate(Tile<int32_t>(3072), 2, 8);
    PipeBarrier<PIPE_ALL>();

    WaitFlag<HardEvent::MTE2_V>(EVENT_ID3);
    start = 5;
    Duplicate(sums, start, 64);
    start = 6;
    Share((__ubuf__ uint32_t*)3072);
    Adds(borrowed, terms, 1, 64);  // error: pipe-race
    SetVectorMask<int32_t>(8);
    Add<int32_t, false>(sums, sums, borrowed, MASK_PLACEHOLDER, 1, {});
    ResetMask();
    queue.FreeTensor(borrowed);
    uint32_t left = 16;
    AddTo((__ubuf__ int32_t*)2048, (__ubuf__ int32_t*)1024, left);
    ascendc_assert(left == 0);
    Mutex::Lock<PIPE_V>(0);
    Mutex::Unlock<PIPE_V>(0);
    Mutex::Lock<PIPE_MTE3>(0);
    DataCopy(Global<int32_t>(b.output), sums, 64);
    Mutex::Unlock<PIPE_MTE3>(0);

    if (!b.fixed) SetFlag<HardEvent::MTE2_V>(EVENT_ID3);
    DataCopy(terms, Global<int32_t>(b.input), 64);  // error: pipe-race
    if (b.fixed) SetFlag<HardEvent::MTE2_V>(EVENT_ID3);
}

void Run(Rank& rank) {
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    CHECK(aclrtSynchronizeStream(rank.stream));
    if (!rank.buffers.fixed) return;
    constexpr int32_t kTerm = 0x01010101;
    int32_t sums[64];
    CHECK(aclrtMemcpy(sums, sizeof sums, rank.buffers.output, sizeof sums, ACL_MEMCPY_DEVICE_TO_HOST));
    for (int at = 0; at < 64; ++at)
        CHECK(sums[at] != 5 + (at < 8) * (kTerm + 1) + (at < 16) * kTerm + (at == 63));
}
