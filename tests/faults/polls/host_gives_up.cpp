// A host may poll and count its tries, but may not fetch the data after giving up.
// options: --schedules 1
#include <unistd.h>

#include "polling.h"

VECTOR_KERNEL kernel(Buffers b) {
    LOAD(b.input, 1024);
    STORE(AtPeer(b.window + 1024), 1024);  // error: host-race
    RAISE(b.window, 1);
}

void Run(Rank& rank) {
    GM_ADDR window = rank.buffers.window;
    kernel<<<1, nullptr, rank.stream>>>(rank.buffers);
    int32_t flag = 0;
    for (int tries = 0; tries < 50 && flag == 0; ++tries) {
        CHECK(aclrtMemcpy(&flag, 4, window, 4, ACL_MEMCPY_DEVICE_TO_HOST));  // error: host-race
        usleep(100);
    }
    if (flag == 0 && rank.buffers.fixed) std::exit(1);
    char data[1024];
    CHECK(aclrtMemcpy(data, 1024, window + 1024, 1024, ACL_MEMCPY_DEVICE_TO_HOST));  // error: host-race
}
