"""A finding leads with the user's line, tells its sides apart, and keeps their chains."""

from pathlib import Path

import pytest

from command import GALLERY, lines_of, run_program, shmemtest
from shmemtest.analysis.chains import Chain
from shmemtest.analysis.debug_lines import Frame

DEPTH = 150
HELPER = """#include "harness.h"
__aicore__ inline void Move(GM_ADDR to, GM_ADDR from) {
    DataCopy(Tile(), Global(from), 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global(to), Tile(), 64);
    PipeBarrier<PIPE_ALL>();
}
VECTOR_KERNEL kernel(Buffers b) {
    if (GetBlockIdx() == 0) Move(b.window, b.input);%s
    if (GetBlockIdx() == 1) Move(b.output, b.window);
    if (GetBlockIdx() == 0) Move(b.window + 1024, b.input);
    if (GetBlockIdx() == 1) Move(b.output + 1024, b.window + 1024);
    Move(b.output + 2048, b.input);
}
void Run(Rank& rank) { kernel<<<2, nullptr, rank.stream>>>(rank.buffers); }
"""


def test_sides_in_one_helper_are_named_by_its_callers(tmp_path):
    source = tmp_path / "k.cpp"
    source.write_text(HELPER % "")
    outcome = run_program(source, "--ranks", 1)
    races = {frozenset(lines_of(finding)): finding for finding in outcome.findings}
    assert races.keys() == {frozenset(lines) for lines in ({9, 10}, {11, 12}, {5})}
    first = races[frozenset({9, 10})]
    assert {at["line"]: at["callees"] for at in first["locations"]} == {
        9: [f"{source}:5"],
        10: [f"{source}:3"],
    }
    assert "k.cpp:9" in first["fix"]
    assert "k.cpp:10" in first["fix"]
    assert "k.cpp:5 and k.cpp:5" not in outcome.text

    source.write_text(HELPER % "  // shmemtest: ignore[memory-race] only this call")
    rest = run_program(source, "--ranks", 1).findings
    assert sorted(map(lines_of, rest), key=min) == [{5}, {11, 12}]


def test_finding_deep_in_a_library_leads_with_the_users_line(tmp_path):
    (tmp_path / "lib").mkdir()
    template = "template <int N> __attribute__((noinline)) __aicore__ void"
    levels = [
        f"{template} F0(GM_ADDR to) {{ DataCopy(Global(to), Tile(N), 32); }}",
        *(
            f"{template} F{n}(GM_ADDR to) {{ F{n - 1}<N>(to); PipeBarrier<PIPE_ALL>(); }}"
            for n in range(1, DEPTH)
        ),
    ]
    header, source = tmp_path / "lib/deep.h", tmp_path / "k.cpp"
    header.write_text("\n".join(levels))
    source.write_text(
        '#include "harness.h"\n#include <deep.h>\nVECTOR_KERNEL kernel(Buffers b) {\n'
        f"F{DEPTH - 1}<4>(b.output);\n}}\n"
        "void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }\n"
    )
    outcome = run_program(source, "-I", header.parent, "--ranks", 1)
    (place,) = outcome.finding("misaligned")["locations"]
    assert (place["file"], place["line"]) == (str(source), 4)
    assert place["callees"] == [f"{header}:{line}" for line in range(DEPTH, 0, -1)]
    assert f"which runs {header}:1\n" in outcome.text


@pytest.mark.sweep
def test_chains_run_through_every_library_of_a_build_that_is_then_deleted(tmp_path):
    sources = {
        "kernels.cpp": """#define OWN_MAIN
#include "harness.h"
VECTOR_KERNEL kernel(GM_ADDR in) { DataCopy(Tile(4), Global(in), 32); }
void Launch(void* in) { kernel<<<1, nullptr, nullptr>>>((GM_ADDR)in); }""",
        "memory.cpp": """#include "acl/acl.h"
void Clear(void* memory) { aclrtMemset(memory, 8192, 0, 8192); }""",
        "main.cpp": """#include "acl/acl.h"
void Launch(void*), Clear(void*);
int main() {
    void* in;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&in, 4096, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(in, 4096, 0, 4096), Launch(in), aclrtSynchronizeDevice();
    Clear(in);
    aclrtFree(in), aclrtResetDevice(0), aclFinalize();
}""",
        "run.sh": f"""set -e
flags="-I$ASCEND_HOME_PATH/include -L$ASCEND_HOME_PATH/lib64 -lascendcl"
bisheng -xcce -I{GALLERY} -shared -fPIC kernels.cpp -o libkernels.so $flags
g++ -g -shared -fPIC memory.cpp -o libmemory.so $flags
g++ -g main.cpp ./libkernels.so ./libmemory.so -o main $flags
./main
sleep 2  # The launcher opens each file when it first hears of it.
rm main *.so""",
    }
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    outcome = shmemtest("wrap", "--", "sh", "run.sh", cwd=tmp_path)
    chains = {
        tuple(Path(line).name for line in (f"{at['file']}:{at['line']}", *at.get("callers", ())))
        for finding in outcome.findings
        for at in finding["locations"]
    }
    assert chains == {("kernels.cpp:3",), ("memory.cpp:2", "main.cpp:7")}, outcome.text


@pytest.mark.parametrize(
    ("files", "lead"),
    [
        ("src/helper.h src/k.cpp", "helper.h"),
        ("include/k.h src/k.cpp", "k.h"),
        ("lib/include/deep.h include/ops/ring.h src/k.cpp", "ring.h"),
        ("include/third_party/deep.h src/k.cpp", "k.cpp"),
        ("include/deep.h examples/k.cpp", "k.cpp"),
        ("src/lib/deep.h src/helper.h src/k.cpp", "helper.h"),
        ("third_party/x/impl.cpp src/k.cpp", "k.cpp"),
        ("lib/deep.h src/callback.h lib/loop.h src/k.cpp", "callback.h"),
        ("lib/deep.h kernels/whole.h", "whole.h"),
        ("external/lib/util.cpp external/app/k.cpp", "util.cpp"),
    ],
)
def test_which_frame_is_the_users(files, lead):
    chain = Chain(tuple(Frame(f"/project/{file}", 1, "") for file in files.split()))
    assert Path(chain.frames[chain.own[0]].file).name == lead
