"""The model's calls give right results, and the checker is silent on their correct use."""

from pathlib import Path

import pytest

from command import GALLERY, run_program, shmemtest, write_program

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("program", "ranks", "options"),
    [
        ("moves", 3, "--schedules 3 --no-auto-sync"),
        ("moves", 3, "--no-check"),
        ("moves", 2, "--chip 910b"),
        ("atomics", 3, "--schedules 5 --no-auto-sync"),
        ("atomics", 3, "--no-check"),
        ("hosts", 5, "--schedules 3"),
        ("hosts", 5, "--no-check"),
        ("vectors", 1, "--no-check"),
        ("vectors", 1, "--chip 910b --no-auto-sync"),
        ("masks", 1, "--no-check"),
        ("masks", 1, "--chip 910b --no-auto-sync"),
        ("registers", 1, "--no-auto-sync"),
        ("transposed", 1, ""),
        ("transposed", 1, "--chip 910b"),
        ("library", 3, "--schedules 3"),
        ("library", 2, "--chip 910b --no-check"),
        ("graphs", 2, "--schedules 3"),
    ],
)
def test_results_are_right_and_nothing_is_found(program, ranks, options, monkeypatch):
    monkeypatch.setenv("SHMEM_CYCLE_PROF_PE", "1")
    run = run_program(PROGRAMS / f"{program}.cpp", "--ranks", ranks, *options.split())
    assert (run.code, run.findings) == (0, []), run.text
    assert run.text.count("finished with 0.5" if program == "moves" else "finished") == ranks


def test_a_tensor_is_dumped_with_its_values():
    run = run_program(PROGRAMS / "masks.cpp", "--ranks", 1, "--no-check")
    assert "desc=7" in run.text and "[8, 9, 10]" in run.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("aclshmemx_sdma_quiet(SCRATCH, 64, 0)", "aclshmemx_sdma_quiet"),
        ("SetCtrlSpr<53, 53>(1)", "SetCtrlSpr<53, 53>"),
    ],
)
def test_a_call_that_is_only_declared_ends_the_run_with_its_name(tmp_path, call, name):
    run = run_program(write_program(tmp_path, f"{call};"))
    assert run.code == 4
    assert f"the model lacks {name}" in run.finding("model-limit")["message"]


def bootstrap(*words):
    return shmemtest("exec", PROGRAMS / "bootstrap.cpp", "-I", GALLERY, *words)


@pytest.mark.sweep
def test_forked_ranks_join_in_every_mode_under_several_schedules():
    run = bootstrap("--schedules", 3)
    assert (run.code, run.findings, run.text.count("finished")) == (0, [], 2), run.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("mistake", "rule"), [("two-ids", "init-mismatch"), ("no-id", "bad-argument")]
)
def test_ranks_without_one_shared_id_are_told_so(mistake, rule):
    run = bootstrap("--", mistake)
    assert run.code != 0
    assert "unique id" in run.finding(rule)["message"]
