"""Running a failure again: by its rerun line, and by --last-failed."""

import shlex
from datetime import datetime, timezone

import pytest

from command import GALLERY, PLACEHOLDERS, shmemtest
from shmemtest import api

NO_QUIET = {"sender.Quiet(peer);": "if (bytes < 100) sender.Quiet(peer);"}
# Each fails only because of its options.
FAILURES = {
    "run": "run --op all_gather --ranks 2 --engine mte --inject corrupt-link:0:1 --seed 5",
    "exec": f"exec {GALLERY}/wrong_edge.cpp --inject init-failure:1 --chip 910b --no-check -- "
    f"{shlex.join(PLACEHOLDERS)} fixed",
}


@pytest.mark.sweep
@pytest.mark.parametrize("command", FAILURES)
def test_a_rerun_line_reproduces_its_failure(command):
    first = shmemtest(*shlex.split(FAILURES[command]))
    (case,) = first.report["cases"]
    assert case["status"] == "failed", first.text
    again = shmemtest(*shlex.split(case["rerun"])[1:])
    assert (again.code, again.rules) == (first.code, first.rules)
    assert again.report["cases"][0]["rerun"] == case["rerun"]


def test_a_report_says_when_and_how_it_was_made():
    before = datetime.now(timezone.utc).replace(microsecond=0)
    report = shmemtest("run", "--list", "-k", "all_gather and fp16").report
    assert before <= datetime.fromisoformat(report["started"]) <= datetime.now(timezone.utc)
    assert report["command"] == "run"
    assert report["command_line"].startswith("shmemtest run --list -k 'all_gather and fp16' --json")


def test_only_the_last_failures_are_run_until_they_pass(copy_operator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = copy_operator("all_gather", NO_QUIET)
    cases = {"op": folder, "ranks": 2, "count": [1, 500, 2]}
    assert api.run(**cases).count("failed") == 1

    listed = api.run(**cases, settings=api.Settings(last_failed=True, list_only=True))
    assert ([case.id for case in listed.cases], listed.notes) == (
        ["my_op[ranks=2,fp32,count=500]"],
        [],
    )
    with pytest.raises(api.UsageError, match=r"(?s)no failure is recorded.*run --op \./my_op"):
        api.run("smoke", settings=api.Settings(last_failed=True))

    unchecked = api.Settings(last_failed=True, checks=False)
    result = api.run(**cases, settings=unchecked)
    assert [case.status for case in result.cases] == ["passed"]
    assert "failed with another seed or other options" in result.notes[0]
    with pytest.raises(api.UsageError, match=r"no failure is recorded among 3 cases$"):
        api.run(**cases, settings=unchecked)
