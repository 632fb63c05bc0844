// The kernel library's interface.
#pragma once

#include <cstdint>

constexpr uint32_t kRingBytes = 4096;

// Sends this rank's input to the next rank. `window` is symmetric; each buffer has kRingBytes.
extern "C" void ShiftRing(void* stream, uint8_t* input, uint8_t* window, uint8_t* output);
