// ACL's memory calls. Those that are not asynchronous wait for no stream.
#include <cstring>
#include <map>

#include "acl/acl.h"
#include "acl/graphs.h"
#include "acl/host_access.h"
#include "checker/probe.h"
#include "hosts/pinned.h"
#include "simulation/cores/device.h"
#include "simulation/extensions.h"
#include "simulation/faults.h"
#include "simulation/refusals.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kAlignment = 512;
// A copy that may be a poll or a flag must move just the bytes that the checker has judged.
constexpr uint64_t kLockedCopyBytes = 256 << 10;

bool is_pageable(uint64_t address) { return !layout::is_global(address) && !is_pinned(address); }

// Returns the error, if the real call would write nothing.
aclError check_write(const char* name, const void* to, size_t room, const void* from,
                     size_t bytes) {
    const auto fails = [&](aclError code, const std::string& why) {
        return refused_write(code, to, why, name);
    };
    if (process.device < 0) return fails(ACL_ERROR_RT_CONTEXT_NULL, "no device is set");
    if (to == nullptr || from == nullptr) {
        // An empty buffer often has a null pointer, and loses nothing.
        if (bytes == 0) return ACL_ERROR_INVALID_PARAM;
        if (HostCall call(name); blame_failed_allocation(call, 0)) return ACL_ERROR_INVALID_PARAM;
        return fails(ACL_ERROR_INVALID_PARAM, "a pointer is null");
    }
    if (bytes > room) {
        return fails(ACL_ERROR_INVALID_PARAM,
                     format("the count is %zu bytes, and the destination's size %zu", bytes, room));
    }
    note_success(to);
    return ACL_SUCCESS;
}

// The runtime ignores a copy's kind, and goes by the addresses.
bool record_copy(Call& call, uint64_t to, uint64_t from, uint64_t bytes) {
    const bool writes = layout::is_global(to);
    const bool reads = layout::is_global(from);
    if ((reads && !call.check_global(from, bytes, "reads")) ||
        (writes && !call.check_global(to, bytes, "writes")))
        return false;
    Operation operation(call, kScalar);
    if (reads && writes) {
        operation.copy(to, from, bytes);
    } else if (reads) {
        operation.read(from, bytes);
    } else if (writes) {
        operation.write(to, bytes);
    }
    return true;
}

// Whether the host has fetched these bytes before, and has caused nothing since.
bool fetches_again(HostCall& call, uint64_t from) {
    thread_local uint64_t last_fetched = 0;
    if (!checking()) return std::exchange(last_fetched, from) == from && settings().whole_program;
    thread_local std::map<uint64_t, uint64_t> fetched_at;
    const uint64_t last_effect = reader_of(call.clock().core()).last_effect;
    if (!fetched_at.empty() && fetched_at.begin()->second < last_effect) fetched_at.clear();
    return !fetched_at.try_emplace(from, next_order()).second;
}

// Kernels run only while hosts are blocked, which one that polls is not.
void stand_back_if_polling(HostCall& call, uint64_t from) {
    if (Probe::current()) return;
    if (!layout::is_global(from) || !fetches_again(call, from)) return end_host_polling();
    show_host_polling({Awaited::kMemory, "device memory"}, call.site());
    if (checking()) host_pause();
}

// Reading device memory is no progress: that is how a host polls.
void move_bytes(uint64_t to, uint64_t from, uint64_t bytes) {
    std::memmove(pointer_to(to), pointer_to(from), bytes);
    suffer_in_host_copy(to, from, bytes);
    if (layout::is_global(to)) note_progress();
    announce_write(to);
}

// Only pinned host memory is written or read behind the host's back. With any other, the call
// returns once the stream has done the work. A fill has no `from`.
aclError on_stream(const char* name, aclrtStream handle, uint64_t to, uint64_t from, uint64_t bytes,
                   std::function<aclError(aclrtStream)> again, std::function<void(Call&)> work) {
    HostCall call(name);
    Stream* stream = find_stream(handle);
    if (stream == nullptr) {
        return refused_write(ACL_ERROR_RT_PARAM_INVALID, user_pointer(to),
                             "the stream does not exist", name);
    }
    const bool blocks = is_pageable(to) || (from != 0 && is_pageable(from));
    if (const auto code = capture_copy(call, handle, blocks, std::move(again))) return *code;
    if (!check_pinned_bounds(call, to, bytes) || !check_pinned_bounds(call, from, bytes))
        return ACL_ERROR_RT_PARAM_INVALID;
    stand_back_if_polling(call, from);
    const PinnedUse read{from, bytes, false, stream->copier.core(), call.site()};
    const PinnedUse write{to, bytes, true, stream->copier.core(), call.site()};
    begin_pinned_use(read);
    begin_pinned_use(write);
    stream->enqueue([=, work = std::move(work)](Clock& clock) {
        if (checking()) stream->copier.adopt(clock);
        Call later(name, stream->copier, write.site);
        const PinnedAccess source(read, stream->copier), destination(write, stream->copier);
        work(later);
        if (checking()) end_showing();
        if (checking()) clock.join(stream->copier.release(kScalar));
        return true;
    });
    if (blocks) synchronise(call, *stream);
    return ACL_SUCCESS;
}

aclError allocate_private(const char* name, void** pointer, size_t size, uint64_t slack) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL, nullptr, name);
    if (pointer == nullptr) return refused(ACL_ERROR_INVALID_PARAM, nullptr, name);
    HostCall call(name);
    if (size == 0) {
        note_failed_allocation(call, 0, "the size is 0", "ask for at least a byte");
        return ACL_ERROR_INVALID_PARAM;
    }
    const uint64_t usable = (std::min(size, layout::kWideSlotSpan) + 31) / 32 * 32 + slack;
    *pointer = user_pointer(allocate(Pool::kPrivate, usable, kAlignment, call.site()));
    if (*pointer == nullptr) {
        note_failed_allocation(call, size, describe_shortage(Pool::kPrivate, size), "ask for less");
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    note_allocation();
    note_progress();
    return ACL_SUCCESS;
}

}  // namespace

