"""Ranks that are forked from one Python behave as if each had been started by itself."""

import resource
import signal

import pytest

from command import shmemtest
from launch.processes import MarkedRun
from shmemtest.core.errors import SetupError
from shmemtest.launch.open_files import allow_open_files

LOGGING = """
import atexit, os, numpy
if "PMI_RANK" in os.environ:
    log = open(os.environ["PMI_RANK"] + ".log", "w")
    atexit.register(print, numpy.random.random(), file=log)
"""


def test_ranks_draw_their_own_numbers_and_end_in_order(copy_operator, tmp_path):
    folder = copy_operator("all_gather", {})
    with (folder / "spec.py").open("a") as spec:
        spec.write(LOGGING)
    outcome = shmemtest("run", "--op", folder, "--ranks", 2, cwd=tmp_path)
    assert outcome.code == 0, outcome.text
    # Only an exit handler writes those files, and nothing closes them.
    assert len({float((tmp_path / f"{rank}.log").read_text()) for rank in range(2)}) == 2


@pytest.mark.sweep
@pytest.mark.parametrize("victim", ["mpiexec", "supervisor"])
def test_losing_a_process_of_the_launch_fails_the_case_and_leaves_nothing(victim):
    run = MarkedRun("run", "--op", "all_gather", "--ranks", 2, "--iterations", "1,1e6")
    run.await_line("PASSED")
    (mpiexec,) = (process for process in run.processes() if process.name().startswith("mpiexec"))
    supervisor = next(process for process in mpiexec.parent().children() if process != mpiexec)
    {"mpiexec": mpiexec, "supervisor": supervisor}[victim].send_signal(signal.SIGKILL)
    said = run.cli.communicate()[0]
    assert (run.cli.returncode, "Traceback" in said, run.leftovers()) == (1, False, []), said


def test_the_limit_on_open_files_is_raised_or_the_launch_is_refused(monkeypatch):
    chosen = []
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, 2000))
    monkeypatch.setattr(resource, "setrlimit", lambda _, limits: chosen.append(limits))
    allow_open_files(2, per_rank=3)
    allow_open_files(384, per_rank=3)
    assert chosen == [(1024, 2000), (2000, 2000)]
    with pytest.raises(SetupError, match="1000 ranks need 2064 open files, and the limit is 2000"):
        allow_open_files(1000, per_rank=2)
