"""Launches that run side by side."""

import psutil
import pytest

from shmemtest import api
from shmemtest.core.options import Options
from shmemtest.runner import side_by_side, suite_run
from shmemtest.runner.side_by_side import Launch, job_count

GIB = 1 << 30


class Log(api.Reporter):
    def __init__(self):
        self.verdicts, self.most_launchers = [], 0

    def finished(self, case, findings):
        if case:
            self.verdicts.append((case.id, case.status, [finding.rule for finding in findings]))

    def tick(self):
        self.most_launchers = max(self.most_launchers, len(launchers()))


def launchers():
    started = psutil.Process().children(recursive=True)
    found = {process.pid: process for process in started if name_of(process).startswith("mpiexec")}
    # A child of mpiexec has its name until it runs its own program.
    return [pid for pid, process in found.items() if parent_of(process) not in (*found, None)]


def parent_of(process):
    try:
        return process.ppid()
    except psutil.NoSuchProcess:
        return None


def name_of(process):
    try:
        return process.name()
    except psutil.NoSuchProcess:
        return ""


def run(jobs, log, **axes):
    recording = api.Recording(api.Result("run"), log)
    report = api.as_json(api.run(settings=api.Settings(jobs=jobs), recording=recording, **axes))
    for case in report["cases"]:
        del case["time_us"], case["wall_seconds"]
    return report | {"started": None}


def test_the_results_and_their_order_are_the_same(copy_operator, monkeypatch):
    monkeypatch.setattr(suite_run, "MOST_CASES_IN_A_LAUNCH", 2)
    folder = copy_operator(
        "all_gather", {"sender.Quiet(peer);": "if (bytes < 100) sender.Quiet(peer);"}
    )
    axes = {"op": folder, "ranks": 2, "count": [500, 1, 2, 600]}
    alone, together = Log(), Log()
    assert run(2, together, **axes) == run(1, alone, **axes)
    assert together.verdicts == alone.verdicts
    assert [status for _, status, _ in alone.verdicts] == ["failed", "passed", "passed", "failed"]
    assert (alone.most_launchers, together.most_launchers) == (1, 2)


def test_an_interruption_ends_every_launch():
    class Impatient(api.Reporter):
        def tick(self):
            if len(launchers()) == 2:
                raise KeyboardInterrupt

    recording, settings = api.Recording(api.Result("run"), Impatient()), api.Settings(jobs=2)
    with pytest.raises(KeyboardInterrupt):
        api.run(
            op="all_gather", ranks=[1, 2], iterations=10**6, settings=settings, recording=recording
        )
    assert launchers() == []
    assert [case.status for case in recording.result.cases] == ["not-run"] * 2


@pytest.mark.parametrize(
    ("options", "memory", "jobs"),
    [
        (Options(), 1, 4),
        (Options(), 3 * GIB, 2),
        (Options(), 15 * GIB, 1),
        (Options(trace=True), 1, 1),
        (Options(mpiexec="srun"), 1, 1),
        (Options(settings=api.Settings(jobs=99)), 15 * GIB, 6),
    ],
)
def test_the_default_is_what_fits(options, memory, jobs, monkeypatch):
    monkeypatch.setattr(side_by_side, "available_memory", lambda: 16 * GIB)
    monkeypatch.setattr(side_by_side.os, "sched_getaffinity", lambda _: range(4))
    assert job_count(options, [Launch(print, 1, memory)] * 6) == jobs


def test_cards_are_never_shared():
    with pytest.raises(api.UsageError, match="--jobs is for the CPU model"):
        api.run(settings=api.Settings(backend="ascend", jobs=2))
