"""Runs a sweep: like a suite, but timed, and with the checker off."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from shmemtest.bench.baseline import Baseline
from shmemtest.bench.options import Sweep
from shmemtest.bench.sweep import message_bytes
from shmemtest.core.cases import Case
from shmemtest.core.errors import UsageError
from shmemtest.core.flags import rerun_words
from shmemtest.core.options import Options
from shmemtest.operators.loader import load_operator
from shmemtest.protocol.orders import Timing
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.suite_run import Cases, Trial
from shmemtest.suite.axes import case_arguments
from shmemtest.suite.matrix import Entry


class Bench:
    def __init__(self, entries: Sequence[Entry], sweep: Sweep, baseline: Baseline | None) -> None:
        self._sweep, self._baseline = sweep, baseline
        self._timing = Timing(
            warmup=sweep.warmup, calls=sweep.iters, checks=sweep.check, vs_mpi=sweep.vs_mpi
        )
        self._cases = Cases(entries, self._measure, self._rerun_command, mpi_payload=sweep.vs_mpi)

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        if self._baseline:
            entries = self._cases.entries
            new = sum(entry.case.id not in self._baseline.times for entry in entries)
            if new == len(entries):
                raise UsageError(f"{self._baseline.path} has none of these cases")
            if new:
                pipeline.note(f"{new} of {len(entries)} sizes are not in the baseline")
        return self._cases.plan(pipeline)

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        self._cases.launch(pipeline, built)

    def _rerun_command(self, case: Case, options: Options, seed: int) -> str:
        # A sweep never has the checker on, so its line need not say so.
        settings = replace(options, checks=True).rerun_arguments(seed, "bench")
        sweep = rerun_words(self._sweep, "bench")
        return shlex.join(["shmemtest", "bench", *case_arguments(case), *sweep, *settings])

    def _measure(self, trial: Trial) -> None:
        case, outcome, evidence = trial.case, trial.outcome, trial.evidence
        operator, results = load_operator(case.folder), trial.run(self._timing)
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
