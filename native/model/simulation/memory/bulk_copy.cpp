#include "simulation/memory/bulk_copy.h"

#include <cstring>

#include "simulation/layout.h"

#if defined(__AVX__)
#include <immintrin.h>
#endif

namespace shmemtest::model {

#if defined(__AVX__)
namespace {

constexpr uint64_t kLine = 64;
constexpr uint64_t kPrefetchBytes = 2048;

// A kernel that copies through UB reads and writes by turns, which leaves half of the CPU's memory
// system idle. If its loads are evenly spaced, the next one is prefetched during each store.
struct TileLoads {
    void note(uint64_t from) {
        next = from - last == stride ? from + stride : 0;
        stride = from - last;
        last = from;
    }

    uint64_t last = 0;
    uint64_t stride = 0;
    uint64_t next = 0;  // 0 if there is no telling.
};
thread_local TileLoads tile_loads;

void copy_past_the_cache(uint64_t to, uint64_t from, uint64_t bytes) {
    const bool stores_a_tile = !layout::is_global(from) && tile_loads.next != 0;
    uint64_t ahead = stores_a_tile ? tile_loads.next : from + kPrefetchBytes;
    const uint64_t head = -to % kLine;
    std::memcpy(pointer_to(to), pointer_to(from), head);
    for (to += head, from += head, bytes -= head; bytes >= kLine;
         to += kLine, from += kLine, ahead += kLine, bytes -= kLine) {
        _mm_prefetch(pointer_to<char>(ahead), _MM_HINT_T1);
#if defined(__AVX512F__)
        _mm512_stream_si512(pointer_to<__m512i>(to), _mm512_loadu_si512(pointer_to(from)));
#else
        _mm256_stream_si256(pointer_to<__m256i>(to), _mm256_loadu_si256(pointer_to<__m256i>(from)));
        _mm256_stream_si256(pointer_to<__m256i>(to + 32),
                            _mm256_loadu_si256(pointer_to<__m256i>(from + 32)));
#endif
    }
    _mm_sfence();
    std::memcpy(pointer_to(to), pointer_to(from), bytes);
}

}  // namespace
#endif

void bulk_copy(uint64_t to, uint64_t from, uint64_t bytes, [[maybe_unused]] uint64_t target_span) {
#if defined(__AVX__)
    if (bytes >= 2 * kPrefetchBytes) {
        if (!layout::is_global(to)) tile_loads.note(from);
        // What goes to a heap is about to be read again, so more of it is worth keeping cached.
        const uint64_t cached_span = layout::is_heap(to) ? 2 * layout::kMiB : layout::kMiB / 2;
        const bool apart = to + bytes <= from || from + bytes <= to;
        if (target_span > cached_span && apart) return copy_past_the_cache(to, from, bytes);
    }
#endif
    std::memmove(pointer_to(to), pointer_to(from), bytes);
}

}  // namespace shmemtest::model
