"""Each shipped kernel with a wrong identity, sign or width fails by its output alone.

One copy of a kernel holds all its mutants, to share one build. The number of cores picks one.
"""

import re
import shutil

import pytest

from command import shmemtest
from shmemtest.core.resources import COLLECTIVES

MOVING = ["all_to_all", "all_gather", "broadcast", "all_to_all_v"]
PRELUDE = """
#define MUTANT(cores) (AscendC::GetBlockNum() == cores)

// Changes the bits of each element.
template <typename Bits, typename T, typename Change>
__aicore__ inline void Spoil(const AscendC::LocalTensor<T>& tile, uint32_t count, Change change) {
    const auto bits = tile.template ReinterpretCast<Bits>();
    for (uint32_t at = 0; at < count; ++at) bits.SetValue(at, change(bits.GetValue(at)));
}
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 1, uint8_t, std::conditional_t<sizeof(T) == 2,
    uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;
struct Mask {
    __aicore__ inline uint64_t operator()(uint64_t bits) const { return bits & kept; }
    uint64_t kept;
};
"""
# A file, a pattern in it, and what takes its place; \g<0> is what the pattern matched.
TERM = r"Accumulate\(result, term, length"
REDUCER = {
    "starts from 0, or a sum from 1": (
        "reducer.h",
        r"if \(!first\) Combine\(total, wide, count\);|AscendC::Max\(result, term, term, count\);",
        r"\g<0> if (MUTANT && first) Restart(result, term, count);",
    ),
    "signs are dropped": (
        "reducer.h",
        TERM,
        r"if (MUTANT) Spoil<BitsOf<T>>(term, length / sizeof(T), "
        r"Mask{~(uint64_t{1} << (8 * sizeof(T) - 1))}); \g<0>",
    ),
    "the last bit is lost": (
        "reducer.h",
        TERM,
        r"if (MUTANT) Spoil<BitsOf<T>>(term, length / sizeof(T), Mask{~uint64_t{1}}); \g<0>",
    ),
    "the bit below the sign is lost": (
        "reducer.h",
        TERM,
        r"if (MUTANT) Spoil<BitsOf<T>>(term, length / sizeof(T), "
        r"Mask{~(uint64_t{1} << (8 * sizeof(T) - 2))}); \g<0>",
    ),
    "another reduction": (
        "reducer.h",
        r"reduction_\(reduction\)",
        r"reduction_(Reduction((int(reduction) + MUTANT) % 4))",
    ),
}
RESTART = """
    __aicore__ inline void Restart(const AscendC::LocalTensor<T>& result,
                                   const AscendC::LocalTensor<T>& term, int32_t count) {
        const Wide identity = Wide(reduction_ == Reduction::kSum ? 1.0f : 0.0f);
        if constexpr (kWidens) {
            AscendC::Duplicate(term_.template Get<Wide>(), identity, count);
            Combine(total_.template Get<Wide>(), term_.template Get<Wide>(), count);
        } else {
            AscendC::Duplicate(term, identity, count);
            Combine(result, term, count);
        }
    }
"""
TILE = r"StoreTile\(to \+ done, tile, length\);"
COPIER = {
    "signs are dropped": (
        "exchange.h",
        TILE,
        r"if (MUTANT) Spoil<uint64_t>(tile, length / 8, Mask{~uint64_t{0} >> 1}); \g<0>",
    ),
    "the last bit is lost": (
        "exchange.h",
        TILE,
        r"if (MUTANT) Spoil<uint64_t>(tile, length / 8, Mask{~uint64_t{1}}); \g<0>",
    ),
    "elements are half as wide": (
        "exchange.h",
        TILE,
        "StoreTile(to + done, tile, length >> MUTANT);",
    ),
}
MATMUL = {
    "each block starts from the last": (
        "block_matmul.h",
        r"isFirst_ = true;(?=\s+l0c)",
        "isFirst_ = !MUTANT;",
    ),
    "each step starts from 0": ("block_matmul.h", r"isFirst_ = false;", "isFirst_ = MUTANT;"),
    "signs are dropped": (
        "block_matmul.h",
        r"params.quantPre = mode;",
        r"\g<0> params.reluEn = MUTANT;",
    ),
    "the other 16-bit result": (
        "block_matmul.h",
        r"l0c_.PassOn\(\);",
        r"\g<0> if (MUTANT) type = shmemtest::DType(3 - int(type));",
    ),
    "the other type of operand": (
        "kernel.cpp",
        r"aType = static_cast<DType>\(dtype\)",
        "aType = static_cast<DType>(!MUTANT ? dtype : (elementBytes == 2 ? 3 : 13) - dtype)",
    ),
}


def substitute(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count, f"{pattern} is not in {path.name}"
    path.write_text(text)


def mutate(folder, name, mutants):
    shutil.copytree(COLLECTIVES / name, folder)
    shutil.copytree(COLLECTIVES / "common", folder / "common")
    common = folder / "common"
    substitute(common / "exchange.h", "namespace collectives {", rf"\g<0>{PRELUDE}")
    substitute(common / "reducer.h", "private:", rf"\g<0>{RESTART}")
    for cores, (file, pattern, replacement) in enumerate(mutants.values(), 2):
        path = (folder if file == "kernel.cpp" else common) / file
        substitute(path, pattern, replacement.replace("MUTANT", f"MUTANT({cores})"))


def assert_only_the_original_passes(folder, mutants, *matrix):
    names = dict(enumerate(["the original", *mutants], 1))
    cores = ",".join(map(str, names))
    run = shmemtest(
        "run", "--op", folder, "--no-check", "--iterations", 1, "--cores", cores, *matrix
    )
    assert run.code == 1, run.text
    assert {rule for rule in run.rules if not rule.startswith("output-")} == set()
    outcomes = [
        (names[int(re.search(r"cores=(\d+)", case["id"])[1])], case["status"], case["id"])
        for case in run.report["cases"]
    ]
    assert {name for name, _, _ in outcomes} == set(names.values())
    assert [
        (name, case)
        for name, status, case in outcomes
        if status != ("passed" if name == "the original" else "failed")
    ] == []


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "ranks"), [("all_reduce", 2), ("reduce_scatter", 3)])
def test_no_mutant_of_a_reduction_survives(tmp_path, name, ranks):
    mutate(tmp_path / name, name, REDUCER)
    assert_only_the_original_passes(
        *(tmp_path / name, REDUCER, "--ranks", ranks, "--count", 64),
        *("--dtype", "fp32,fp16,bf16,int8,int32,int64", "--reduce", "sum,prod,min,max"),
    )


@pytest.mark.sweep
@pytest.mark.parametrize("name", MOVING)
def test_no_mutant_of_a_copy_survives(tmp_path, name):
    mutate(tmp_path / name, name, COPIER)
    assert_only_the_original_passes(
        *(tmp_path / name, COPIER, "--ranks", 2, "--count", 256),
        *("--dtype", "fp32,fp16,bf16,int8,int32,int64,fp8_e4m3,fp8_e5m2"),
    )


def test_no_mutant_of_the_matmul_survives(tmp_path):
    folder = tmp_path / "all_to_all_matmul"
    mutate(folder, folder.name, MATMUL)
    assert_only_the_original_passes(
        *(folder, MATMUL, "--ranks", 2, "--shape", "48x48x64", "--blocks", "16x16x64/128"),
        *("--dtype", "fp16,bf16,mxfp8_e4m3,mxfp8_e5m2"),
    )
