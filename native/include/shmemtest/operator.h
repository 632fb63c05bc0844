// What an operator's folder exports, on both back ends.
#pragma once

#include <cstdint>

namespace shmemtest {

enum class DType : int32_t { kFp32, kFp16, kBf16, kInt8, kInt32, kInt64, kFp8E4M3, kFp8E5M2 };
enum class Reduction : int32_t { kSum, kProd, kMin, kMax };

// One call of the operator on one rank. The buffers are device addresses.
struct Call {
    void* stream;
    uint8_t* input;
    uint8_t* output;
    uint8_t* window;  // Symmetric and 512-byte aligned; holds whatever the last call left.
    uint64_t window_bytes;
    uint64_t count;
    uint32_t element_bytes;
    uint32_t cores;
    DType dtype;
    Reduction reduction;
    const uint64_t* parameters;  // On the host: what parameters() in spec.py returned.
    uint32_t parameter_count;
};

}  // namespace shmemtest

// Enqueues the operator on call->stream without waiting for it. Returns 0, or an error code.
extern "C" __attribute__((visibility("default"))) int shmemtest_launch(const shmemtest::Call* call);
