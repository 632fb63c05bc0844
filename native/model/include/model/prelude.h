// What the real compiler provides without any #include. Included before every Ascend C source.
#pragma once

// These stand for themselves: what they mean depends on the pass and the place (build/dialect.py).
#define __global__ __global__
#define __aicore__ __aicore__
#define __host__ __host__
#define __gm__ __gm__
#define __ubuf__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __fbuf__ __fbuf__

#define __host_aicore__ __host__ __aicore__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __kernel__
#define __BLOCK_LOCAL__ __attribute__((device)) __thread

// The build reads these notes from the IR (build/kernels.py).
#define __vector__ __attribute__((annotate("task", 0)))
#define __cube__ __attribute__((annotate("task", 1)))
#define __mix__(cube, vector) __attribute__((annotate("mix", cube, vector)))
#define __schedmode__(mode) __attribute__((annotate("schedmode", mode)))

#include "model/launch.h"
#include "model/types.h"

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

namespace shmemtest::model {
// Where an array that a function declares in on-chip memory lies (build/dialect.py).
MODEL_API uint64_t place_array(uint8_t position, uint64_t bytes);
}  // namespace shmemtest::model

// The build finds this call in a kernel's body, and notes its argument.
MODEL_INLINE void KERNEL_TASK_TYPE_DEFAULT(KernelMetaType) {}

#ifdef __NPU_ARCH__
// In a namespace, so that a host may have globals of these names.
namespace shmemtest::builtin {
extern __BLOCK_LOCAL__ const int64_t block_idx asm("shmemtest_block_idx");
extern __BLOCK_LOCAL__ const int64_t block_num asm("shmemtest_block_num");
}  // namespace shmemtest::builtin
using namespace shmemtest::builtin;
#endif

MODEL_HOST_ONLY_BEGIN

// Clang makes <<<>>> a call of the first, and a kernel's host stub calls of the other two, which
// the build replaces.
extern "C" {
MODEL_INLINE int cudaConfigureCall(uint32_t blocks, shmemtest::model::LaunchOption = nullptr,
                                   void* stream = nullptr) {
    shmemtest::model::configure_launch(blocks, stream);
    return 0;
}
int cudaSetupArgument(void* value, size_t bytes, size_t offset);
int cudaLaunch(const void* stub);
}

// All that a kernel has of the C and C++ libraries, beyond what is constexpr.
#define MODEL_FOR_CORES __attribute__((device))
extern "C" {
MODEL_FOR_CORES int printf(const char* format, ...);
MODEL_FOR_CORES int abs(int value) noexcept;
MODEL_FOR_CORES double sqrt(double value) noexcept;
MODEL_FOR_CORES float sqrtf(float value) noexcept;
MODEL_FOR_CORES void __assert_fail(const char* condition, const char* file, unsigned line,
                                   const char* function) noexcept __attribute__((noreturn));
}
#define MODEL_BULK(name, Source)                                                 \
    template <class To, class From>                                              \
    MODEL_FOR_CORES MODEL_INLINE To* name(To* to, Source source, size_t bytes) { \
        __builtin_##name(to, source, bytes);                                     \
        return to;                                                               \
    }
MODEL_BULK(memcpy, const From*)
MODEL_BULK(memmove, const From*)
MODEL_BULK(memset, From)
#undef MODEL_BULK
MODEL_FOR_CORES inline void* operator new(size_t, void* place) noexcept { return place; }
MODEL_FOR_CORES inline void operator delete(void*, void*) noexcept {}
#undef MODEL_FOR_CORES

MODEL_HOST_ONLY_END
