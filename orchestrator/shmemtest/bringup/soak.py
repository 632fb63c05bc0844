"""Repeats cases on the same ranks, with a new seed each time, until a time is up."""

import time

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import Result
from shmemtest.runner.ranks import Ranks
from shmemtest.runner.suite_run import SuiteRun, Task

# Memory is first noted after this many rounds, when the allocators have settled.
_WARM_ROUNDS = 3


class SoakRun(SuiteRun):
    def __init__(
        self, options: Options, result: Result, reporter: Reporter, seconds_per_case: float
    ) -> None:
        super().__init__(options, result, reporter)
        self._seconds = seconds_per_case

    def run_case(self, ranks: Ranks, task: Task, seed: int, evidence: Evidence) -> None:
        deadline, figures = time.monotonic() + self._seconds, task.outcome.figures
        figures["rounds"] = 0
        while not figures["rounds"] or (time.monotonic() < deadline and not evidence.findings()):
            task.seed = seed + int(figures["rounds"])
            results = ranks.run(task.case, self.libraries[task.case.folder], task.seed, evidence)
            figures["rounds"] += 1
            figures["resident_bytes_last"] = max(
                result.measured.resident_bytes for result in results
            )
            if figures["rounds"] <= _WARM_ROUNDS:
                figures["resident_bytes_first"] = figures["resident_bytes_last"]
