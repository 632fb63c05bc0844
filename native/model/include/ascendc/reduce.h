// Reductions of what a mask picks: of each pair, block or repeat, of all repeats, and of rows.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {

enum class ReduceOrder : uint8_t {
    ORDER_VALUE_INDEX,
    ORDER_INDEX_VALUE,
    ORDER_ONLY_VALUE,
    ORDER_ONLY_INDEX,
};

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

}  // namespace AscendC

namespace shmemtest::model {

enum class Span : uint8_t { kPair, kBlock, kRepeat };

struct Reduction {
    const char* name;
    AscendC::ReduceType type;
    Element element;
    Strided source;
    Mask mask;
    int32_t repeats;
};

// The target's stride counts what one repeat gives.
MODEL_API void reduce_each(const Reduction& reduction, Span span, const AscendC::TBuffAddr& to,
                           uint32_t stride, AscendC::ReduceOrder order);
MODEL_API void reduce_all(const Reduction& reduction, const AscendC::TBuffAddr& to,
                          const AscendC::TBuffAddr& work, bool with_index);
MODEL_API void reduce(const Step& step, const AscendC::TBuffAddr& to,
                      const AscendC::TBuffAddr& from, const AscendC::TBuffAddr& work,
                      uint32_t count, bool with_index);
// What the last reduction left in its register.
MODEL_API void reduced_value(Element element, bool is_sum, void* value, void* index);
// Without a work buffer, these two take the UB that the TPipe has not handed out.
MODEL_API void reduce_rows(Element element, const AscendC::TBuffAddr& to,
                           const AscendC::TBuffAddr& from, const AscendC::TBuffAddr* work,
                           const AscendC::SumParams& params);
MODEL_API void vector_running_sums(Element element, const AscendC::TBuffAddr& to,
                                   const AscendC::TBuffAddr* last_row,
                                   const AscendC::TBuffAddr& from, const AscendC::TBuffAddr* work,
                                   const AscendC::CumSumInfo& shape, bool along_rows);

}  // namespace shmemtest::model

namespace AscendC {

// `first` and `second` are the mask and the repeats, whose order differs from call to call.
#define MODEL_REDUCE_EACH(Name, span, type, first, second, ...)                                 \
    template <__VA_ARGS__, bool isSetMask = true>                                               \
    MODEL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, first, second, \
                           uint16_t dstRepStride, uint16_t srcBlkStride, uint16_t srcRepStride, \
                           ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                \
        using namespace shmemtest::model;                                                       \
        reduce_each({#Name,                                                                     \
                     type,                                                                      \
                     element_of<T>(),                                                           \
                     {&src.address_, srcBlkStride, srcRepStride},                               \
                     mask.used_if(isSetMask),                                                   \
                     repeatTime},                                                               \
                    Span::span, dst.address_, dstRepStride, order);                             \
    }
#define MODEL_MASK shmemtest::model::Mask mask
#define MODEL_REPEATS int32_t repeatTime
#define MODEL_REDUCTIONS(Name, TYPE)                                                              \
    MODEL_REDUCE_EACH(BlockReduce##Name, kBlock, ReduceType::TYPE, MODEL_REPEATS, MODEL_MASK,     \
                      class T)                                                                    \
    MODEL_REDUCE_EACH(WholeReduce##Name, kRepeat, ReduceType::TYPE, MODEL_MASK, MODEL_REPEATS,    \
                      class T)                                                                    \
    template <class T>                                                                            \
    MODEL_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,          \
                                   const LocalTensor<T>& sharedTmpBuffer, MODEL_MASK,             \
                                   MODEL_REPEATS, uint16_t srcRepStride, bool calIndex = false) { \
        using namespace shmemtest::model;                                                         \
        reduce_all({"Reduce" #Name,                                                               \
                    ReduceType::TYPE,                                                             \
                    element_of<T>(),                                                              \
                    {&src.address_, 1, srcRepStride},                                             \
                    mask,                                                                         \
                    repeatTime},                                                                  \
                   dst.address_, sharedTmpBuffer.address_, calIndex);                             \
    }
