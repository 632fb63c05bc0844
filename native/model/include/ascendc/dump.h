// Printing tensors from a kernel.
#pragma once

#include "ascendc/tensor.h"

namespace shmemtest::model {

// Prints what lies at `global` or, if that is null, in `local`.
MODEL_API void dump_tensor(Element element, const AscendC::TBuffAddr& local, const void* global,
                           uint32_t label, uint32_t count);

}  // namespace shmemtest::model

namespace AscendC {

// The model prints at once, and needs no buffer to print from.
MODEL_INLINE void InitDump(bool, __gm__ uint8_t*, uint32_t) {}

template <class T>
MODEL_INLINE void DumpTensor(const LocalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {
    using namespace shmemtest::model;
    dump_tensor(element_of<T>(), tensor.address_, nullptr, desc, dumpSize);
}

template <class T>
MODEL_INLINE void DumpTensor(const GlobalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {
    using namespace shmemtest::model;
    dump_tensor(element_of<T>(), {}, tensor.address_, desc, dumpSize);
}

template <class Tensor>
MODEL_INLINE void DumpAccChkPoint(const Tensor& tensor, uint32_t index, uint32_t countOff,
                                  uint32_t dumpSize) {
    DumpTensor(tensor[countOff], index, dumpSize);
}

MODEL_INLINE void PrintTimeStamp([[maybe_unused]] uint32_t descId) {
#ifdef ASCENDC_TIME_STAMP_ON
    printf("descId is %u, timeStamp is %ld.\n", descId, GetSystemCycle());
#endif
}

}  // namespace AscendC
