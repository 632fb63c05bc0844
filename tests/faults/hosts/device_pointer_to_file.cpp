// The operating system is given device memory. That is no crash: the calls just fail.
// options: --schedules 1
#include <fstream>

#include "harness.h"

void Run(Rank& rank) {
    static char own[kBufferBytes];
    char* buffer = rank.buffers.fixed ? own : (char*)rank.buffers.input;
    std::fread(buffer, 1, kBufferBytes, std::fopen("/dev/zero", "r"));  // error: device-pointer
    std::ofstream("/dev/null").write(buffer, kBufferBytes);             // error: device-pointer
}
