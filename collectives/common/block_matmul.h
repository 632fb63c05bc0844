// One cube core's pipeline for a block of C = A * transpose(B): global memory to L1 to L0A and L0B,
// Mmad or MmadMx, Fixpipe. K is cut into L1 steps, and those into blocks; both are double-buffered.
#pragma once

#include "common/exchange.h"

namespace collectives {

constexpr uint32_t kFractalRows = 16;
constexpr uint32_t kRowBytes = 32;
constexpr uint32_t kFractalBytes = kFractalRows * kRowBytes;
// Scales come in pairs, each of which covers this much of K.
constexpr uint32_t kScalePairDepth = 64;

__aicore__ inline uint64_t CeilDiv(uint64_t count, uint64_t unit) {
    return (count + unit - 1) / unit;
}
__aicore__ inline uint64_t RoundUp(uint64_t count, uint64_t unit) {
    return CeilDiv(count, unit) * unit;
}
__aicore__ inline uint64_t ScaleBytes(uint64_t depth) {
    return 2 * CeilDiv(depth, kScalePairDepth);
}

// From `shmemtest plan tiling`.
struct Blocking {
    uint64_t m, n, k, l1Step;
};

// Rows that run along K in global memory. Only fp8 has scales.
struct Rows {
    __aicore__ inline Rows From(uint64_t row) const {
        return {data + row * pitch, scales + row * scalePitch, pitch, scalePitch};
    }

