// A host that fetches unwritten bytes along with written ones may never look at them.
#include "harness.h"

void Run(Rank& rank) {
    char seen[1024];
    GM_ADDR buffer = (GM_ADDR)aclshmem_malloc(1024);
    CHECK(aclrtMemset(buffer, 1024, 0, rank.buffers.fixed ? 1024 : 512));
    aclrtMemcpy(seen, 1024, buffer, 1024, ACL_MEMCPY_DEVICE_TO_HOST);      // warning: never-written
    aclrtMemcpy(seen, 512, buffer + 512, 512, ACL_MEMCPY_DEVICE_TO_HOST);  // error: never-written
}
