// The sizes and default strides that Ascend C names.
#pragma once

#include "model/types.h"

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint32_t ONE_BLOCK_SIZE = 32;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint32_t VECTOR_REG_WIDTH = 256;

constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10;
constexpr uint32_t TOTAL_L0B_SIZE = 64 << 10;
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201
constexpr uint32_t TOTAL_UB_SIZE = 192 << 10;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = 184 << 10;
constexpr uint32_t TOTAL_L0C_SIZE = 128 << 10;
#else
constexpr uint32_t TOTAL_UB_SIZE = 248 << 10;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = 248 << 10;
constexpr uint32_t TOTAL_L0C_SIZE = 256 << 10;
#endif

MODEL_INLINE constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
MODEL_INLINE constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
MODEL_INLINE uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE; }
MODEL_INLINE constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

}  // namespace AscendC
