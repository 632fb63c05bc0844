// Transposes within UB.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_ND2ND_B16 = 10,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
    TransposeParamsExt() = default;
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep,
                                   uint16_t srcRep)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRep),
          srcRepStride(srcRep) {}

    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

}  // namespace AscendC

namespace shmemtest::model {

// Sixteen blocks, as tensors or as offsets in UB.
struct BlockList {
    template <class T>
    MODEL_INLINE BlockList(const AscendC::LocalTensor<T>* tensors) {
        for (int index = 0; index < 16; ++index) blocks[index] = tensors[index].address_;
    }
    MODEL_INLINE BlockList(const uint64_t* offsets) {
        for (int index = 0; index < 16; ++index)
            blocks[index] =
                AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, offsets[index], 32)
                    .address_;
    }

    AscendC::TBuffAddr blocks[16];
};

MODEL_API void vector_transpose(Element element, const AscendC::TBuffAddr& to,
                                const AscendC::TBuffAddr& from, const AscendC::TBuffAddr* work,
                                const AscendC::TransposeParamsExt& shape);
MODEL_API void vector_transpose_blocks(Element element, const BlockList& to, const BlockList& from,
                                       const AscendC::TransDataTo5HDParams& params);

}  // namespace shmemtest::model

namespace AscendC {

template <class T>
MODEL_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    using namespace shmemtest::model;
    vector_transpose(element_of<T>(), dst.address_, src.address_, nullptr, {});
}

template <class T>
MODEL_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<uint8_t>& sharedTmpBuffer,
                            const TransposeParamsExt& params) {
    using namespace shmemtest::model;
    vector_transpose(element_of<T>(), dst.address_, src.address_, &sharedTmpBuffer.address_,
                     params);
}

template <class T>
MODEL_INLINE void TransDataTo5HD(const LocalTensor<T> (&dstList)[16],
                                 const LocalTensor<T> (&srcList)[16],
                                 const TransDataTo5HDParams& params) {
    using namespace shmemtest::model;
    vector_transpose_blocks(element_of<T>(), &dstList[0], &srcList[0], params);
}

template <class T>
MODEL_INLINE void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList,
                                 const TransDataTo5HDParams& params) {
    using namespace shmemtest::model;
    vector_transpose_blocks(element_of<T>(), dstList, srcList, params);
}

// The tensors hold the lists, which the scalar unit reads.
template <class T>
MODEL_INLINE void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                                 const TransDataTo5HDParams& params) {
    uint64_t to[16], from[16];
    for (int index = 0; index < 16; ++index) {
        to[index] = dst.GetValue(index);
        from[index] = src.GetValue(index);
    }
    TransDataTo5HD<T>(to, from, params);
}

}  // namespace AscendC