MODEL_REDUCTIONS(Sum, SUM)
MODEL_REDUCTIONS(Max, MAX)
MODEL_REDUCTIONS(Min, MIN)
MODEL_REDUCE_EACH(PairReduceSum, kPair, ReduceType::SUM, MODEL_REPEATS, MODEL_MASK, class T)
#define MODEL_NEWER(Name, span)                                                                 \
    MODEL_REDUCE_EACH(Name, span, reduceType, MODEL_MASK, MODEL_REPEATS, ReduceType reduceType, \
                      class T, class U = T)
MODEL_NEWER(ReducePairElem, kPair)
MODEL_NEWER(ReduceDataBlock, kBlock)
MODEL_NEWER(ReduceRepeat, kRepeat)
#undef MODEL_NEWER
#undef MODEL_REDUCTIONS
#undef MODEL_REPEATS
#undef MODEL_MASK
#undef MODEL_REDUCE_EACH

#define MODEL_BY_COUNT(Name, formula)                                                              \
    template <class T, bool isSetMask = true>                                                      \
    MODEL_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,           \
                                   const LocalTensor<T>& sharedTmpBuffer, int32_t count,           \
                                   bool calIndex = false) {                                        \
        using namespace shmemtest::model;                                                          \
        reduce({"Reduce" #Name, Formula::k##formula, element_of<T>()}, dst.address_, src.address_, \
               sharedTmpBuffer.address_, count, calIndex);                                         \
    }
MODEL_BY_COUNT(Sum, Add)
MODEL_BY_COUNT(Max, Max)
MODEL_BY_COUNT(Min, Min)
#undef MODEL_BY_COUNT

#define MODEL_RESULT_REGISTERS(OfSum, OfExtreme)                                                 \
    template <class T>                                                                           \
    MODEL_INLINE T OfSum() {                                                                     \
        T sum;                                                                                   \
        shmemtest::model::reduced_value(shmemtest::model::element_of<T>(), true, &sum, nullptr); \
        return sum;                                                                              \
    }                                                                                            \
    template <class T, class... Index>                                                           \
    MODEL_INLINE void OfExtreme(T& value, Index&... index) {                                     \
        void* const place[] = {&index..., nullptr};                                              \
        shmemtest::model::reduced_value(shmemtest::model::element_of<T>(), false, &value,        \
                                        place[0]);                                               \
    }
MODEL_RESULT_REGISTERS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
MODEL_RESULT_REGISTERS(GetAccVal, GetReduceMaxMinCount)
#undef MODEL_RESULT_REGISTERS

template <class T, bool isSetMask = true>
MODEL_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                  int32_t repeatTime, int32_t mask, int32_t, int32_t srcBlkStride,
                                  int32_t dstRepStride, int32_t srcRepStride) {
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                                 srcRepStride);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
MODEL_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<uint8_t>& sharedTmpBuffer, const SumParams& params) {
    using namespace shmemtest::model;
    reduce_rows(element_of<T>(), dst.address_, src.address_, &sharedTmpBuffer.address_, params);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
MODEL_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const SumParams& params) {
    using namespace shmemtest::model;
    reduce_rows(element_of<T>(), dst.address_, src.address_, nullptr, params);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
MODEL_INLINE void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow,
                         const LocalTensor<T>& src, const CumSumInfo& info) {
    using namespace shmemtest::model;
    vector_running_sums(element_of<T>(), dst.address_,
                        config.outputLastRow ? &lastRow.address_ : nullptr, src.address_, nullptr,
                        info, config.isLastAxis);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
MODEL_INLINE void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow,
                         const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
                         const CumSumInfo& info) {
    using namespace shmemtest::model;
    vector_running_sums(element_of<T>(), dst.address_,
                        config.outputLastRow ? &lastRow.address_ : nullptr, src.address_,
                        &sharedTmpBuffer.address_, info, config.isLastAxis);
}

}  // namespace AscendC
