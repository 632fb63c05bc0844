// Sorting. A record has 8 bytes: a score in the first, and an index in the last four.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t lengths[4], bool stops, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stops),
          validBit(valid),
          repeatTimes(repeats) {}

    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                   const LocalTensor<T>& third, const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

namespace shmemtest::model {

// Sorts each 32 scores or, given a work buffer, all of them.
MODEL_API void vector_sort(const char* name, Element element, const AscendC::TBuffAddr& to,
                           const AscendC::TBuffAddr& scores, const AscendC::TBuffAddr& indices,
                           const AscendC::TBuffAddr* work, uint32_t repeats);
MODEL_API void vector_merge(Element element, const AscendC::TBuffAddr& to,
                            const AscendC::TBuffAddr (&queues)[4],
                            const AscendC::MrgSort4Info& info);
// How many records the last merge took from one queue.
MODEL_API uint16_t records_merged(int queue);
MODEL_API void vector_split_records(Element element, const AscendC::TBuffAddr& scores,
                                    const AscendC::TBuffAddr& indices,
                                    const AscendC::TBuffAddr& from, uint32_t repeats);

}  // namespace shmemtest::model

namespace AscendC {

template <class T>
MODEL_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                         const LocalTensor<uint32_t>& src1, int32_t repeatTime) {
    using namespace shmemtest::model;
    vector_sort("Sort32", element_of<T>(), dst.address_, src0.address_, src1.address_, nullptr,
                repeatTime);
}

template <class T, bool isFullSort>
MODEL_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
                       const LocalTensor<uint32_t>& index, const LocalTensor<T>& tmp,
                       int32_t repeatTime) {
    using namespace shmemtest::model;
    vector_sort("Sort", element_of<T>(), dst.address_, concat.address_, index.address_,
                isFullSort ? &tmp.address_ : nullptr, repeatTime);
}

template <class T>
MODEL_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                          const MrgSort4Info& params) {
    using namespace shmemtest::model;
    vector_merge(element_of<T>(), dst.address_,
                 {src.src1.address_, src.src2.address_, src.src3.address_, src.src4.address_},
                 params);
}

template <class T, bool isExhaustedSuspension = false>
MODEL_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                          const uint16_t elementCountList[4], uint32_t sortedNum[4],
                          uint16_t validBit, int32_t repeatTime) {
    MrgSort(dst, sortList,
            MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime));
    for (int queue = 0; isExhaustedSuspension && queue < 4; ++queue)
        sortedNum[queue] = shmemtest::model::records_merged(queue);
}

MODEL_INLINE void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third,
                                   uint16_t& fourth) {
    first = shmemtest::model::records_merged(0);
    second = shmemtest::model::records_merged(1);
    third = shmemtest::model::records_merged(2);
    fourth = shmemtest::model::records_merged(3);
}

// These chips sort scores where they lie, so there is nothing to prepare.
template <class T>
MODEL_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>&,
                         int32_t) {
    concat = src;
}

template <class T>
MODEL_INLINE void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                          const LocalTensor<T>& sorted, int32_t repeatTime) {
    using namespace shmemtest::model;
    vector_split_records(element_of<T>(), dstValue.address_, dstIndex.address_, sorted.address_,
                         repeatTime);
}

template <class T>
MODEL_INLINE uint32_t GetSortOffset(uint32_t records) {
    return records * (8 / sizeof(T));
}
template <class T>
MODEL_INLINE uint32_t GetSortLen(uint32_t records) {
    return GetSortOffset<T>(records);
}

}  // namespace AscendC
