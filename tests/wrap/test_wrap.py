"""`shmemtest wrap`, around scripts that start their ranks in every usual way."""

import re
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

from command import REPOSITORY, line_of, lines_of, shmemtest
from launch.processes import MarkedRun
from shmemtest.standin.origin import model_version

SOURCE = Path(__file__).with_name("rank.cpp")
EXCHANGE = {line_of(SOURCE, "// the put"), line_of(SOURCE, "// the read")}
# `job RANKS HOW [PORT]` starts the ranks in the background. No script here minds their statuses.
JOB = """PATH={built}:$PATH
job() {{ for r in $(seq 0 $(($1 - 1))); do rank $1 $r tcp://127.0.0.1:${{3:-7001}} $2 & done; }}
"""


@pytest.fixture
def wrap(built, tmp_path):
    def run(script, *options):
        text = JOB.format(built=built) + script
        return shmemtest("wrap", *options, "--", "bash", "-c", text, cwd=tmp_path)

    return run


def cases(outcome):
    return [(case["id"], case["status"]) for case in outcome.report["cases"]]


@pytest.mark.sweep
def test_the_manuals_project_builds_passes_and_fails_once_its_quiet_is_gone(tmp_path):
    project = tmp_path / "a project"
    shutil.copytree(REPOSITORY / "docs" / "project", project, ignore=lambda *_: ["build"])
    good = shmemtest("wrap", "--", project / "run.sh", 3)
    assert (good.code, cases(good)) == (0, [("ring[ranks=3]", "passed")]), good.text
    assert "\nall 3 outputs are right\n" in good.text

    kernel = project / "ring_kernel.asc"
    kernel.write_text(kernel.read_text().replace("aclshmemx_udma_quiet(next);", ""))
    bad = shmemtest("wrap", "--", project / "run.sh")
    found = bad.finding("missing-quiet")
    assert (bad.code, {at["file"] for at in found["locations"]}) == (1, {str(kernel)})
    assert lines_of(found) == {line_of(kernel, "udma_put_nbi"), line_of(kernel, "DataCopy(tile")}


def test_each_job_in_a_sequence_is_a_case_and_the_script_outlives_failures(wrap):
    outcome = wrap(
        """job 2 good; wait; job 2 race; wait; job 3 deadlock; wait; rank 0 5 - race
        rank 0 0 - unfinished; job 2 status; wait; job 2 killed; wait; job 3 good; wait; echo end"""
    )
    assert cases(outcome) == [
        ("rank[ranks=2]", "passed"),
        ("rank[ranks=2,job=2]", "failed"),
        ("rank[ranks=3]", "failed"),
        ("rank[ranks=1]", "failed"),
        ("rank[ranks=1,job=2]", "failed"),
        ("rank[ranks=2,job=3]", "failed"),
        ("rank[ranks=2,job=4]", "failed"),
        ("rank[ranks=3,job=2]", "passed"),
    ], outcome.text
    rules = ["missing-quiet", "barrier", "pipe-race", "unfinished-kernel", "exit-status", "lost"]
    assert (outcome.code, outcome.rules) == (3, rules)
    assert [f["case"] for f in outcome.findings] == [name for name, _ in cases(outcome)[1:-1]]
    assert lines_of(outcome.finding("missing-quiet")) == EXCHANGE
    assert "rank 1 never arrived" in outcome.finding("barrier")["message"]
    assert outcome.finding("exit-status")["message"] == "rank 1 exited with status 6"
    outputs = outcome.report["cases"][-1]["output"]
    assert [re.findall(r"rank (\d) has joined", outputs[rank]) for rank in "012"] == [
        ["0"],
        ["1"],
        ["2"],
    ]
    assert "\nend\n" in outcome.text


@pytest.mark.sweep
def test_output_is_kept_by_rank_and_goes_where_the_script_sends_it(wrap, tmp_path):
    rest = "tcp://127.0.0.1:7001 good"
    outcome = wrap(f"rank 3 0 {rest} > log & rank 3 1 {rest} & rank 3 2 {rest}; wait")
    assert outcome.report["cases"][0]["output"] == {
        "1": "rank 1 has joined\n",
        "2": "rank 2 has joined\n",
    }
    assert (tmp_path / "log").read_text() == "rank 0 has joined\n"
    assert "\nrank 2 has joined\n" in "\n" + outcome.text


@pytest.mark.sweep
def test_jobs_at_once_on_the_same_devices_stay_apart(wrap):
    outcome = wrap("job 2 good 7001; job 3 race 7002; job 4 good 7003; rank 0 0 - good; wait")
    assert dict(cases(outcome)) == {
        "rank[ranks=1]": "passed",
        "rank[ranks=2]": "passed",
        "rank[ranks=3]": "failed",
        "rank[ranks=4]": "passed",
    }, outcome.text
    assert (outcome.code, outcome.rules) == (1, ["missing-quiet"])


