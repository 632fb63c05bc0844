// One mistake for each family of calls on tensors.
// options: --chip 910b --no-auto-sync
#include "harness.h"

VECTOR_KERNEL kernel(Buffers b) {
    const LocalTensor<float> x = Tile<float>(), z = Tile<float>(4096);
    const LocalTensor<half> halves = Tile<half>(8192);
    Duplicate(x, 1.0f, 1024);
    Duplicate(Tile<uint32_t>(12288), b.fixed ? 32u : 8u, 8);
    PipeBarrier<PIPE_ALL>();
    const uint16_t lengths[] = {4, 4, 4, 4};
    const MrgSort4Info info(lengths, false, b.fixed ? 3 : 2, 1);
    MrgSort(z, {x, x[8], x[16], x[24]}, info);                                 // error: bad-argument
    Gatherb(z[256], x, Tile<uint32_t>(12288), 1, {});                          // error: misaligned
    if (!b.fixed) Transpose(z[512], x);                                        // error: unsupported-type
    if (!b.fixed) Cast(Tile<fp8_e5m2_t>(16384), x, RoundMode::CAST_RINT, 64);  // error: unsupported-type
    if (!b.fixed) Subs(z[768], x, 1.0f, 64);                                   // error: api-missing
    AddReluCast(halves, x, x, 256);                                            // error: auto-sync-hazard
    if (b.fixed) PipeBarrier<PIPE_V>();
    Transpose(halves[256], halves);  // error: auto-sync-hazard
    PipeBarrier<PIPE_ALL>();
    MulAddRelu(x[b.fixed ? 0 : 8], x, x, 256);  // error: in-place-overlap

    const SliceInfo to[] = {{0, 15, 0, 1, 16}}, from[] = {{0, b.fixed ? 23u : 7u, 8, 1, 64}};
    DataCopy(Tile<float>(20480), Global<float>(b.input), to, from);  // error: bad-argument
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
