"""broadcast and all_to_all_v, whose ranks do not all do the same."""

import pytest

from command import line_of, lines_of, shmemtest
from shmemtest import api
from shmemtest.core.cases import Case
from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import load_operator

BOTH = ["broadcast", "all_to_all_v"]


@pytest.mark.sweep
@pytest.mark.parametrize(("chip", "engine"), [("950", "udma"), ("950", "mte"), ("910b", None)])
def test_both_pass_for_every_root_and_in_rounds(chip, engine):
    settings = api.Settings(chip=chip, engine=engine, auto_sync=False)
    counts = [0, 1, 258, 3003]
    result = api.run(
        op=BOTH, ranks=4, dtype="fp16", count=counts, window="4K", cores=3, settings=settings
    )
    assert result.count("passed") == 8, api.explain(result)
    assert (result.findings, result.notes) == ([], [])


def test_all_to_all_v_has_uneven_blocks_and_idle_ranks():
    case = Case(str(COLLECTIVES / "all_to_all_v"), ranks=4, dtype="fp16", count=5)
    operator = load_operator(case.folder)
    assert [block.count for block in operator.output_blocks(case, 1)] == [15, 10, 5, 0]
    assert operator.output_bytes(case, 2) == operator.input_bytes(case, 3) == 0


@pytest.mark.sweep
def test_both_agree_with_mpi_and_have_the_bus_factors_of_nccl_tests():
    words = ["--ranks", 4, "--count", 10001, "-n", 1, "-w", 0, "--vs-mpi"]
    outcome = shmemtest("bench", "--op", ",".join(BOTH), *words)
    assert outcome.statuses == ["passed", "passed"], outcome.text
    for case, factor in zip(outcome.report["cases"], (1, 3 / 4), strict=True):
        figures = case["figures"]
        assert "mpi_time_us" in figures
        assert figures["busbw_gb_s"] == pytest.approx(factor * figures["algbw_gb_s"], abs=2e-4)


@pytest.mark.sweep
def test_mixing_up_the_two_tables_of_offsets_is_traced_to_the_put(copy_operator):
    folder = copy_operator("all_to_all_v", {"sent.start[peer] +": "received.start[peer] +"})
    outcome = shmemtest("run", "--op", folder, "--ranks", 3)
    put = line_of(folder / "kernel.cpp", "sender.Put")
    assert lines_of(outcome.finding("put-source")) == {put}
