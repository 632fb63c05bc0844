// Signals, and waiting for a word to take a value.
#pragma once

#include "model/types.h"

enum aclshmem_signal_op_type_t { ACLSHMEM_SIGNAL_SET, ACLSHMEM_SIGNAL_ADD };

enum aclshmem_cmp_op_type_t {
    ACLSHMEM_CMP_EQ,
    ACLSHMEM_CMP_NE,
    ACLSHMEM_CMP_GT,
    ACLSHMEM_CMP_GE,
    ACLSHMEM_CMP_LT,
    ACLSHMEM_CMP_LE
};

MODEL_API void aclshmemx_signal_op(int32_t* sig_addr, int32_t signal, int sig_op, int pe);
MODEL_API int32_t aclshmem_signal_wait_until(int32_t* sig_addr, int cmp, int32_t cmp_val);

#define MODEL_WAIT_TYPES(EACH) \
    EACH(float, float)         \
    EACH(char, char)           \
    EACH(int8, int8_t)         \
    EACH(int16, int16_t)       \
    EACH(int32, int32_t)       \
    EACH(int64, int64_t)       \
    EACH(uint8, uint8_t)       \
    EACH(uint16, uint16_t)     \
    EACH(uint32, uint32_t)     \
    EACH(uint64, uint64_t)

#define MODEL_DECLARE_WAIT(name, Type) \
    MODEL_API void aclshmem_##name##_wait_until(Type* ivar, int cmp, Type cmp_value);
MODEL_WAIT_TYPES(MODEL_DECLARE_WAIT)
#undef MODEL_DECLARE_WAIT
