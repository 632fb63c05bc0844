// A call of each family reads a tile that another pipe is still filling, or fills one too early.
// options: --ranks 1 --schedules 1
#include "harness.h"

__aicore__ void Load(Buffers b) {
    PipeBarrier<PIPE_ALL>();
    DataCopy(Tile(), Global(b.output), 2048);  // error: pipe-race
    if (b.fixed) PipeBarrier<PIPE_ALL>();
}

VECTOR_KERNEL kernel(Buffers b) {
    const auto x = Tile<float>(), z = Tile<float>(4096), work = Tile<float>(8192);
    const auto offsets = Tile<uint32_t>();
    const auto shorts = Tile<int16_t>();
    const auto bytes = Tile<int8_t>(4096);
    Load(b), Axpy(x, x, 2.0f, 64);                                     // error: pipe-race
    Load(b), Cast(Tile<half>(4096), x, RoundMode::CAST_RINT, 64);      // error: pipe-race
    Load(b), CastDequant<int8_t, int16_t, false>(bytes, shorts, 128);  // error: pipe-race
    Load(b), Compare(Tile(4096), x, x, CMPMODE::EQ, 64);               // error: pipe-race
    Load(b), Select(z, Tile(), x, x, SELMODE::VSEL_CMPMASK_SPR, 64);   // error: pipe-race
    Load(b), Brcb(z, x, 1, {1, 8});                                    // error: pipe-race
    Load(b), Gather(z, x, offsets, 0, 64);                             // error: pipe-race
    Load(b), Interleave(z, work, x, x, 64);                            // error: pipe-race
    Load(b), Transpose(Tile<half>(4096), Tile<half>());                // error: pipe-race
    Load(b), Sort32(z, x, offsets, 1);                                 // error: pipe-race
    Load(b), ReduceMax(z, x, work, 64);                                // error: pipe-race
    Load(b), BlockReduceSum(z, x, 1, 64, 1, 1, 8);                     // error: pipe-race
    const auto out = Global<float>(b.window);
    const NdDmaParams<float, 1> row{{{1}, {1}, {8}, {0}, {0}}, 0};
    Load(b), DataCopy(x, out, row);                                     // error: pipe-race
    Load(b), DataCopy(out, x, Nz2NdParamsFull(1, 4, 16, 1, 4, 16, 1));  // error: pipe-race

    // Unlike Destroy, this ends a TPipe without waiting for the pipes.
    TPipe pipe;
    PipeBarrier<PIPE_ALL>();
    Duplicate(z, 1.0f, 64);  // error: pipe-race
    b.fixed ? pipe.Destroy() : pipe.DestroyWithoutPipeAll();
    DataCopy(out, z, 64);  // error: pipe-race
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
