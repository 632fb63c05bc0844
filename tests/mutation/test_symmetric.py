"""Broken copies of the kernels for symmetric buffers: each is caught, and its cause is named.

One copy holds all the mutants, to share one build. The number of cores picks one.
"""

import pytest

from command import line_of, lines_of, shmemtest


def mutant(cores):
    return f"(AscendC::GetBlockNum() == {cores})"


NO_ENTRY, NO_EXIT, NO_QUIET, WRONG_OFFSET, INTO_INPUT, NO_TAIL, PAST_THE_END = range(2, 9)
TARGET = (
    f"({mutant(INTO_INPUT)} ? input : output) + 4 * {mutant(PAST_THE_END)} * me"
    f" + ({mutant(WRONG_OFFSET)} && me == 2 ? 1 : me) * blockBytes"
)
PUT = f"sender.Put({TARGET}, "
LENGTH = f"blockBytes - 32 * {mutant(NO_TAIL)}"
ALL_TO_ALL = {
    "team.Barrier();  // A peer": f"if (!{mutant(NO_ENTRY)}) team.Barrier();  // A peer",
    "team.Barrier();  // Every": f"if (!{mutant(NO_EXIT)}) team.Barrier();  // Every",
    "sender.Put(output + me * blockBytes, ": PUT,
    "blockBytes, peer);\n": f"{LENGTH}, peer);\nif (!{mutant(NO_QUIET)})",
}


def by_cores(outcome):
    """The findings of each case, whose number of cores counts from 1."""
    cases = (case["id"] for case in outcome.report["cases"])
    return {n: [f for f in outcome.findings if f["case"] == id] for n, id in enumerate(cases, 1)}


@pytest.mark.sweep_after_first
@pytest.mark.parametrize("engine", ["udma", "mte"])
def test_each_mutant_of_all_to_all_is_blamed_on_its_put(copy_operator, engine):
    folder = copy_operator("all_to_all", ALL_TO_ALL)
    case = ("--symmetric", "--ranks", 3, "--engine", engine, "--cores", "1,2,3,4,5,6,7")
    found = by_cores(shmemtest("run", "--op", folder, *case))
    assert found.pop(1) == []
    quiet = "aclshmemx_udma_quiet" if engine == "udma" else "PipeBarrier"
    expected = {
        NO_ENTRY: ("peer-outside-call", "'s output+0x", "at the start of the kernel"),
        NO_EXIT: ("peer-outside-call", "'s output+0x", "and at its end"),
        NO_QUIET: ("missing-quiet" if engine == "udma" else "host-race", "'s output+0x", quiet),
        WRONG_OFFSET: (
            "put-destination",
            "at output+0x1000; it belongs at output+0x2000",
            "offset",
        ),
        INTO_INPUT: ("put-destination", "landed at input+0x", "offset"),
        NO_TAIL: ("put-missing", "has 4096 bytes, but only 4064 are put", "tail"),
    }
    for cores, (rule, says, advises) in expected.items():
        first, *others = found[cores]
        assert (first["rule"], lines_of(first)) == (rule, {line_of(folder / "kernel.cpp", PUT)})
        assert says in first["message"]
        assert advises in first["fix"]
        assert [f["rule"] for f in others if f["kind"] == "race"] == []


@pytest.mark.sweep
def test_a_put_past_the_end_of_a_peers_output_breaks_its_bounds_and_its_guard(copy_operator):
    folder = copy_operator(
        "all_to_all", ALL_TO_ALL, {"OPERATOR =": 'LAYOUT_CHECK = "off"\nOPERATOR ='}
    )
    case = ("run", "--op", folder, "--symmetric", "--ranks", 2, "--cores", PAST_THE_END)
    found = shmemtest(*case).finding("global-bounds")
    assert "rank 0's output+0x1004, ending 4 bytes past" in found["message"]
    unchecked = shmemtest(*case, "--no-check").finding("output-guard")
    assert "4 bytes were written past the end of rank 0's output" in unchecked["message"]


@pytest.mark.sweep
@pytest.mark.parametrize("iterations", [1, 3])
def test_a_reduction_that_reads_a_peers_input_outside_the_call_is_caught(copy_operator, iterations):
    leave = (
        "being read.\n        AscendC::PipeBarrier<PIPE_ALL>();\n        team.Barrier();\n    }\n}"
    )
    folder = copy_operator(
        "reduce_scatter",
        {
            "team.Barrier();  // A peer": f"if (!{mutant(NO_ENTRY)}) team.Barrier();  // A peer",
            leave: leave.replace("team.", f"if (!{mutant(NO_EXIT)}) team."),
        },
    )
    case = ("--symmetric", "--ranks", 2, "--cores", "1,2,3", "--iterations", iterations)
    found = by_cores(shmemtest("run", "--op", folder, *case))
    assert found[1] == []
    for first, *_ in (found[NO_ENTRY], found[NO_EXIT]):
        assert first["rule"] == "peer-outside-call"
        assert "'s input+0x" in first["message"]
        assert lines_of(first) == {line_of(folder / "kernel.cpp", "reducer.ReduceSymmetric")}
