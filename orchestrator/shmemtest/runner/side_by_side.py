"""Runs launches that share nothing at the same time, and reports as if they had run in turn.

The ranks do the work, in processes of their own, so a thread is enough to watch each launch.
"""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue

from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding
from shmemtest.launch.memory import available_memory
from shmemtest.runner.pipeline import Pipeline

# Beyond this, the one Python that judges all the launches is what they wait for.
_MOST_DEFAULT_JOBS = 8


@dataclass(frozen=True)
class Launch:
    run: Callable[[Pipeline], None]
    # In any unit. The longest start early, so that they do not end long after the others.
    work: int
    memory: int


def job_count(options: Options, launches: Sequence[Launch]) -> int:
    """How many launches of the CPU model to run at once."""
    asked = options.settings.jobs
    # A trace is one timeline, and a cluster's launcher may have no room for a second job.
    is_local = not options.mpiexec and not options.placement.spans_hosts
    if options.trace or not launches or not (asked or is_local):
        return 1
    # The other half is for the checker, whose state cannot be foreseen.
    fitting = available_memory() // 2 // max(launch.memory for launch in launches)
    default = min(len(os.sched_getaffinity(0)), fitting, _MOST_DEFAULT_JOBS)
    return max(1, min(asked or default, len(launches)))


def run_launches(pipeline: Pipeline, launches: Sequence[Launch], jobs: int) -> None:
    if jobs > 1:
        _SideBySide(pipeline, launches).run(jobs)
        return
    for launch in launches:
        launch.run(pipeline)


class _Stopped(BaseException):
    """Unwinds a launch, and so ends its ranks, when the run as a whole has ended."""


class _Branch(Reporter):
    """One launch. What it has to say waits here until the launches before it have ended."""

    def __init__(self, owner: "_SideBySide", parent: Pipeline, launch: Launch) -> None:
        self._owner, self._parent, self.launch = owner, parent, launch
        self.pipeline = parent.branch(self)
        self.verdicts: SimpleQueue[tuple[CaseResult | None, list[Finding]]] = SimpleQueue()
        self._told: set[str] = set()
        self.has_ended = False
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self.launch.run(self.pipeline)
        except _Stopped:
            pass
        except BaseException as error:
            self.error = error
        self.has_ended = True
        self._owner.news.put(None)

    def tick(self) -> None:
        if self._owner.is_stopping:
            raise _Stopped
        self._owner.news.put(None)

    def found(self, finding: Finding) -> None:
        self._owner.news.put(partial(self._tell_early, finding))

    def _tell_early(self, finding: Finding) -> None:
        if finding.case not in self._told:
            self._parent.reporter.found(finding)

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        self.verdicts.put((case, findings))
        self._owner.news.put(None)

    def pass_on_verdicts(self) -> None:
        while not self.verdicts.empty():
            case, findings = self.verdicts.get()
            self._told.update([case.id] if case else [])
            self._parent.reporter.finished(case, findings)


class _SideBySide:
    def __init__(self, pipeline: Pipeline, launches: Sequence[Launch]) -> None:
        self._pipeline = pipeline
        # Wakes the calling thread, which alone talks to the reporter; perhaps with a thing to do.
        self.news: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.is_stopping = False
        self._branches = [_Branch(self, pipeline, launch) for launch in launches]
        self._waiting, self._lock = list(self._branches), threading.Lock()

    def run(self, jobs: int) -> None:
        with ThreadPoolExecutor(jobs) as pool:
            try:
                # One worker keeps to the order of the report, so that verdicts go on appearing.
                for worker in range(jobs):
                    pool.submit(self._work, in_order=worker == 0)
                for branch in self._branches:
                    self._follow(branch)
            finally:
                self.is_stopping = True
                pool.shutdown()
                for branch in self._branches:
                    self._pipeline.absorb(branch.pipeline)
                for branch in self._branches:
                    branch.pass_on_verdicts()

    def _work(self, in_order: bool) -> None:
        while True:
            with self._lock:
                if self.is_stopping or not self._waiting:
                    return
                longest = max(self._waiting, key=lambda branch: branch.launch.work)
                self._waiting.remove(branch := self._waiting[0] if in_order else longest)
            branch.run()

    def _follow(self, branch: _Branch) -> None:
        while not branch.has_ended:
            branch.pass_on_verdicts()
            if errand := self.news.get():
                errand()
            self._pipeline.reporter.tick()
        branch.pass_on_verdicts()
        if branch.error:
            raise branch.error
