"""Runs a sweep: like a suite, but timed, and with the checker off."""

import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from shmemtest.bench.baseline import Baseline
from shmemtest.bench.options import Sweep
from shmemtest.bench.spread import stragglers
from shmemtest.bench.sweep import message_bytes
from shmemtest.core.cases import Case
from shmemtest.core.errors import UsageError
from shmemtest.core.flags import rerun_words
from shmemtest.core.options import Options
from shmemtest.core.results import CaseResult, Finding
from shmemtest.core.units import numbered, plural
from shmemtest.operators.contract import root_of
from shmemtest.operators.loader import load_operator
from shmemtest.protocol.orders import CaseDone, Timing
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.suite_run import Cases, Trial
from shmemtest.suite.axes import case_arguments
from shmemtest.suite.matrix import Entry

# What looks slow is measured again after each of these pauses, in seconds.
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4)
_IN_PLACE = "in_place_"


@dataclass(frozen=True)
class _Run:
    figures: dict[str, float]
    ranks: list[CaseDone]


def _figures(case: Case, ranks: list[CaseDone]) -> dict[str, float]:
    operator = load_operator(case.folder)
    times = np.array([rank.measured.times_us for rank in ranks])
    microseconds = max(float(times.mean(axis=1).max()), 1e-3)
    algbw = message_bytes(case) / microseconds / 1e3
    figures = {
        "time_us": microseconds,
        **{f"p{n}_us": float(np.percentile(times.max(axis=0), n)) for n in (25, 50, 75, 99)},
        "algbw_gb_s": algbw,
        "busbw_gb_s": algbw * operator.bus_factor(case.ranks // case.teams),
        "wrong": sum(rank.mismatch.wrong_elements for rank in ranks if rank.mismatch),
    }
    if flops := operator.flops(case):
        figures["tflop_s"] = flops / microseconds / 1e6
    if ranks[0].measured.mpi_us:
        figures["mpi_time_us"] = max(rank.measured.mpi_us or 0 for rank in ranks)
    return {name: round(value, 4) for name, value in figures.items()}


class Bench:
    def __init__(
        self,
        entries: Sequence[Entry],
        sweep: Sweep,
        baseline: Baseline | None,
        rerun: Callable[[Case, Options, int], str] | None = None,
    ) -> None:
        self._sweep, self._baseline = sweep, baseline
        self._cases = Cases(entries, self._measure, rerun or self._rerun, mpi_payload=sweep.vs_mpi)
        self._timed: list[CaseResult] = []

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        if self._baseline:
            entries = self._cases.entries
            new = sum(entry.case.id not in self._baseline.cases for entry in entries)
            if new == len(entries):
                raise UsageError(f"{self._baseline.name} has none of these cases")
            if new:
                pipeline.note(f"{new} of {len(entries)} sizes are not in the baseline")
        return self._cases.plan(pipeline)

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        self._cases.launch(pipeline, built)
        for count in dict.fromkeys(outcome.ranks for outcome in self._timed):
            outcomes = [outcome for outcome in self._timed if outcome.ranks == count]
            votes = Counter(rank for one in outcomes for rank in stragglers(one.own_put_us))
            if slow := [rank for rank, times in votes.items() if 2 * times > len(outcomes)]:
                pipeline.note(
                    f"straggler: of {count} ranks, {numbered('rank', slow)} took over three times "
                    f"as long as the quickest for a put, in {min(votes[r] for r in slow)} of "
                    f"{plural(len(outcomes), 'size')}. `shmemtest bringup` tells a slow card from "
                    "a slow link"
                )

    def _rerun(self, case: Case, options: Options, seed: int) -> str:
        own = rerun_words(self._sweep, "bench")
        # A sweep never has the checker on, so its line need not say so.
        settings = replace(options, checks=True).rerun_arguments(seed, "bench")
        return shlex.join(["shmemtest", "bench", *case_arguments(case), *own, *settings])

    def _measure(self, trial: Trial) -> None:
        case, outcome, operator = trial.case, trial.outcome, load_operator(trial.case.folder)
        best = self._best_run(trial, "")
        outcome.bytes, outcome.time_us = message_bytes(case), round(best.figures.pop("time_us"), 2)
        outcome.figures = {"count": case.count, **best.figures}
        root = root_of(case.team_of(0)[0]) if operator.takes("root") else -1
        outcome.labels = {"type": case.dtype, "redop": case.reduce or "none", "root": str(root)}
        if case.symmetric:
            outcome.labels["buffers"] = "symmetric"
        measured = [rank.measured for rank in best.ranks]
        outcome.rank_times_us = tuple(round(float(np.mean(m.times_us)), 2) for m in measured)
        outcome.own_put_us = tuple(round(m.own_put_us, 2) for m in measured if m.own_put_us)
        self._timed.append(outcome)
        if self._baseline and (earlier := self._baseline.cases.get(outcome.id)):
            outcome.figures["baseline_time_us"] = earlier.time_us or 0
        can_be_in_place = "in_place" in operator.features() and not case.sequence
        if self._sweep.in_place_too and can_be_in_place and not trial.evidence.findings():
            twin = self._best_run(replace(trial, case=replace(case, in_place=True)), _IN_PLACE)
            outcome.figures |= {_IN_PLACE + name: value for name, value in twin.figures.items()}
            if any(rank.mismatch for rank in twin.ranks):
                outcome.reason = "its output is right out of place, and wrong in place"

    def _best_run(self, trial: Trial, prefix: str) -> _Run:
        """Time the case, and again while it looks too slow. The best run is judged."""
        sweep, runs = self._sweep, []
        timing = Timing(
            warmup=sweep.warmup,
            calls=sweep.iters,
            checks=sweep.check,
            vs_mpi=sweep.vs_mpi and not prefix,
        )
        for pause in (0, *_PAUSES):
            time.sleep(pause)
            ranks = trial.run(timing)
            runs.append(run := _Run(_figures(trial.case, ranks), ranks))
            wrong = any(rank.mismatch for rank in ranks)
            if wrong or not self._complaint(trial.outcome.id, run, prefix):
                return run
        best = min(runs, key=lambda run: run.figures["p25_us"])
        if finding := self._complaint(trial.outcome.id, best, prefix):
            trial.evidence.add(finding)
        return best

    def _complaint(self, case_id: str, run: _Run, prefix: str) -> Finding | None:
        floor, busbw = self._sweep.floor_gb_s, run.figures["busbw_gb_s"]
        if floor and busbw < floor:
            message = f"the bus bandwidth is {busbw:.2f} GB/s{' in place' * bool(prefix)}"
            return Finding("performance", "slow-collective", f"{message}; the floor is {floor:g}")
        if self._baseline:
            return self._baseline.judge(case_id, run.figures["p25_us"], prefix)
        return None