    GM_ADDR data;
    GM_ADDR scales;
    uint64_t pitch;
    uint64_t scalePitch;
};

template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> GlobalAt(GM_ADDR address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

// Brings one operand to the cube. Orders nothing.
template <typename T, AscendC::TPosition kL1, AscendC::TPosition kL0>
class Feed {
public:
    static constexpr bool kScaled = sizeof(T) == 1;

    __aicore__ inline Feed(AscendC::TPipe& pipe, uint64_t rows, const Blocking& blocking)
        : l1Elements_(rows * blocking.l1Step),
          scaleBytes_(rows * ScaleBytes(blocking.l1Step)),
          l0Elements_(rows * blocking.k) {
        pipe.InitBuffer(l1_, 2 * l1Elements_ * sizeof(T));
        if constexpr (kScaled) pipe.InitBuffer(scales_, 2 * scaleBytes_);
        pipe.InitBuffer(l0_, 2 * l0Elements_ * sizeof(T));
    }

    __aicore__ inline void ToL1(uint32_t stage, const Rows& from, uint32_t rows, uint64_t start,
                                uint32_t depth) {
        const uint32_t paddedRows = RoundUp(rows, kFractalRows);
        const uint64_t pitch = from.pitch / sizeof(T);
        // A pitch that the copy cannot take means a copy for each row.
        const uint32_t together = pitch <= kMaxPitch ? rows : 1;
        const AscendC::Nd2NzParams params(1, together, depth, 0, together > 1 ? pitch : depth,
                                          paddedRows, 1, 0);
        for (uint32_t row = 0; row < rows; row += together) {
            AscendC::DataCopy(L1(stage)[row * kRowElements],
                              GlobalAt<T>(from.From(row).data)[start], params);
        }
#if __NPU_ARCH__ == 3510
        if constexpr (kScaled) {
            // The copy pads K with zeros to 32, and MmadMx needs 64.
            const uint32_t copied = RoundUp(depth, kRowElements);
            if (copied % kScalePairDepth != 0) {
                AscendC::Fill(L1(stage)[copied * paddedRows].template ReinterpretCast<uint16_t>(),
                              AscendC::InitConstValueParams<uint16_t>(1, paddedRows, 0, 0));
            }
            const uint32_t pairs = CeilDiv(depth, kScalePairDepth);
            AscendC::DataCopy(
                Scales(stage).template ReinterpretCast<half>(),
                GlobalAt<half>(from.scales)[start / kScalePairDepth],
                AscendC::Dn2NzParams(1, pairs, rows, 0, from.scalePitch / 2, pairs, 1, 0));
        }
#endif
    }

    // Takes `depth` of K, from `start`, out of the `held` that are in L1.
    __aicore__ inline void ToL0(uint32_t stage, uint32_t l1Stage, uint32_t rows,
                                [[maybe_unused]] uint32_t held, uint32_t start, uint32_t depth) {
        const uint32_t down = CeilDiv(rows, kFractalRows);
        const uint32_t along = CeilDiv(depth, kRowElements);
#if __NPU_ARCH__ == 3510
        const AscendC::LoadData2DParamsV2 params(0, start / kRowElements, down, along, down, down,
                                                 false, 0);
        if constexpr (kScaled) {
            const uint32_t pairs = depth / kScalePairDepth;
            AscendC::LoadData(L0(stage), L1(l1Stage), Scales(l1Stage), params,
                              AscendC::LoadData2DMxParams(0, start / kScalePairDepth, down, pairs,
                                                          CeilDiv(held, kScalePairDepth), pairs));
        } else {
            AscendC::LoadData(L0(stage), L1(l1Stage), params);
        }
#else
        constexpr uint32_t kFractal = kFractalBytes / sizeof(T);
        const AscendC::LocalTensor<T> source = L1(l1Stage)[start * down * kFractalRows];
        if constexpr (kL0 == AscendC::TPosition::A2) {  // Here L0A is Zz.
            for (uint32_t row = 0; row < down; ++row) {
                AscendC::LoadData(L0(stage)[row * along * kFractal], source[row * kFractal],
                                  AscendC::LoadData2DParams(0, along, down, 0, 0, false, 0));
            }
        } else {
            AscendC::LoadData(L0(stage), source,
                              AscendC::LoadData2DParams(0, along * down, 1, 0, 0, false, 0));
        }
#endif
    }

    __aicore__ inline AscendC::LocalTensor<T> L0(uint32_t stage) {
        return l0_.template Get<T>()[stage * l0Elements_];
    }

private:
    static constexpr uint32_t kRowElements = kRowBytes / sizeof(T);
    static constexpr uint64_t kMaxPitch = 65535;

    __aicore__ inline AscendC::LocalTensor<T> L1(uint32_t stage) {
        return l1_.template Get<T>()[stage * l1Elements_];
    }
#if __NPU_ARCH__ == 3510
    __aicore__ inline AscendC::LocalTensor<fp8_e8m0_t> Scales(uint32_t stage) {
        return scales_.template Get<fp8_e8m0_t>()[stage * scaleBytes_];
    }
#endif

    const uint32_t l1Elements_;
    const uint32_t scaleBytes_;
    const uint32_t l0Elements_;
    AscendC::TBuf<kL1> l1_;
    AscendC::TBuf<kL1> scales_;
    AscendC::TBuf<kL0> l0_;
};

// Passes buffers from the pipe that fills them to the pipe that reads them, and back.
template <AscendC::HardEvent kFilled, AscendC::HardEvent kFreed, uint32_t kStages>
class Handover {
public:
    __aicore__ inline explicit Handover(AscendC::TPipe& pipe) {
        for (uint32_t stage = 0; stage < kStages; ++stage) {
            filled_[stage] = pipe.AllocEventID<kFilled>();
            freed_[stage] = pipe.AllocEventID<kFreed>();
            AscendC::SetFlag<kFreed>(freed_[stage]);
        }
    }

    // Returns the stage to fill.
    __aicore__ inline uint32_t AwaitFree() {
        stage_ = (stage_ + 1) % kStages;
        AscendC::WaitFlag<kFreed>(freed_[stage_]);
        return stage_;
    }
    __aicore__ inline void PassOn() {
        AscendC::SetFlag<kFilled>(filled_[stage_]);
        AscendC::WaitFlag<kFilled>(filled_[stage_]);
    }
    __aicore__ inline void Free() { AscendC::SetFlag<kFreed>(freed_[stage_]); }

    // A flag left set would reach the next kernel.
    __aicore__ inline void Finish() {
        for (uint32_t stage = 0; stage < kStages; ++stage) AwaitFree();
    }

private:
    AscendC::TEventID filled_[kStages];
    AscendC::TEventID freed_[kStages];
    uint32_t stage_ = 0;
};

// For each block: Begin, any number of Adds, Store. Then Finish, once.
template <typename A, typename B>
class BlockMatmul {
public:
    __aicore__ inline BlockMatmul(AscendC::TPipe& pipe, const Blocking& blocking)
        : blocking_(blocking),
          a_(pipe, blocking.m, blocking),
          b_(pipe, blocking.n, blocking),
          l1_(pipe),
          l0_(pipe),
          l0c_(pipe) {
        pipe.InitBuffer(sums_, blocking.m * blocking.n * sizeof(float));
    }

    __aicore__ inline void Begin(uint32_t rows, uint32_t columns) {
        rows_ = rows;
        columns_ = columns;
        isFirst_ = true;
        l0c_.AwaitFree();
    }

    __aicore__ inline void Add(const Rows& a, const Rows& b, uint64_t depth) {
        for (uint64_t start = 0; start < depth; start += blocking_.l1Step) {
            const uint32_t held = Smaller(blocking_.l1Step, depth - start);
            const uint32_t l1Stage = l1_.AwaitFree();
            a_.ToL1(l1Stage, a, rows_, start, held);
            b_.ToL1(l1Stage, b, columns_, start, held);
            l1_.PassOn();
            for (uint32_t done = 0; done < held; done += blocking_.k) {
                const uint32_t k =
                    RoundUp(Smaller(blocking_.k, held - done), kScaled ? kScalePairDepth : 1);
                const uint32_t stage = l0_.AwaitFree();
                a_.ToL0(stage, l1Stage, rows_, held, done, k);
                b_.ToL0(stage, l1Stage, columns_, held, done, k);
                l0_.PassOn();
                Multiply(stage, k);
                l0_.Free();
            }
            l1_.Free();
        }
    }

    // `start` and `pitch` count elements of the type.
    __aicore__ inline void Store(GM_ADDR c, uint64_t start, uint32_t pitch, shmemtest::DType type) {
        l0c_.PassOn();
        if (type == shmemtest::DType::kFp16) {
            StoreAs(GlobalAt<half>(c)[start], pitch, QuantMode_t::F322F16);
        } else if (type == shmemtest::DType::kBf16) {
            StoreAs(GlobalAt<bfloat16_t>(c)[start], pitch, QuantMode_t::F322BF16);
        } else {
            StoreAs(GlobalAt<float>(c)[start], pitch, QuantMode_t::NoQuant);
        }
        l0c_.Free();
    }

    __aicore__ inline void Finish() {
        l1_.Finish();
        l0_.Finish();
        l0c_.Finish();
    }

private:
    using Event = AscendC::HardEvent;
    using Position = AscendC::TPosition;
    static constexpr bool kScaled = sizeof(A) == 1;
    // With fewer result fractals, the chip does not order one Mmad before the next.
    static constexpr uint32_t kSelfOrderingFractals = 10;

    __aicore__ inline void Multiply(uint32_t stage, uint32_t k) {
        // An m of 1 would make the chip read A as a plain vector.
        const uint32_t m = rows_ == 1 ? kFractalRows : rows_;
        const AscendC::MmadParams params(m, columns_, k, 0, false, isFirst_);
        if constexpr (kScaled) {
#if __NPU_ARCH__ == 3510
            AscendC::MmadMx(sums_.template Get<float>(), a_.L0(stage), b_.L0(stage), params);
#endif
        } else {
            AscendC::Mmad(sums_.template Get<float>(), a_.L0(stage), b_.L0(stage), params);
        }
        if ((m / kFractalRows) * (columns_ / kFractalRows) < kSelfOrderingFractals)
            AscendC::PipeBarrier<PIPE_M>();
        isFirst_ = false;
    }

    template <typename C>
    __aicore__ inline void StoreAs(const AscendC::GlobalTensor<C>& c, uint32_t pitch,
                                   QuantMode_t mode) {
        AscendC::FixpipeParamsV220 params(columns_, rows_, RoundUp(rows_, kFractalRows), pitch,
                                          false);
        params.quantPre = mode;
        AscendC::Fixpipe(c, sums_.template Get<float>(), params);
    }

    const Blocking blocking_;
    Feed<A, Position::A1, Position::A2> a_;
    Feed<B, Position::B1, Position::B2> b_;
    AscendC::TBuf<Position::CO1> sums_;
    Handover<Event::MTE2_MTE1, Event::MTE1_MTE2, 2> l1_;
    Handover<Event::MTE1_M, Event::M_MTE1, 2> l0_;
    Handover<Event::M_FIX, Event::FIX_M, 1> l0c_;
    uint32_t rows_ = 0;
    uint32_t columns_ = 0;
    bool isFirst_ = true;
};

}  // namespace collectives
