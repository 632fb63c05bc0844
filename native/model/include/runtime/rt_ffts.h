// The runtime's call for the address through which a 910B's cores signal each other.
#pragma once

#include <stdint.h>

typedef int32_t rtError_t;
static const int32_t RT_ERROR_NONE = 0;

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) rtError_t rtGetC2cCtrlAddr(uint64_t* addr,
                                                                      uint32_t* len);
