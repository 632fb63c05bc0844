// ACL's memory calls. Those that are not asynchronous wait for no stream.
#include <cstring>
#include <map>
#include <mutex>

#include "acl/acl.h"
#include "acl/host_access.h"
#include "machine/device.h"
#include "shmem/requests.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kAlignment = 512;

// The blocks of aclrtMallocHost, by their start.
struct PinnedBlocks {
    std::mutex mutex;
    std::map<uint64_t, uint64_t> ends;
};

PinnedBlocks& pinned() {
    static auto& blocks = *new PinnedBlocks;
    return blocks;
}

bool is_pageable(uint64_t address) {
    if (layout::is_global(address)) return false;
    std::lock_guard guard(pinned().mutex);
    const auto after = pinned().ends.upper_bound(address);
    return after == pinned().ends.begin() || std::prev(after)->second <= address;
}

// The runtime ignores a copy's kind, and goes by the addresses.
bool record_copy(Call& call, uint64_t to, uint64_t from, uint64_t bytes) {
    const bool writes = layout::is_global(to);
    const bool reads = layout::is_global(from);
    if ((reads && !call.check_global(from, bytes, "reads")) ||
        (writes && !call.check_global(to, bytes, "writes")))
        return false;
    Operation operation(call, kScalar);
    if (reads) operation.read(from, bytes);
    if (writes) operation.write(to, bytes);
    return true;
}

// With `blocks`, returns only once the stream has done the work.
aclError on_stream(const char* name, aclrtStream handle, bool blocks,
                   std::function<void(Call&)> work) {
    HostCall call(name);
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return ACL_ERROR_RT_PARAM_INVALID;
    stream->enqueue([name, stream, work = std::move(work), site = call.site()](Clock& clock) {
        if (checking()) stream->copier.adopt(clock);
        Call later(name, stream->copier, site);
        work(later);
        if (checking()) clock.join(stream->copier.release(kScalar));
        return true;
    });
    if (blocks) synchronise(call, *stream);
    return ACL_SUCCESS;
}

aclError allocate_private(void** pointer, size_t size, uint64_t slack) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (pointer == nullptr || size == 0) return ACL_ERROR_INVALID_PARAM;
    HostCall call("aclrtMalloc");
    const uint64_t usable = (std::min(size, layout::kHeapSpan) + 31) / 32 * 32 + slack;
    *pointer = pointer_to(allocate(Pool::kPrivate, usable, kAlignment, call.site()));
    return *pointer ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

}  // namespace

bool host_fill(Call& call, uint64_t address, int value, uint64_t bytes) {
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

// The runtime rounds up to 32 bytes, and before the 950 adds 32 more.
aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy) {
    return allocate_private(pointer, size, chip().is_950() ? 0 : 32);
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy) {
    return allocate_private(pointer, size, 0);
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
    if (posix_memalign(pointer, 64, size) != 0) return ACL_ERROR_RT_MEMORY_ALLOCATION;
    std::lock_guard guard(pinned().mutex);
    pinned().ends[address_of(*pointer)] = address_of(*pointer) + size;
    return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* pointer) {
    std::lock_guard guard(pinned().mutex);
    if (pinned().ends.erase(address_of(pointer)) == 0) return ACL_ERROR_INVALID_PARAM;
    std::free(pointer);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (bytes == 0) return ACL_SUCCESS;
    if (to == nullptr || from == nullptr || bytes > room) return ACL_ERROR_INVALID_PARAM;
    // A flag and the clock that it publishes must change together.
    Locked locked(bytes <= kFlagBytes);
    if (HostCall call("aclrtMemcpy"); !record_copy(call, address_of(to), address_of(from), bytes))
        return ACL_ERROR_RT_PARAM_INVALID;
    // Hosts run side by side, so the bytes move after the call's lock has been released.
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

aclError aclrtMemcpy2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
    if (width > to_pitch || width > from_pitch) return ACL_ERROR_INVALID_PARAM;
    for (size_t row = 0; row < height; ++row) {
        if (const aclError code =
                aclrtMemcpy(pointer_to(address_of(to) + row * to_pitch), width,
                            pointer_to(address_of(from) + row * from_pitch), width, kind))
            return code;
    }
    return ACL_SUCCESS;
}

// Only pinned host memory is copied behind the host's back.
aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind,
                          aclrtStream stream) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (bytes == 0) return ACL_SUCCESS;
    if (to == nullptr || from == nullptr || bytes > room) return ACL_ERROR_INVALID_PARAM;
    const bool blocks = is_pageable(address_of(to)) || is_pageable(address_of(from));
    return on_stream("aclrtMemcpyAsync", stream, blocks, [=](Call& call) {
        if (!record_copy(call, address_of(to), address_of(from), bytes)) return;
        std::memmove(to, from, bytes);
        announce_write(address_of(to));
    });
}

aclError aclrtMemsetAsync(void* pointer, size_t room, int32_t value, size_t bytes,
                          aclrtStream stream) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (pointer == nullptr || bytes > room) return ACL_ERROR_INVALID_PARAM;
    const uint64_t address = address_of(pointer);
    return on_stream("aclrtMemsetAsync", stream, is_pageable(address), [=](Call& call) {
        if (layout::is_global(address)) {
            host_fill(call, address, value, bytes);
        } else {
            std::memset(pointer, value, bytes);
        }
    });
}
