// Calls fail. The twin gets the same errors, and makes up for them.
// options: --schedules 1
#include "harness.h"

void Run(Rank& rank) {
    const char text[64] = "more than fits";
    GM_ADDR output = rank.buffers.output;
    const int code = aclrtMemcpy(output, 32, text, 64, ACL_MEMCPY_HOST_TO_DEVICE);  // error: ignored-error
    if (code != 0 && rank.buffers.fixed) CHECK(aclrtMemcpy(output, 32, text, 32, ACL_MEMCPY_HOST_TO_DEVICE));
    void* large = aclshmem_malloc(size_t{2} << 30);  // warning: ignored-error
    if (large == nullptr && rank.buffers.fixed) aclshmem_malloc(1 << 20);
}