bool host_fill(Call& call, uint64_t address, int value, uint64_t bytes) {
    if (!call.check_global(address, bytes, "writes")) return false;
    Operation(call, kScalar).fill(address, bytes, value);
    std::memset(pointer_to(address), value, bytes);
    note_progress();
    announce_write(address);
    return true;
}

void host_release(HostCall& call, Pool pool, const Allocation& allocation) {
    Operation(call, kScalar).write(allocation.begin, allocation.bytes, Access::kFree);
    release(pool, allocation, call.site());
}

std::string describe_earlier_free(uint64_t address) {
    const auto freed = freed_allocation_holding(address);
    return freed ? "; it was freed at " + at(freed->freed_at) : "";
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

// The runtime rounds up to 32 bytes, and before the 950 adds 32 more.
aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy) {
    return allocate_private("aclrtMalloc", pointer, size, chip().is_950() ? 0 : 32);
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy) {
    return allocate_private("aclrtMallocAlign32", pointer, size, 0);
}

aclError aclrtFree(void* pointer) {
    if (process.slot < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    // Clean-up code does this on purpose.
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
                  "aclrtFree is given an address that is not a live allocation of aclrtMalloc" +
                      describe_earlier_free(address_of(pointer)),
                  "free each allocation once, and symmetric memory with aclshmem_free");
        return ACL_ERROR_RT_PARAM_INVALID;
    }
    extension::land_all_requests();
    host_release(call, Pool::kPrivate, *allocation);
    return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** pointer, size_t size) {
    if (pointer == nullptr || size == 0) return refused(ACL_ERROR_INVALID_PARAM);
    *pointer = allocate_pinned(size);
    return *pointer ? ACL_SUCCESS : refused(ACL_ERROR_RT_MEMORY_ALLOCATION);
}

aclError aclrtFreeHost(void* pointer) {
    if (pointer == nullptr) return ACL_ERROR_INVALID_PARAM;
    return free_pinned(pointer) ? ACL_SUCCESS : refused(ACL_ERROR_INVALID_PARAM);
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind) {
    if (bytes == 0) return ACL_SUCCESS;
    if (const aclError code = check_write("aclrtMemcpy", to, room, from, bytes)) return code;
    const uint64_t target = address_of(to), source = address_of(from);
    Locked locked(bytes <= (checking() ? kLockedCopyBytes : kUnitBytes));
    {
        HostCall call("aclrtMemcpy");
        if (const aclError code = refuse_unless_relaxed(call)) return code;
        stand_back_if_polling(call, source);
        if (!check_pinned_bounds(call, target, bytes) ||
            !check_pinned_bounds(call, source, bytes) || !record_copy(call, target, source, bytes))
            return ACL_ERROR_RT_PARAM_INVALID;
    }
    const PinnedAccess read("aclrtMemcpy", source, bytes, false);
    const PinnedAccess write("aclrtMemcpy", target, bytes, true);
    // Hosts run side by side, so the bytes move after the call's lock has been released.
    move_bytes(target, source, bytes);
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* pointer, size_t room, int32_t value, size_t bytes) {
    if (const aclError code = check_write("aclrtMemset", pointer, room, pointer, bytes))
        return code;
    HostCall call("aclrtMemset");
    if (const aclError code = refuse_unless_relaxed(call)) return code;
    const uint64_t address = address_of(pointer);
    if (layout::is_global(address))
        return host_fill(call, address, value, bytes) ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID;
    if (!check_pinned_bounds(call, address, bytes)) return ACL_ERROR_RT_PARAM_INVALID;
    const PinnedAccess write(call.name, address, bytes, true);
    std::memset(pointer, value, bytes);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
    if (width > to_pitch || width > from_pitch)
        return refused_write(ACL_ERROR_INVALID_PARAM, to, "a row is wider than its pitch");
    for (size_t row = 0; row < height; ++row) {
        if (const aclError code =
                aclrtMemcpy(static_cast<char*>(to) + row * to_pitch, width,
                            static_cast<const char*>(from) + row * from_pitch, width, kind))
            return code;
    }
    return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes,
                          aclrtMemcpyKind kind, aclrtStream stream) {
    if (bytes == 0) return ACL_SUCCESS;
    if (const aclError code = check_write("aclrtMemcpyAsync", to, room, from, bytes)) return code;
    const uint64_t target = address_of(to), source = address_of(from);
    return on_stream(
        "aclrtMemcpyAsync", stream, target, source, bytes,
        [=](aclrtStream on) { return aclrtMemcpyAsync(to, room, from, bytes, kind, on); },
        [=](Call& call) {
            if (record_copy(call, target, source, bytes)) move_bytes(target, source, bytes);
        });
}

aclError aclrtMemsetAsync(void* pointer, size_t room, int32_t value, size_t bytes,
                          aclrtStream stream) {
    if (const aclError code = check_write("aclrtMemsetAsync", pointer, room, pointer, bytes))
        return code;
    const uint64_t address = address_of(pointer);
    return on_stream(
        "aclrtMemsetAsync", stream, address, 0, bytes,
        [=](aclrtStream on) { return aclrtMemsetAsync(pointer, room, value, bytes, on); },
        [=](Call& call) {
            if (layout::is_global(address)) {
                host_fill(call, address, value, bytes);
            } else {
                std::memset(pointer, value, bytes);
            }
        });
}