@pytest.mark.sweep
def test_slots_are_used_again_while_one_job_stays(wrap):
    outcome = wrap(
        """job 2 held 7009 >held; until grep -q joined held; do sleep 0.1; done
        for round in $(seq 9); do (job 8 good; wait); done; touch release; wait"""
    )
    assert (outcome.code, outcome.statuses) == (0, ["passed"] * 10), outcome.text


@pytest.mark.sweep
def test_ranks_that_outlive_the_script_are_still_checked(wrap):
    outcome = wrap("(sleep 1; job 2 race) & sleep 1000 &")
    assert (outcome.code, outcome.rules) == (1, ["missing-quiet"]), outcome.text
    assert "the command left sleep running; ended now" in outcome.report["notes"]


@pytest.mark.sweep
def test_process_with_an_environment_of_its_own_is_still_checked(wrap, built):
    outcome = wrap(f"exec env -i /bin/sh -c '{built}/rank 0 0 - race; true'")
    assert (outcome.code, outcome.rules) == (1, ["pipe-race"]), outcome.text


def test_script_saved_on_windows_is_told_so(tmp_path):
    script = tmp_path / "run.sh"
    for start, cause in ((b"", "CRLF"), (b"\xef\xbb\xbf", "byte order mark")):
        script.write_bytes(start + b"#!/bin/sh\r\ntrue\r\n")
        script.chmod(0o755)
        outcome = shmemtest("wrap", "--", script)
        assert (outcome.code, cause in outcome.report["error"]) == (2, True)


@pytest.mark.sweep
def test_mpirun(wrap):
    ranks = "mpirun -n 2 sh -c 'exec rank 2 $PMI_RANK tcp://127.0.0.1:7001 {}'"
    outcome = wrap(f"{ranks.format('good')}; {ranks.format('race')}; true")
    assert (outcome.statuses, outcome.rules) == (["passed", "failed"], ["missing-quiet"])


@pytest.mark.sweep
def test_two_mpi_worlds_at_once_stay_apart(wrap):
    # Each world's rank 0 waits in SHMEM's start-up while the other's does.
    ranks = "mpirun -n 2 sh -c 'sleep $PMI_RANK; exec rank 2 $PMI_RANK {} mpi'"
    outcome = wrap(f"{ranks.format('a')} & {ranks.format('b')}; wait")
    assert (outcome.code, outcome.statuses) == (0, ["passed"] * 2), outcome.text


@pytest.mark.sweep
def test_python_that_loads_a_kernel_library_and_forks_its_ranks(wrap, built, tmp_path):
    (tmp_path / "driver.py").write_text(
        f"""import ctypes, multiprocessing, sys
def rank(me):
    library = ctypes.CDLL({str(built / "librank.so")!r})
    sys.exit(library.RunRank(2, me, b"tcp://127.0.0.1:7001", sys.argv[1].encode()))
for me in range(2):
    multiprocessing.get_context("fork").Process(target=rank, args=[me]).start()
"""
    )
    outcome = wrap(f"for how in good race status; do {sys.executable} driver.py $how; done")
    assert cases(outcome) == [
        ("driver[ranks=2]", "passed"),
        ("driver[ranks=2,job=2]", "failed"),
        ("driver[ranks=2,job=3]", "failed"),
    ], outcome.text
    assert lines_of(outcome.finding("missing-quiet")) == EXCHANGE
    assert outcome.finding("exit-status")["message"] == "rank 1 exited with status 6"


@pytest.mark.sweep
def test_parent_that_fails_because_its_deadlocked_ranks_were_ended(wrap, built, tmp_path):
    (tmp_path / "driver.py").write_text(
        f"""import ctypes, os, sys
library = ctypes.CDLL({str(built / "librank.so")!r})
for me in range(2):
    if os.fork() == 0:
        sys.exit(library.RunRank(2, me, b"tcp://127.0.0.1:7001", b"deadlock"))
sys.exit(any([os.wait()[1] for _ in range(2)]))
"""
    )
    outcome = wrap(f"{sys.executable} driver.py; echo status $?")
    assert "status 1" in outcome.text
    assert [finding["kind"] for finding in outcome.findings] == ["deadlock"], outcome.text


@pytest.mark.sweep
def test_rank_that_fails_before_it_sets_a_device(wrap):
    outcome = wrap("rank 0 0 - good; rank 0 1 - early; true")
    assert (outcome.code, outcome.statuses) == (1, ["passed"])
    message = outcome.finding("exit-status")["message"]
    assert message == "rank, before it set a device, exited with status 5"
    waiting = wrap("job 2 early; wait")
    assert (waiting.code, sorted(waiting.rules)) == (1, ["exit-status", "lost"]), waiting.text


