// What an operator's folder exports, on both back ends.
#pragma once

#include <cstdint>

namespace shmemtest {

enum class DType : int32_t {
    kFp32,
    kFp16,
    kBf16,
    kInt8,
    kInt32,
    kInt64,
    kFp8E4M3,
    kFp8E5M2,
    kUint8,
    kInt16,
    kUint32,
    kUint64,
    kFp64
};
enum class Reduction : int32_t { kSum, kProd, kMin, kMax, kAvg };

// The case's value on one of the operator's own axes.
struct AxisValue {
    const char* name;
    const char* text;
    int64_t integer;  // For a whole number or a switch.
    double real;      // For any number.
};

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
    int32_t team;       // An aclshmem_team_t: the world, unless the case has teams.
    uint32_t delay_us;  // With skew: how long this rank may idle at any point of this call.
    uint32_t axis_count;
    const AxisValue* axes;  // On the host.
    // The input and the output are on the symmetric heap. A peer's may be used only while that peer
    // is in this call.
    bool symmetric;
    bool in_place;

    // Null if the case leaves that axis to the operator.
    const AxisValue* Find(const char* name) const {
        for (uint32_t index = 0; index < axis_count; ++index) {
            if (__builtin_strcmp(axes[index].name, name) == 0) return &axes[index];
        }
        return nullptr;
    }
    int64_t Integer(const char* name, int64_t otherwise = 0) const {
        const AxisValue* value = Find(name);
        return value != nullptr ? value->integer : otherwise;
    }
};

}  // namespace shmemtest

// Enqueues the operator on call->stream without waiting for it. Returns 0, or an error code.
extern "C" __attribute__((visibility("default"))) int shmemtest_launch(const shmemtest::Call* call);
