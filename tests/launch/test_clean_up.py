import json
import os
import random
import signal
import socket
import subprocess
import time
from xml.etree import ElementTree

import psutil
import pytest

from command import GALLERY, OPEN_MPI, PLACEHOLDERS, need, shmemtest, write_program
from launch.processes import MarkedRun
from unhurried import unhurried

ENDLESS = ("run", "--op", "all_gather", "--count", "1,2", "--iterations", "1,1e6")
STOPS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


@pytest.mark.sweep
@pytest.mark.parametrize("stop", STOPS)
def test_stopping_the_command_leaves_nothing_but_complete_reports(tmp_path, stop):
    run = MarkedRun(*ENDLESS, "--json", tmp_path / "r.json", "--junit", tmp_path / "r.xml")
    run.await_line("PASSED")
    # The launcher, the fork server and mpiexec; and each rank with its stub and its supervisor.
    assert len(run.processes()) == 3 + 4 * 3
    run.cli.send_signal(stop)
    assert "Traceback" not in run.cli.communicate()[0]
    assert run.leftovers() == []
    if stop != signal.SIGKILL:
        report = json.loads((tmp_path / "r.json").read_text())
        assert (run.cli.returncode, report["status"]) == (128 + stop, "interrupted")
        assert [case["status"] for case in report["cases"]] == ["passed"] + ["not-run"] * 3
        assert ElementTree.parse(tmp_path / "r.xml").find("testsuite").get("errors") == "1"


@pytest.mark.sweep
def test_stopping_at_a_random_moment_leaves_nothing():
    dice = random.Random(1)
    for _ in range(int(os.environ.get("KILL_ROUNDS", 6))):
        run, until = MarkedRun(*ENDLESS), time.monotonic() + dice.uniform(0, 2)
        while time.monotonic() < until:
            run.processes()
        run.cli.send_signal(dice.choice(STOPS))
        run.cli.communicate()
        assert run.leftovers() == []


@pytest.mark.sweep
def test_timeout_ends_even_a_programs_detached_children(tmp_path):
    host = 'if (fork() == 0) { setsid(); puts("detached"); pause(); } LAUNCH'
    source = write_program(tmp_path, "", host=host)
    source.write_text("#include <unistd.h>\n" + source.read_text())
    words = ("exec", source, "-I", GALLERY, "--timeout", 2, "--", *PLACEHOLDERS)
    run = MarkedRun(*words, under=unhurried())
    assert "detached" in run.cli.communicate()[0]
    assert (run.cli.returncode, run.leftovers(patience=0)) == (3, [])


def test_one_host_opens_no_port_admits_no_stranger_and_pays_only_for_pages_touched():
    run = MarkedRun(*ENDLESS, "--heap", "1G")
    try:
        run.await_line("PASSED")
        processes = run.processes()
        assert [c for process in processes for c in process.net_connections("inet")] == []
        assert sum(process.memory_info().shared for process in processes) < 512 << 20
        descriptors = f"/proc/{run.cli.pid}/fd"
        (simulation,) = (e for e in os.scandir(descriptors) if "simulation" in os.readlink(e))  # noqa: PTH115
        assert (simulation.stat().st_mode & 0o777, simulation.stat().st_blocks < 64 << 11) == (
            0o600,
            True,
        )

        address = next(p.environ()["SHMEMTEST_CHANNEL"] for p in processes if p.pid != run.cli.pid)
        for greeting in (
            b'{"type":"hello","role":"rank","rank":0,"secret":"guess"}\n',
            b"[1]\n",
            b"\xff\n",
        ):
            with socket.socket(socket.AF_UNIX) as stranger:
                stranger.connect(f"\0{address}")
                stranger.sendall(greeting)
                assert stranger.recv(1) == b""
        assert psutil.Process(run.cli.pid).status() != psutil.STATUS_ZOMBIE
    finally:
        run.cli.terminate()
        run.cli.communicate()
    assert (run.cli.returncode, run.leftovers()) == (143, [])


@pytest.mark.sweep
def test_runs_can_overlap():
    runs = [MarkedRun("run", "--op", "all_reduce", "--ranks", 2) for _ in range(3)]
    assert [(run.cli.communicate(), run.cli.returncode)[1] for run in runs] == [0, 0, 0]


@pytest.mark.sweep
@pytest.mark.parametrize(("size", "code"), [("64m", 0), ("64k", 4)])
def test_small_dev_shm_works_or_is_refused_before_launch(size, code):
    need(subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode == 0, "root")
    mounted = [
        "unshare",
        "-m",
        "sh",
        "-c",
        f'mount -t tmpfs -o size={size} none /dev/shm && exec "$@"',
        "-",
    ]
    outcome = shmemtest("run", "--op", "all_gather", "--size", "8M", "--heap", "1G", under=mounted)
    assert outcome.code == code, outcome.text
    assert ("--shm-size" in outcome.text) == (code == 4)


@pytest.mark.sweep
def test_clusters_own_mpi_works_and_a_foreign_library_is_an_environment_error():
    need(OPEN_MPI.exists(), "Open MPI; `make test` installs it")
    words = ("run", "--op", "all_reduce", "--ranks", 2, "--mpiexec", OPEN_MPI)
    assert shmemtest(*words).code == 0
    embedded = OPEN_MPI.parents[2] / "lib" / "libmpi.so.12"
    for command in (words, ("doctor", "--mpiexec", OPEN_MPI)):
        outcome = shmemtest(*command, env={"MPI4PY_LIBMPI": str(embedded)})
        assert outcome.code == 4, outcome.text
        assert "from different MPIs" in outcome.text


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ('shift 2; "$@" & "$@"; wait', "not given distinct ranks"),
        ('shift 2; PMI_RANK=0 "$@" & PMI_RANK=1 "$@"; wait', "MPI made worlds of 1"),
        ("echo no licence >&2", "mpiexec ended before it had started 2 ranks\nno licence"),
    ],
)
def test_launcher_that_makes_no_world_is_an_environment_error(tmp_path, script, complaint):
    launcher = tmp_path / "mpiexec"
    launcher.write_text(f'#!/bin/bash\n[ "$1" = --version ] && exit\n{script}\n')
    launcher.chmod(0o755)
    outcome = shmemtest("run", "--ranks", 2, "--mpiexec", launcher)
    assert outcome.code == 4
    assert complaint in outcome.text
    assert "passed" not in outcome.statuses
