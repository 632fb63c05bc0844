"""What users stored with the first release still works.

That release wrote, or was run on, every file in `released`. They are never regenerated.
"""

import json
from pathlib import Path

import pytest

from command import shmemtest

RELEASED = Path(__file__).with_name("released")


def stored(name):
    return json.loads((RELEASED / name).read_text())


def assert_holds(new, old, where="report"):
    """A newer report may have more keys, but it has every old value in its old place."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where}.{key} is lost"
            assert_holds(new[key], value, f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for index, (now, before) in enumerate(zip(new, old, strict=True)):
            assert_holds(now, before, f"{where}[{index}]")
    else:
        assert new == old, where


@pytest.mark.parametrize("name", ["run.json", "bench.json", "bringup.json", "lint.json"])
def test_report_opens_whole(name):
    outcome = shmemtest("report", RELEASED / name)
    assert_holds(outcome.report, stored(name))


@pytest.mark.sweep
def test_suite_and_operator_folders_give_the_same_cases():
    outcome = shmemtest("run", RELEASED / "suite.yaml")
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    kept = ("id", "op", "ranks", "status", "bytes")
    cases = [{key: case[key] for key in kept} for case in stored("run.json")["cases"]]
    assert_holds(outcome.report, {"seed": 7, "cases": cases})


def test_bench_compares_with_the_baseline(tmp_path):
    baseline = stored("bench.json")
    (case,) = baseline["cases"]
    case["time_us"] = case["figures"]["p50_us"] = case["figures"]["p99_us"] = 0.001
    (tmp_path / "fast.json").write_text(json.dumps(baseline))
    sizes = ("--ranks", 2, "-b", "4K", "-e", "4K")
    outcome = shmemtest(
        "bench", "--op", RELEASED / "my_reduce", *sizes, "--baseline", tmp_path / "fast.json"
    )
    assert (outcome.code, outcome.rules) == (1, ["regression"]), outcome.text


def test_lint_obeys_the_config_and_its_baseline():
    outcome = shmemtest("lint", "project", cwd=RELEASED)
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    assert_holds(outcome.report, {"chip": "910b", "files_scanned": 2, "baselined": 1})