@pytest.mark.sweep
def test_rank_that_the_script_never_starts_is_a_proved_deadlock(wrap):
    outcome = wrap("rank 2 0 tcp://127.0.0.1:7001 good & wait")
    message = outcome.finding("host-collective")["message"]
    assert "rank 1: has not joined at tcp://127.0.0.1:7001" in message
    late = wrap("rank 2 0 tcp://127.0.0.1:7001 good & sleep 2; rank 2 1 tcp://127.0.0.1:7001 good")
    assert (late.code, late.findings) == (0, [])


@pytest.mark.sweep
def test_commands_own_failure_and_nothing_to_check(wrap):
    failing = wrap("job 2 good; wait; echo wrong output; exit 7")
    assert (failing.code, failing.statuses) == (1, ["passed"])
    assert "status 7\n" in failing.finding("exit-status")["message"]
    for script in ("true", "exit 1"):
        idle = wrap(script)
        assert (idle.code, idle.statuses) == (2, [])
        assert "nothing to check" in idle.report["error"]
    missing = shmemtest("wrap", "--", "./no-such-script")
    assert (missing.code, missing.report["error"]) == (
        2,
        "cannot run ./no-such-script: No such file or directory",
    )


@pytest.mark.sweep
def test_only_progress_puts_off_the_default_timeout(wrap, impatient):
    outcome = wrap("job 2 slow; wait; job 1 spin; wait; job 2 host-poll; wait")
    assert (outcome.code, outcome.statuses) == (3, ["passed", "failed", "failed"]), outcome.text
    assert "made no progress for 2 s" in outcome.findings[-1]["message"]
    polling = wrap("until test -f never; do echo waiting; sleep 0.5; done")
    assert (polling.code, polling.rules) == (3, ["timeout"])


@pytest.mark.sweep
def test_timeout_that_is_given_bounds_the_whole_command(wrap):
    outcome = wrap("job 2 slow; wait; echo went on", "--timeout", 2)
    assert "the command had not ended after 2 s" in outcome.finding("timeout")["message"]
    assert "\nwent on" not in outcome.text


@pytest.mark.sweep
def test_hccl_ban_holds_for_what_was_built_before_and_for_what_does_not_compile(
    in_env, built, tmp_path
):
    (tmp_path / "reduce.h").write_text("#pragma once\nint HcclAllReduce(void*);\n")
    (tmp_path / "extra.cpp").write_text('#include "reduce.h"\n')
    in_env(f"bisheng extra.cpp {built}/rank.o -o banned", tmp_path)
    outcome = shmemtest("wrap", "--", "./banned", 0, 0, "-", "good", cwd=tmp_path)
    (at,) = outcome.finding("hccl-host-api")["locations"]
    assert (outcome.code, at["file"], at["line"]) == (1, str(tmp_path / "reduce.h"), 2)
    (tmp_path / "extra.cpp").write_text('#include "hccl/hccl.h"\n')
    refused = shmemtest("wrap", "--", "bisheng", "-c", "extra.cpp", cwd=tmp_path)
    assert (refused.code, lines_of(refused.finding("hccl-include"))) == (1, {1})


def test_program_for_another_chip_is_refused(wrap):
    outcome = wrap("rank 0 0 - good", "--chip", "910b")
    assert outcome.code == 2
    assert "compiled for the 950, but the model plays the 910b; pass --chip 950" in outcome.text


@pytest.mark.sweep
def test_program_for_another_version_of_the_model_is_refused(built, tmp_path):
    old = tmp_path / "old"
    old.write_bytes((built / "rank").read_bytes().replace(model_version().encode(), b"0" * 20))
    old.chmod(0o755)
    outcome = shmemtest("wrap", "--", old, 0, 0, "-", "good")
    assert outcome.code == 2
    assert "rank.cpp was compiled for another version of shmemtest" in outcome.text


@pytest.mark.sweep
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_wrap_leaves_nothing(built, stop):
    script = JOB.format(built=built) + "setsid sleep 1000 & job 2 host-poll; wait"
    run = MarkedRun("wrap", "--", "bash", "-c", script)
    run.await_line("has joined")
    run.cli.send_signal(stop)
    assert "Traceback" not in run.cli.communicate()[0]
    assert run.leftovers() == []
    assert run.cli.returncode == (130 if stop == signal.SIGINT else -stop)


@pytest.mark.sweep
def test_a_rerun_line_reproduces_its_failure(wrap, tmp_path):
    first = wrap("job 2 race; wait", "--seed", 4, "--no-auto-sync", "--strict")
    (case,) = first.report["cases"]
    again = shmemtest(*shlex.split(case["rerun"])[1:], cwd=tmp_path)
    assert (first.code, again.findings) == (1, first.findings)
    assert again.report["cases"][0]["rerun"] == case["rerun"]
    assert "--no-auto-sync --strict --seed 4 --chip 950 --" in case["rerun"]
