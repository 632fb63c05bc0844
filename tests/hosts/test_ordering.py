"""What orders hosts and their threads, and what only seems to."""

import sys
from pathlib import Path

import pytest

from command import GALLERY, OPEN_MPI, marked_findings, need, run_program, shmemtest

THREADS = Path(__file__).with_name("threads.cpp")
PROCESSES = Path(__file__).with_name("processes.cpp")
MPI = Path(__file__).with_name("mpi.cpp")


def found_lines(outcome, source):
    found = {}
    for finding in outcome.findings:
        lines = {at["line"] for at in finding["locations"] if at["file"] == str(source)}
        found.setdefault((finding["severity"], finding["rule"]), set()).update(lines)
    return found


@pytest.mark.sweep
def test_threads_that_synchronise_in_any_way_do_not_race():
    outcome = run_program(THREADS, "--ranks", 1, arguments=["fixed"])
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


def test_threads_race_if_what_they_share_does_not_order_them():
    outcome = run_program(THREADS, "--ranks", 1)
    assert found_lines(outcome, THREADS) == marked_findings(THREADS), outcome.text
    assert "host thread 1" in outcome.findings[0]["message"]


@pytest.mark.sweep
def test_pipes_files_and_shared_memory_order_ranks(tmp_path):
    outcome = shmemtest("exec", PROCESSES, "-I", GALLERY, "--", "fixed", cwd=tmp_path)
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


@pytest.mark.sweep
def test_they_order_only_what_came_before_the_word_that_was_heard(tmp_path):
    outcome = shmemtest("exec", PROCESSES, "-I", GALLERY, cwd=tmp_path)
    assert found_lines(outcome, PROCESSES) == marked_findings(PROCESSES), outcome.text


@pytest.fixture(params=["mpich", "open-mpi"])
def with_mpi(request):
    home, launcher = Path(sys.prefix), ()
    if request.param == "open-mpi":
        need(OPEN_MPI.exists(), "Open MPI; `make test` installs it")
        home, launcher = OPEN_MPI.parents[1], ("--mpiexec", OPEN_MPI)
    return ("--ranks", 3, "-I", home / "include", "-L", home / "lib", "-l", "mpi", *launcher)


@pytest.mark.sweep
def test_mpi_orders_a_rank_after_those_that_it_hears_from(with_mpi):
    outcome = run_program(MPI, *with_mpi, arguments=["fixed"])
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


@pytest.mark.sweep
def test_mpi_orders_nothing_else(with_mpi):
    # The racing reads are probed in copies of a process that MPI's memory hooks are active in.
    outcome = run_program(MPI, *with_mpi, "--schedules", 4)
    assert found_lines(outcome, MPI) == marked_findings(MPI), outcome.text


@pytest.mark.sweep
def test_a_barrier_of_mpi_against_one_of_shmem_is_a_proved_deadlock(with_mpi):
    outcome = run_program(MPI, *with_mpi, arguments=["hang"])
    assert (outcome.code, outcome.rules) == (3, ["host-collective"]), outcome.text
    assert "rank 0, host: waiting for the other ranks in MPI_Barrier" in outcome.text
