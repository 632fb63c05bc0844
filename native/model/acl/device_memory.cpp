// ACL's memory calls. They are synchronous, but wait for no stream.
#include <cstring>

#include "acl/acl.h"
#include "acl/host_access.h"
#include "shmem/requests.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kAlignment = 512;

bool is_device_side(aclrtMemcpyKind kind, bool target, uint64_t address) {
    if (kind == ACL_MEMCPY_DEFAULT) return layout::is_global(address);
    return kind == ACL_MEMCPY_DEVICE_TO_DEVICE ||
           kind == (target ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST);
}

// Hosts run side by side, so the bytes move after the lock has been released.
bool record_copy(uint64_t to, uint64_t from, uint64_t bytes, aclrtMemcpyKind kind) {
    HostCall call("aclrtMemcpy");
    const bool writes = is_device_side(kind, true, to);
    const bool reads = is_device_side(kind, false, from);
    if ((!writes && layout::is_global(to)) || (!reads && layout::is_global(from))) {
        call.fail(rule::kBadArgument, "aclrtMemcpy is given device memory where its kind says host",
                  "correct the kind, or swap the operands");
        return false;
    }
    if ((reads && !call.check_global(from, bytes, "reads")) ||
        (writes && !call.check_global(to, bytes, "writes")))
        return false;
    Operation operation(call, kScalar);
    if (reads) operation.read(from, bytes);
    if (writes) operation.write(to, bytes);
    return true;
}

}  // namespace

bool host_fill(HostCall& call, uint64_t address, int value, uint64_t bytes) {
    if (!call.check_global(address, bytes, "writes")) return false;
    Operation(call, kScalar).write(address, bytes);
    std::memset(pointer_to(address), value, bytes);
    announce_write(address);
    return true;
}

void host_release(HostCall& call, Pool pool, const Allocation& allocation) {
    Operation(call, kScalar).write(allocation.begin, allocation.bytes, Access::kFree);
    release(pool, allocation);
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (pointer == nullptr || size == 0) return ACL_ERROR_INVALID_PARAM;
    HostCall call("aclrtMalloc");
    // The runtime rounds up to 32 bytes, and before the 950 adds 32 more.
    const uint64_t usable =
        (std::min(size, layout::kHeapSpan) + 31) / 32 * 32 + (chip().is_950() ? 0 : 32);
    *pointer = pointer_to(allocate(Pool::kPrivate, usable, kAlignment, call.site()));
    return *pointer ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError aclrtFree(void* pointer) {
    if (process.slot < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (pointer == nullptr) return ACL_ERROR_INVALID_PARAM;
    HostCall call("aclrtFree");
    const auto allocation = allocation_at(Pool::kPrivate, address_of(pointer));
    if (process.device < 0) {
        call.fail(rule::kTeardownOrder, "aclrtFree is called after aclrtResetDevice",
                  "free device memory first");
        return ACL_ERROR_RT_CONTEXT_NULL;
    }
    if (!allocation) {
        call.fail(rule::kBadArgument,
                  "aclrtFree is given an address that is not a live allocation of aclrtMalloc",
                  "free each allocation once, and symmetric memory with aclshmem_free");
        return ACL_ERROR_RT_PARAM_INVALID;
    }
    land_all_requests();
    host_release(call, Pool::kPrivate, *allocation);
    return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** pointer, size_t size) {
    if (pointer == nullptr || size == 0) return ACL_ERROR_INVALID_PARAM;
    return posix_memalign(pointer, 64, size) == 0 ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError aclrtFreeHost(void* pointer) {
    std::free(pointer);
    return pointer ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (bytes == 0) return ACL_SUCCESS;
    if (to == nullptr || from == nullptr || bytes > room) return ACL_ERROR_INVALID_PARAM;
    // A flag and the clock that it publishes must change together.
    Locked locked(bytes <= kFlagBytes);
    if (!record_copy(address_of(to), address_of(from), bytes, kind))
        return ACL_ERROR_RT_PARAM_INVALID;
    std::memmove(to, from, bytes);
    announce_write(address_of(to));
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* pointer, size_t room, int32_t value, size_t bytes) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (pointer == nullptr || bytes > room) return ACL_ERROR_INVALID_PARAM;
    if (!layout::is_global(address_of(pointer))) {
        std::memset(pointer, value, bytes);
        return ACL_SUCCESS;
    }
    HostCall call("aclrtMemset");
    return host_fill(call, address_of(pointer), value, bytes) ? ACL_SUCCESS
                                                              : ACL_ERROR_RT_PARAM_INVALID;
}
