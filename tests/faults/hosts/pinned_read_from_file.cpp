// The operating system refills a buffer that is still being sent.
// options: --schedules 1
#include <fcntl.h>
#include <unistd.h>

#include "harness.h"

void Run(Rank& rank) {
    uint8_t* halves;
    CHECK(aclrtMallocHost((void**)&halves, 512));
    aclrtMemcpyAsync(rank.buffers.output, 256, halves, 256, ACL_MEMCPY_HOST_TO_DEVICE, rank.stream);  // error: pinned-race
    const int file = open("/dev/zero", O_RDONLY);
    CHECK(read(file, halves + (rank.buffers.fixed ? 256 : 0), 256) != 256);  // error: pinned-race
}
