"""--coverage counts kernel lines exactly, and names the synchronisation calls that never ran."""

import re
from pathlib import Path

import pytest

from command import GALLERY, line_of, run_program, shmemtest

SOURCE = Path(__file__).with_name("covered.cpp")
MARKS = {
    number: (int(mark[1]), mark[2])
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    if (mark := re.search(r"; +// (\d+) ?(\w*)$", line))
}


def read_lcov(path):
    files = {}
    for name, body in re.findall(r"^SF:(.*)\n((?:.*\n)*?)end_of_record$", path.read_text(), re.M):
        counts = files[name] = {int(n): int(c) for n, c in re.findall(r"DA:(\d+),(\d+)", body)}
        assert body.endswith(f"LF:{len(counts)}\nLH:{sum(c > 0 for c in counts.values())}\n")
    return files


def check_counts(run, lcov):
    assert run.code == 0, run.text
    counts = read_lcov(lcov)[str(SOURCE)]
    assert {line: counts.get(line) for line in MARKS} == {n: c for n, (c, _) in MARKS.items()}
    assert max(counts) < line_of(SOURCE, "void Run")
    unreached = run.report["coverage"]["unreached_sync_calls"]
    expected = [(line, name) for line, (_, name) in MARKS.items() if name]
    assert [(call["line"], call["name"]) for call in unreached] == expected
    for line, name in expected:
        assert re.search(rf"no case reached {name} at \S*covered\.cpp:{line},", run.text)


def test_a_program(tmp_path):
    lcov = tmp_path / "lcov.info"
    check_counts(run_program(SOURCE, "--coverage", lcov), lcov)
    # The file is replaced, and a kernel that dies keeps the counts that it had reached.
    assert run_program(SOURCE, "--coverage", lcov, arguments=["fixed"]).code == 1
    assert 0 < read_lcov(lcov)[str(SOURCE)][line_of(SOURCE, "b.fixed")] <= 2


def test_a_suite_sums_its_cases(tmp_path):
    lcov = tmp_path / "lcov.info"
    words = ["--op", "all_to_all", "--ranks", "1,2", "--count", 8, "--dtype", "fp32"]
    run = shmemtest("run", *words, "--set", "symmetric=false,true", "--coverage", lcov)
    assert run.code == 0, run.text
    ((kernel, counts),) = [item for item in read_lcov(lcov).items() if "all_to_all/" in item[0]]
    entered, put = (counts[line_of(Path(kernel), text)] for text in ("team.Me()", "sender.Put"))
    assert 0 < put < entered
    assert not any(c["file"] == kernel for c in run.report["coverage"]["unreached_sync_calls"])


@pytest.mark.sweep
def test_a_wrapped_command_is_counted_if_it_compiles_the_kernels(tmp_path):
    lcov = tmp_path / "lcov.info"
    build = f"bisheng -xasc --npu-arch=dav-3510 -I {GALLERY} {SOURCE} -lshmem -o program"
    start = "for r in 0 1; do ./program 2 $r tcp://127.0.0.1:8766 & done; wait"

    def wrap(script, *options):
        return shmemtest("wrap", *options, "--", "sh", "-c", script, cwd=tmp_path)

    check_counts(wrap(f"{build} && {start}", "--coverage", lcov), lcov)
    assert wrap(f"{start}; {build}").code == 0
    assert "no kernel with counters was loaded" in wrap(start, "--coverage", lcov).text


def test_another_tools_file_is_not_replaced(tmp_path):
    (lcov := tmp_path / "lcov.info").write_text("TN:\nSF:a.c\nend_of_record\n")
    run = run_program(SOURCE, "--coverage", lcov)
    assert (run.code, "is not an earlier coverage file" in run.text) == (2, True)
    assert lcov.read_text().startswith("TN:\n")
