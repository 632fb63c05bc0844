// The host has the C library copy out of a peer's window.
// options: --schedules 1
#include <string>

#include "harness.h"

void Run(Rank& rank) {
    const char* window = (const char*)aclshmem_ptr(rank.buffers.window, 1 - rank.me);
    char text[64];
    CHECK(aclrtMemcpy(text, 64, window, 64, ACL_MEMCPY_DEVICE_TO_HOST));
    const std::string copy(rank.buffers.fixed ? text : window, 64);  // error: device-pointer
}
