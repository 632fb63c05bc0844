// What libraries of templates name in paths that most programs never take. A call ends the run.
#pragma once

#include "ascendc/tensor.h"

// Takes any arguments, after template arguments that are a type and values.
#define MODEL_ABSENT(Result, name)                             \
    template <class T = void, auto... kOptions, class... Rest> \
    MODEL_INLINE Result name(Rest&&...) {                      \
        shmemtest::model::lacks(#name);                        \
    }

namespace AscendC {

struct TransDataTo5HDParams {
    TransDataTo5HDParams() = default;
    TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep,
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

MODEL_ABSENT(void, TransDataTo5HD)

}  // namespace AscendC
