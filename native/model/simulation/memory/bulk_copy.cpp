#include "simulation/memory/bulk_copy.h"

#include <cstring>

#include "simulation/layout.h"

#if defined(__AVX__)
#include <immintrin.h>
#endif

namespace shmemtest::model {

void bulk_copy(uint64_t to, uint64_t from, uint64_t bytes, [[maybe_unused]] uint64_t target_span) {
#if defined(__AVX__)
    constexpr uint64_t kLine = 64;
    constexpr uint64_t kPrefetchBytes = 2048;
    // What goes to a heap is about to be read again, so more of it is worth keeping in the cache.
    const uint64_t cached_span = layout::is_heap(to) ? 2 * layout::kMiB : layout::kMiB / 2;
    const bool apart = to + bytes <= from || from + bytes <= to;
    if (target_span > cached_span && bytes >= 2 * kPrefetchBytes && apart) {
        const uint64_t head = -to % kLine;
        std::memcpy(pointer_to(to), pointer_to(from), head);
        for (to += head, from += head, bytes -= head; bytes >= kLine;
             to += kLine, from += kLine, bytes -= kLine) {
            _mm_prefetch(pointer_to<char>(from + kPrefetchBytes), _MM_HINT_T1);
#if defined(__AVX512F__)
            _mm512_stream_si512(pointer_to<__m512i>(to), _mm512_loadu_si512(pointer_to(from)));
#else
            _mm256_stream_si256(pointer_to<__m256i>(to),
                                _mm256_loadu_si256(pointer_to<__m256i>(from)));
            _mm256_stream_si256(pointer_to<__m256i>(to + 32),
                                _mm256_loadu_si256(pointer_to<__m256i>(from + 32)));
#endif
        }
        _mm_sfence();
    }
#endif
    std::memmove(pointer_to(to), pointer_to(from), bytes);
}

}  // namespace shmemtest::model
