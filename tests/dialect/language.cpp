// What real kernels write and g++ refuses. Each check prints its line if it fails.
#include <cassert>
#include <new>
#include <vector>

#include "harness.h"

#define EXPECT(condition) \
    if (!(condition)) printf("wrong at line %d\n", __LINE__), Trap()

using GlobalWords = __gm__ int32_t*;
using LocalWords = __ubuf__ int32_t*;

__forceinline__ __aicore__ int SpaceOf(GlobalWords) { return 1; }
__forceinline__ __aicore__ int SpaceOf(LocalWords) { return 2; }
__aicore__ inline int Width(__gm__ float*) { return 3; }
__aicore__ inline int Width(float*) { return 4; }

template <class T>
struct IsGlobal : std::false_type {};
template <class T>
struct IsGlobal<__gm__ T*> : std::true_type {};
template <class T>
struct IsGlobal<T*> : std::false_type {};

// clang-format off
inline [host, aicore] int Twice(int value) { return 2 * value; }
[aicore] inline int Side() { return 1; }
// clang-format on
inline int Side() { return 0; }

struct PerCore {
    template <int32_t kCore = g_coreType>
    __aicore__ int operator()() {
        return -1;
    }
    template <>
    __aicore__ int operator()<AIV>() {
        return 7;
    }
};

#ifdef __NPU_ARCH__
constexpr int kOnCores = 5;
#else
constexpr int kOnHost = 6;
#endif

template <int kMore>
__aicore__ constexpr int OnCoresPlus() {
    return kOnCores + kMore;
}

class Holder {
public:
    __aicore__ Holder(GM_ADDR at) : at_{at}, count_(kOnCores) {}
    Holder(uint8_t* at, int) : at_(at), count_(kOnHost) {}
    __aicore__ Holder();
    __aicore__ auto Count() const { return count_ + kOnCores; }
    __aicore__ bool operator<(const Holder& other) const { return count_ < other.count_ + kOnCores; }

private:
    GM_ADDR at_;
    int count_;
};
__aicore__ Holder::Holder() : at_(nullptr), count_(kOnCores) {}

auto Unqualified(const Buffers& b) {
    uint8_t* plain = b.output;
    return plain + kOnHost - 6;
}

__BLOCK_LOCAL__ __inline__ int64_t g_mine = 100;
__BLOCK_LOCAL__ static int32_t g_row[4];
__gm__ int32_t g_table[3] = {4, 5, 6};

// None of these braces is a function's body.
struct Callback {
    void (*call)(const void*){nullptr};
    int (Callback::*method)(int){nullptr};
    int (&Row())[2];
};
int g_first(1), g_second{2};

struct Trait {
    int layout;
};
template <const Trait& kTrait>
__aicore__ int LayoutOf() {
    return kTrait.layout;
}

VECTOR_KERNEL language(GM_ADDR output) {
    EXPECT(SpaceOf((GlobalWords)output) == 1 && SpaceOf(LocalWords(64)) == 2);
    float local = 0;
    EXPECT(Width((__gm__ float*)output) == 3 && Width(&local) == 4);
    EXPECT(OnCoresPlus<1>() == 6 && Twice(4) == 8 && Side() == 1 && PerCore()() == 7);
    EXPECT(Holder(output).Count() == 10 && Holder() < Holder());
    static constexpr Trait kTrait{9};
    EXPECT(likely(LayoutOf<kTrait>() == 9) && SpaceOf(g_table) == 1 && g_table[2] == 6);
    EXPECT(*new (&local) float(2) == 2);
    assert(local == 2);

    // A pointer into UB is its offset, and names the same bytes as a tensor there.
    LocalWords words = reinterpret_cast<LocalWords>(256);
    words[1] = 11;
    *(LocalWords)0 = 12;
    EXPECT(uint64_t(words + 1) == 260 && Tile<int32_t>(256).GetValue(1) == 11);
    EXPECT(Tile<int32_t>().GetValue(0) == 12);

    auto* halves = (__gm__ half*)(output + GetBlockIdx() * 64);
    auto* brains = (__gm__ bfloat16_t*)(halves + 4);
    halves[0] = static_cast<__fp16>(2049.0f);
    halves[0] += half(0.5);
    brains[0] = static_cast<bfloat16_t>(257.0000001);
    EXPECT(float(halves[0]) == 2048 && float(brains[0]) == 258);
    EXPECT(*(__gm__ uint16_t*)halves == 0x6800);

    EXPECT(g_mine == 100 && g_row[3] == 0);
    g_mine += GetBlockIdx();
    g_row[3] = 1;
    SyncAll();
    EXPECT(g_mine == 100 + GetBlockIdx());
}

// Every way in which a calling convention passes an argument.
struct Pair {
    int32_t first;
    float second;
    GM_ADDR at;
};
struct Floats {
    float values[4];
};
struct Large {
    alignas(64) int64_t values[40];
};
struct Empty {};

namespace outer::inner {
namespace {
enum class Mode { kOff, kOn };
template <class T, Mode kMode, class... More>
__global__ __vector__ void arguments(Empty, bool flag, T small, Pair pair, Floats floats, half h, Large large,
                                     More... more) {
    EXPECT(kMode == Mode::kOn && flag && small == -3 && pair.first == 1 && pair.second == 2.5f &&
           *pair.at == 0);
    EXPECT(floats.values[3] == 4 && float(h) == 0.25f && large.values[39] == 39 && (more + ...) == 6.5);
    EXPECT(uint64_t(&large) % 64 == 0);
    printf("arguments arrived\n");
}
}  // namespace
}  // namespace outer::inner

template <int kVectors>
__global__ __mix__(1, kVectors) void ratio() {
    if ASCEND_IS_AIV
        EXPECT(GetTaskRatio() == kVectors && block_idx == GetBlockIdx() / kVectors && block_num == 3);
}

void Run(Rank& rank) {
    if (Side() != 0 || Twice(1) != 2) std::exit(1);
    uint8_t* output = Unqualified(rank.buffers);
    // Twice, because block-local variables start afresh.
    for (int time = 0; time < 2; ++time) language<<<3, nullptr, rank.stream>>>(output);

    Large large{};
    large.values[39] = 39;
    outer::inner::arguments<int8_t, outer::inner::Mode::kOn><<<1, 0, rank.stream>>>(
        {}, true, -3, {1, 2.5f, output + 4096}, {{1, 2, 3, 4}}, half(0.25f), large, 1, 2.5, 3ul);
    ratio<1><<<3, nullptr, rank.stream>>>();
    ratio<2><<<3, nullptr, rank.stream>>>();
}
