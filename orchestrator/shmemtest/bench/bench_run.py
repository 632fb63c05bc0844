"""Runs a sweep: like a suite, but timed, and with the checker off."""

from collections.abc import Sequence

import numpy as np

from shmemtest.analysis.evidence import Evidence
from shmemtest.bench.baseline import Baseline
from shmemtest.bench.sweep import message_bytes
from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import Result
from shmemtest.operators.loader import load_operator
from shmemtest.protocol.orders import Timing
from shmemtest.runner.ranks import Ranks
from shmemtest.runner.suite_run import SuiteRun, Task
from shmemtest.suite.matrix import Entry


class BenchRun(SuiteRun):
    def __init__(
        self,
        options: Options,
        result: Result,
        reporter: Reporter,
        timing: Timing,
        baseline: Baseline | None,
    ) -> None:
        super().__init__(options, result, reporter)
        self._timing, self._baseline = timing, baseline

    def run(self, entries: Sequence[Entry]) -> None:
        if self._baseline:
            new = sum(entry.case.id not in self._baseline.times for entry in entries)
            if new == len(entries):
                raise UsageError(f"{self._baseline.path} has none of these cases")
            if new:
                self.result.notes.append(f"{new} of {len(entries)} sizes are not in the baseline")
        super().run(entries)

    def open_ranks(self, count: int, evidence: Evidence) -> Ranks:
        return Ranks(count, self.options, evidence, mpi_payload=self._timing.vs_mpi)

    def run_case(self, ranks: Ranks, task: Task, seed: int, evidence: Evidence) -> None:
        case, outcome = task.case, task.outcome
        library, operator = self.libraries[case.folder], load_operator(case.folder)
        results = ranks.run(case, library, seed, evidence, timing=self._timing)
        times = np.array([result.measured.times_us for result in results])
        microseconds = max(float(times.mean(axis=1).max()), 1e-3)
        p50, p99 = np.percentile(times.max(axis=0), (50, 99))
        outcome.bytes, outcome.time_us = message_bytes(case), round(microseconds, 2)
        algbw = outcome.bytes / microseconds / 1e3
        figures = {
            "count": case.count,
            "p50_us": p50,
            "p99_us": p99,
            "algbw_gb_s": algbw,
            "busbw_gb_s": algbw * operator.bus_factor(case.ranks),
            "wrong": sum(result.mismatch.wrong_elements for result in results if result.mismatch),
        }
        if flops := operator.flops(case):
            figures["tflop_s"] = flops / microseconds / 1e6
        if results[0].measured.mpi_us:
            figures["mpi_time_us"] = max(result.measured.mpi_us or 0 for result in results)
        outcome.figures = {name: round(value, 4) for name, value in figures.items()}
        if self._baseline and (regression := self._baseline.judge(outcome)):
            evidence.add(regression)
