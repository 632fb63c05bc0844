"""Runs many vector calls in one kernel, each on inputs of its own, and returns their results."""

from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

from command import run_program

SLOT = 2048
TYPES = {
    np.float16: "half",
    np.float32: "float",
    ml_dtypes.bfloat16: "bfloat16_t",
    ml_dtypes.float8_e4m3fn: "fp8_e4m3fn_t",
    ml_dtypes.float8_e5m2: "fp8_e5m2_t",
    **{np.dtype(f"{u}int{n}").type: f"{u}int{n}_t" for u in ("", "u") for n in (8, 16, 32, 64)},
}
RANDOM = np.random.default_rng(13)


def reals(count, dtype=np.float32, low=-4, high=4):
    return RANDOM.uniform(low, high, count).astype(dtype)


def integers(count, dtype=np.int32, low=None, high=None):
    limits = np.iinfo(dtype)
    low, high = limits.min if low is None else low, limits.max if high is None else high
    return RANDOM.integers(low, high, count, dtype=dtype, endpoint=True)


def bits(flags):
    return np.packbits(flags, bitorder="little")


@dataclass
class Case:
    """The code reads the tensors a, b and c, or g in global memory, and writes the start of z.

    z holds `old` at first, and the rest of it must not change. t is a work buffer.
    """

    code: str
    expected: np.ndarray
    a: np.ndarray = None
    b: np.ndarray = None
    c: np.ndarray = None
    old: np.ndarray = None
    tolerance: float = 0
    only: str = field(default=None, kw_only=True)

    def can_be_queued(self):
        """Not if the scalar unit itself waits for the pipes."""
        return "PIPE_ALL" not in self.code and "TPipe" not in self.code

    def slots(self):
        for array in (self.a, self.b, self.c, self.old):
            yield (b"" if array is None else array.tobytes()).ljust(SLOT, b"\x5a")

    def function(self, index):
        arrays = {"a": self.a, "b": self.b, "c": self.c, "z": self.expected}
        types = {name: TYPES[x.dtype.type] for name, x in arrays.items() if x is not None}
        tensors = "".join(
            f"auto {name} = Tile<{kind}>({'abcz'.index(name) * SLOT}); "
            f"auto p{name} = (__ubuf__ {kind}*){name}.GetPhyAddr(); "
            for name, kind in types.items()
        )
        return (
            f"__aicore__ void Case{index}(GM_ADDR input) {{ using T = {types['z']}; {tensors}"
            f"auto t = Tile({4 * SLOT}); auto g = Global<T>(input); {self.code}; }}\n"
        )

    def check(self, slot):
        expected = np.ravel(self.expected)
        got = np.frombuffer(slot, expected.dtype, expected.size)
        if self.tolerance:
            np.testing.assert_allclose(got.astype(float), expected.astype(float), self.tolerance)
        else:
            assert got.tobytes() == expected.tobytes(), f"{got}\nis not\n{expected}"
        assert slot[expected.nbytes :] == [*self.slots()][-1][expected.nbytes :]


def in_registers(code, expected, *inputs, stores=True, **options):
    """x, y and w hold the start of a, b and c, `all` is a full mask, and r is stored to z."""
    loads = "".join(
        f"Reg::RegTensor<{TYPES[array.dtype.type]}> {name}; Reg::LoadAlign({name}, p{source}); "
        for name, source, array in zip("xyw", "abc", inputs, strict=False)
    )
    body = (
        f"using namespace Reg; {loads}RegTensor<T> r; MaskReg m, n, all = CreateMask<uint8_t>(); "
        f"UnalignReg u; {code}; {'StoreAlign(pz, r, all);' * stores}"
    )
    return Case(f"__VEC_SCOPE__ {{ {body} }}", expected, *inputs, only="950", **options)


HOST = """
void Run(Rank& rank) {
    static char input[4 * kBytes], output[2 * kBytes];
    std::fread(input, 1, sizeof input, std::fopen(FOLDER "/input", "rb"));
    void *from, *to;
    CHECK(aclrtMalloc(&from, sizeof input, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMalloc(&to, sizeof output, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(from, sizeof input, input, sizeof input, ACL_MEMCPY_HOST_TO_DEVICE));
    kernel<<<1, nullptr, rank.stream>>>((GM_ADDR)from, (GM_ADDR)to);
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclrtMemcpy(output, sizeof output, to, sizeof output, ACL_MEMCPY_DEVICE_TO_HOST));
    std::FILE* file = std::fopen(FOLDER "/output", "wb");
    std::fwrite(output, 1, sizeof output, file);
    std::fclose(file);
}
"""


def run_cases(folder, cases, chip):
    """Return the run, and the bytes of each case's z: first as it is, and then behind a wait."""
    functions = "".join(case.function(index) for index, case in enumerate(cases))
    calls = "".join(
        f"Check<Case{index}>({index}, from, to, queues && {int(case.can_be_queued())});\n"
        for index, case in enumerate(cases)
    )
    (folder / "input").write_bytes(b"".join(slot for case in cases for slot in case.slots()))
    (folder / "calls.cpp").write_text(
        f"""#include "harness.h"
#include "kernel_operator_list_tensor_intf.h"
#define FOLDER "{folder}"
constexpr size_t kBytes = {len(cases) * SLOT};
{functions}
template <auto call>
__aicore__ void Check(int index, GM_ADDR from, GM_ADDR to, bool queues) {{
    InitSocState();
    DataCopy(Tile(), Global(from + index * {4 * SLOT}), {4 * SLOT});
    PipeBarrier<PIPE_ALL>();
    if (queues) WaitFlag<HardEvent::S_V>(0), WaitFlag<HardEvent::S_MTE2>(0);
    call(from + index * {4 * SLOT});
    if (queues) SetFlag<HardEvent::S_V>(0), SetFlag<HardEvent::S_MTE2>(0);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global(to + index * {SLOT}), Tile({3 * SLOT}), {SLOT});
    PipeBarrier<PIPE_ALL>();
}}
VECTOR_KERNEL kernel(GM_ADDR from, GM_ADDR to) {{
for (int queues = 0; queues < 2; ++queues, to += kBytes) {{
{calls}}}
}}
{HOST}"""
    )
    run = run_program(folder / "calls.cpp", "--ranks", 1, "--chip", chip)
    assert (folder / "output").exists(), run.text
    output = (folder / "output").read_bytes()
    return run, [output[at : at + SLOT] for at in range(0, len(output), SLOT)]
