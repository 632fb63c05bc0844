// What the build plants in kernels (build/instrument.py). A hook for an access through a raw
// pointer returns where to make it.
#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <set>

#include "ascendc/intrinsics.h"
#include "ascendc/pipe_turn.h"
#include "ascendc/scalar.h"
#include "checker/probe.h"
#include "simulation/call.h"

namespace shmemtest::model {
namespace {

// The upper half of a core's span is its own: __BLOCK_LOCAL__ variables, and at the top its stack.
constexpr uint64_t kPrivateStart = layout::kCoreSpan / 2;
constexpr uint64_t kBlockLocalBytes = 64 * layout::kMiB;
constexpr uint64_t kBlockLocalAlignment = 512;

struct BlockLocals : CorePart {
    std::map<const void*, uint64_t> offsets;
    uint64_t used = 0;
};

// A call's arguments may be such variables.
const KeptForQueuedCalls kKeptBlockLocals([](Core& core) -> std::function<void()> {
    uint8_t* now = pointer_to(core.local_base + kPrivateStart);
    return [now, then = std::vector<uint8_t>(now, now + core.part<BlockLocals>().used)]() mutable {
        std::swap_ranges(then.begin(), then.end(), now);
    };
});

MODEL_INLINE void* access(const void* pointer, uint64_t bytes, bool store) {
    Core& core = *current_core;
    const uint64_t address = address_of(pointer);
    const bool is_private = address - (core.local_base + kPrivateStart) < kPrivateStart;
    if (is_private || bytes == 0) return pointer_to(address);
    return raw_element(core, address, bytes, store);
}

}  // namespace

#define HOOK extern "C" MODEL_API void*

HOOK shmemtest_load(const void* at, uint64_t bytes) { return access(at, bytes, false); }
HOOK shmemtest_store(void* at, uint64_t bytes) { return access(at, bytes, true); }

// A loop on a volatile local must still give way.
HOOK shmemtest_volatile_load(const void* at, uint64_t bytes) {
    current_core->count_step();
    return access(at, bytes, false);
}

HOOK shmemtest_memmove(void* to, const void* from, uint64_t bytes) {
    const void* source = access(from, bytes, false);
    std::memmove(access(to, bytes, true), source, bytes);
    return to;
}

HOOK shmemtest_memset(void* to, uint8_t value, uint64_t bytes) {
    std::memset(access(to, bytes, true), value, bytes);
    return to;
}

HOOK shmemtest_division(int is_by_zero) {
    if (!is_by_zero || depth_in_queued_function() > 0) return nullptr;
    // A copy that was shown an old value must not report what only that value leads to.
    if (Probe::current()) std::raise(SIGFPE);
    Call("a division")
        .fail(rule::kDivideByZero, "an integer is divided by 0",
              "test the divisor first, even if the result is never used");
    return nullptr;
}

// A __ubuf__ pointer is an offset, unless it was cast from a pointer of another kind.
HOOK shmemtest_ub_pointer(uint64_t offset) {
    return pointer_to(offset + (offset < layout::kCoreSpan ? current_core->local_base : 0));
}

// This core's copy of a variable, which starts each kernel as `original` is.
HOOK shmemtest_block_local(const void* original, uint64_t bytes) {
    const uint64_t base = current_core->local_base + kPrivateStart;
    auto& [offsets, used] = current_core->part<BlockLocals>();
    const auto [place, is_new] = offsets.try_emplace(original, used);
    if (is_new) {
        static auto& mapped = *new std::set<uint64_t>;
        if (mapped.insert(base).second) map_private(base, kBlockLocalBytes);
        used += (bytes / kBlockLocalAlignment + 1) * kBlockLocalAlignment;
        if (used > kBlockLocalBytes)
            give_up("a kernel has more than 64 MiB of __BLOCK_LOCAL__ variables", "use less");
        std::memcpy(pointer_to(base + place->second), original, bytes);
    }
    return pointer_to(base + place->second);
}

// The compiler's variable block_idx, or else block_num.
HOOK shmemtest_block_number(int is_count) {
    static const int64_t originals[2] = {};
    auto* own = static_cast<int64_t*>(shmemtest_block_local(&originals[is_count], sizeof(int64_t)));
    *own = is_count ? get_block_num() : get_block_idx();
    return own;
}

}  // namespace shmemtest::model
