"""The shipped operators are right."""

import pytest

from command import shmemtest

FOUR = "all_to_all,all_gather,all_reduce,reduce_scatter"


def assert_all_passed(outcome):
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    assert "passed" in outcome.statuses


@pytest.mark.sweep
def test_correctness_suite_passes_on_every_rank_count_without_auto_sync():
    outcome = shmemtest("run", "correctness", "--no-auto-sync")
    assert_all_passed(outcome)
    assert outcome.statuses.count("passed") >= 500
    assert {case["ranks"] for case in outcome.report["cases"]} == {1, 2, 3, 4, 8}
    assert outcome.report["backend"] == "cpu"
    assert "no NPU was used" in outcome.text


@pytest.mark.sweep
def test_correctness_suite_on_a_910b_skips_what_the_chip_lacks():
    outcome = shmemtest("run", "correctness", "--ranks", 3, "--chip", "910b", "--no-auto-sync")
    assert_all_passed(outcome)
    reasons = {case["reason"] for case in outcome.report["cases"] if case["status"] == "skipped"}
    assert {"the 910b has no fp8_e4m3", "the 910b has no int64 arithmetic"} <= reasons


@pytest.mark.sweep
def test_unchecked_data_path_gives_the_same_results():
    assert_all_passed(shmemtest("run", "correctness", "--ranks", 3, "--no-check"))


@pytest.mark.sweep
@pytest.mark.parametrize("engine", ["udma", "mte"])
def test_twenty_schedules_give_no_finding(engine):
    assert_all_passed(
        shmemtest("run", "smoke", "--ranks", 3, "--schedules", 20, "--engine", engine)
    )


@pytest.mark.sweep
def test_sixty_four_ranks():
    assert_all_passed(
        shmemtest("run", "--op", "all_reduce", "--ranks", 64, "--dtype", "bf16", "--cores", 5)
    )


@pytest.mark.sweep
def test_block_over_256_mib_is_sent_in_two_puts():
    size = ("--dtype", "int64", "--count", (32 << 20) + 1, "--window", "1G", "--iterations", 1)
    assert_all_passed(shmemtest("run", "--op", "all_gather", "--ranks", 2, *size))


@pytest.mark.sweep
def test_all_four_agree_with_mpis_own():
    cases = ("--op", FOUR, "--ranks", 3, "-d", "fp32,int8,int64", "-o", "all", "--count", 1027)
    outcome = shmemtest("bench", *cases, "-n", 1, "-w", 0, "--vs-mpi")
    assert_all_passed(outcome)
    assert sum("mpi_time_us" in case.get("figures", {}) for case in outcome.report["cases"]) == 30


@pytest.mark.sweep
def test_disagreeing_with_mpi_is_a_finding(copy_operator):
    folder = copy_operator("all_reduce", spec={"Allreduce(send,": "Allreduce(send + 1,"})
    assert shmemtest("bench", "--op", folder, "--ranks", 2, "-b", "4K", "--vs-mpi").rules == [
        "differs-from-mpi"
    ]


def test_udma_on_a_910b_is_an_environment_error():
    outcome = shmemtest("run", "--chip", "910b", "--engine", "udma")
    assert outcome.code == 4
    assert "has no UDMA" in outcome.text


def test_case_too_large_for_the_machine_is_refused_before_launch():
    outcome = shmemtest("run", "--op", "all_to_all", "--count", "1T")
    assert (outcome.code, outcome.rules) == (4, ["out-of-memory"])
