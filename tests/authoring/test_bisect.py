"""The command, on programs. The tutorial's test has it on an operator."""

import shlex
import subprocess

import pytest

from command import GALLERY, PLACEHOLDERS, line_of, lines_of, run_program, shmemtest, write_program


def bisect(source, *options, ranks=1, arguments=(), **keywords):
    words = [source, "--ranks", ranks, "-I", GALLERY, *options, "--", *PLACEHOLDERS, *arguments]
    return shmemtest("bisect", *words, **keywords)


@pytest.mark.sweep
def test_a_missing_edge_among_100_statements_takes_at_most_15_builds(tmp_path):
    lines = ["const LocalTensor<float> x = Tile<float>();"]
    for step in range(17):
        lines += [
            "DataCopy(x, Global<float>(b.input), 64);",
            "Order<HardEvent::MTE2_V>();",
            f"Add(x, x, x, 64);  // step {step}.",
            "PipeBarrier<PIPE_V>();" if step == 11 else "Order<HardEvent::V_MTE3>();",
            f"DataCopy(Global<float>(b.output + {256 * step}), x, 64);",
            "Order<HardEvent::MTE3_MTE2>();",
        ]
    source = write_program(tmp_path, "\n".join(lines))
    before = source.read_bytes()
    outcome = bisect(source.name, "--patch", "cure.patch", cwd=tmp_path)
    assert outcome.code == 1
    assert lines_of(outcome.finding("missing-barrier")) == {line_of(source, "step 11.")}
    assert outcome.report["statements"] > 100
    assert outcome.report["builds"] <= 15
    assert source.read_bytes() == before

    subprocess.run(["patch", "-p1", "-i", "cure.patch"], cwd=tmp_path, check=True)
    assert run_program(source, "--ranks", 1).code == 0


def test_two_edges_are_found_in_a_header_beside_a_function_that_takes_no_barrier(tmp_path):
    (tmp_path / "src").mkdir()
    header = tmp_path / "double.h"
    header.write_text(
        "__aicore__ inline void Double(Buffers b) {\n"
        "    DataCopy(Tile<float>(), Global<float>(b.input), 64);\n"
        "    Add(Tile<float>(), Tile<float>(), Tile<float>(), 64);\n"
        "    DataCopy(Global<float>(b.output), Tile<float>(), 64);\n"
        "}\n"
        "__aicore__ inline void Shadowed() { struct AscendC {}; (void)0; }\n"
    )
    source = write_program(tmp_path / "src", "Double(b);")
    source.write_text(source.read_text().replace("\n", '\n#include "../double.h"\n', 1))
    outcome = bisect(source, cwd=tmp_path)
    places = [(at["file"], at["line"]) for at in outcome.finding("missing-barrier")["locations"]]
    assert places == [(str(header), 2), (str(header), 3)]
    assert "the compiler refuses 1 barrier" in outcome.text
    assert "+++ b/double.h" in outcome.text


@pytest.mark.sweep
def test_it_says_when_barriers_do_not_help(tmp_path):
    outcome = bisect(GALLERY / "missing_quiet.cpp", "--patch", tmp_path / "a.patch", ranks=2)
    assert (outcome.code, outcome.rules) == (1, ["missing-quiet"])
    assert "barriers do not help" in outcome.text
    assert not (tmp_path / "a.patch").exists()


@pytest.mark.sweep
def test_its_rerun_line_fails_alike_under_exec_and_under_bisect():
    first = bisect(GALLERY / "missing_quiet.cpp", "-std=c++20", "--seed", 3, ranks=2)
    _, command, *words = shlex.split(first.report["cases"][0]["rerun"])
    assert (command, first.rules) == ("exec", ["missing-quiet"])
    assert shmemtest("exec", *words).findings == first.findings
    assert (
        shmemtest("bisect", *words).report["cases"][0]["rerun"] == first.report["cases"][0]["rerun"]
    )


@pytest.mark.sweep
def test_a_case_that_passes_is_nothing_to_bisect():
    outcome = bisect(GALLERY / "wrong_edge.cpp", "--runs", 2, arguments=["fixed"])
    assert outcome.code == 2
    assert "passed 2 runs, so there is nothing to bisect" in outcome.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "give a case with --op"),
        (["smoke"], "takes one case"),
        (["--op", "all_gather", "-D", "X"], "are for a program"),
        (["wrong_edge.cpp", "--count", "4"], "--count is for an operator"),
        (["wrong_edge.cpp", "--ranks", "0"], "not between 1 and"),
        (["wrong_edge.cpp", "--patch", "harness.h"], "harness.h exists"),
    ],
)
def test_bad_usage_is_refused(words, complaint):
    outcome = shmemtest("bisect", *words, cwd=GALLERY)
    assert outcome.code == 2
    assert complaint in outcome.text
