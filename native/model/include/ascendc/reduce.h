// Vector operations whose result has another shape than their source.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
}  // namespace AscendC

namespace shmemtest::model {

// The last source of a comparison or a selection.
struct TensorOrScalar {
    const AscendC::TBuffAddr* tensor;
    const void* scalar;
};

MODEL_API void reduce(const Step& step, const AscendC::TBuffAddr& to,
                      const AscendC::TBuffAddr& from, const AscendC::TBuffAddr& work,
                      uint32_t count, bool with_index);
MODEL_API void compare(Element element, const AscendC::TBuffAddr& bits,
                       const AscendC::TBuffAddr& left, TensorOrScalar right, AscendC::CMPMODE mode,
                       uint32_t count);
MODEL_API void select(Element element, const AscendC::TBuffAddr& to, const AscendC::TBuffAddr& bits,
                      const AscendC::TBuffAddr& left, TensorOrScalar right, AscendC::SELMODE mode,
                      uint32_t count);
MODEL_API void count_up(Element element, const AscendC::TBuffAddr& to, const void* first,
                        uint32_t count);

}  // namespace shmemtest::model

namespace AscendC {

template <class T>
MODEL_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<T>& sharedTmpBuffer, int32_t count) {
    using namespace shmemtest::model;
    reduce({"ReduceSum", Formula::kAdd, element_of<T>()}, dst.address_, src.address_,
           sharedTmpBuffer.address_, count, false);
}

#define MODEL_EXTREME(Name)                                                                     \
    template <class T>                                                                          \
    MODEL_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,        \
                                   const LocalTensor<T>& sharedTmpBuffer, int32_t count,        \
                                   bool calIndex = false) {                                     \
        using namespace shmemtest::model;                                                       \
        reduce({"Reduce" #Name, Formula::k##Name, element_of<T>()}, dst.address_, src.address_, \
               sharedTmpBuffer.address_, count, calIndex);                                      \
    }
MODEL_EXTREME(Max)
MODEL_EXTREME(Min)
#undef MODEL_EXTREME

template <class T, class U>
MODEL_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, CMPMODE cmpMode, uint32_t count) {
    using namespace shmemtest::model;
    compare(element_of<T>(), dst.address_, src0.address_, {&src1.address_, nullptr}, cmpMode,
            count);
}

template <class T, class U>
MODEL_INLINE void Compares(const LocalTensor<U>& dst, const LocalTensor<T>& src0, T src1Scalar,
                           CMPMODE cmpMode, uint32_t count) {
    using namespace shmemtest::model;
    compare(element_of<T>(), dst.address_, src0.address_, {nullptr, &src1Scalar}, cmpMode, count);
}

template <class T, class U>
MODEL_INLINE void CompareScalar(const LocalTensor<U>& dst, const LocalTensor<T>& src0, T src1Scalar,
                                CMPMODE cmpMode, uint32_t count) {
    Compares(dst, src0, src1Scalar, cmpMode, count);
}

template <class T, class U>
MODEL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
                         const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE selMode,
                         uint32_t count) {
    shmemtest::model::select(shmemtest::model::element_of<T>(), dst.address_, selMask.address_,
                             src0.address_, {&src1.address_, nullptr}, selMode, count);
}

template <class T, class U>
MODEL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
                         const LocalTensor<T>& src0, T src1, SELMODE selMode, uint32_t count) {
    shmemtest::model::select(shmemtest::model::element_of<T>(), dst.address_, selMask.address_,
                             src0.address_, {nullptr, &src1}, selMode, count);
}

template <class T>
MODEL_INLINE void CreateVecIndex(const LocalTensor<T>& dst, const T& firstValue, uint32_t count) {
    shmemtest::model::count_up(shmemtest::model::element_of<T>(), dst.address_, &firstValue, count);
}

}  // namespace AscendC
