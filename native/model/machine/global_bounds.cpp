// Whether a call may use some bytes of global memory.
#include "machine/call.h"
#include "machine/memory.h"

namespace shmemtest::model {

bool Call::check_global(uint64_t address, uint64_t bytes, const char* verb) {
    if (bytes == 0 || is_allocated(address, bytes)) return true;
    const std::string what = format("%s %s %s", describe_actor(clock().core()).c_str(), verb,
                                    describe_bytes(address, bytes).c_str());
    if (!layout::is_global(address)) {
        fail(rule::kHostPointer, what + ", which is not device memory",
             "pass an address from aclrtMalloc or the SHMEM heap");
    } else if (const auto allocation = allocation_near(address);
               allocation && address < allocation->begin) {
        fail(rule::kGlobalBounds, what + ", before that allocation begins", "correct the offset");
    } else if (allocation) {
        fail(rule::kGlobalBounds,
             what + format(", ending %lu bytes past that %lu-byte allocation",
                           address + bytes - allocation->end(), allocation->bytes),
             "correct the offset or the length");
    } else {
        fail(rule::kGlobalBounds, what + ", which is in no live allocation",
             "correct the offset, or free the memory only after synchronising the stream");
    }
    return false;
}

}  // namespace shmemtest::model
