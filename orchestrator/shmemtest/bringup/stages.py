"""Bring-up's stages, in order."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from shmemtest.bench.baseline import Baseline, read_earlier
from shmemtest.bench.bench_run import Bench
from shmemtest.bench.options import Sweep
from shmemtest.bench.sweep import sized
from shmemtest.bringup import inspection
from shmemtest.bringup.doctor import Doctor
from shmemtest.bringup.known_good import check_known_good
from shmemtest.bringup.options import Plan
from shmemtest.bringup.soak import soak
from shmemtest.core.cases import Case
from shmemtest.core.cluster import MAX_BRINGUP_RANKS
from shmemtest.core.errors import UsageError
from shmemtest.core.flags import rerun_words
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.resources import COLLECTIVES
from shmemtest.core.results import Result
from shmemtest.runner.pipeline import Pipeline
from shmemtest.runner.suite_run import Cases
from shmemtest.suite.document import Suite, find_suite, read_suite
from shmemtest.suite.matrix import Entry, Matrix
from shmemtest.suite.selection import expand

_MODEL_RANKS = 8
_BARRIERS = 64
_SOAK_ITERATIONS = 4
_CARD_BUS_BYTES = 256 << 20
_BUS_OPERATORS = ["all_reduce", "all_to_all"]
# Many ranks get a window that takes a whole message, since each round's layout grows with the
# square of their number.
_WIDE_WINDOW_BYTES = 2 << 30
_MOST_RANKS_IN_A_USUAL_WINDOW = 64


class Bringup:
    def __init__(self, plan: Plan, options: Options, result: Result, reporter: Reporter) -> None:
        self._plan, self._options, self._result, self._reporter = plan, options, result, reporter
        self._pipeline = Pipeline(options, result, reporter)
        self._ranks = plan.ranks or _MODEL_RANKS
        self._check_ranks()
        self._earlier = None
        if plan.baseline:
            self._earlier = read_earlier(plan.baseline, "bringup", result)
            check_known_good(self._earlier, str(plan.baseline), plan.link_bytes)
        self._bus_is_judged = False

    def run(self) -> None:
        collective = {
            "barrier": self._barrier,
            "collectives": self._collectives,
            "bandwidth": self._bandwidth,
        } | ({"soak": self._soak} if self._plan.soak_seconds else {})
        stages = self._result.stages = dict.fromkeys(
            ("doctor", *inspection.STAGES, *collective, "health"), "not-run"
        )
        self._stage("doctor", self._doctor)
        if stages["doctor"] == "failed":
            return
        cards = inspection.Inspection(
            self._plan, self._ranks, self._earlier, self._stage, self._rerun
        )
        self._pipeline.run(cards)
        for name, work in collective.items() if cards.is_sound else ():
            self._stage(name, work)
            if stages[name] == "failed":
                break
        cards.read_health_again()
        self._say_if_speed_was_judged(cards.unjudged)

    def _stage(self, name: str, work: Callable[[], None]) -> None:
        result = self._result
        self._reporter.stage(name)
        result.stages[name], cases, findings = "failed", len(result.cases), len(result.findings)
        work()
        statuses = {case.status for case in result.cases[cases:]}
        errors = any(finding.severity == "error" for finding in result.findings[findings:])
        if not errors and statuses.isdisjoint(["failed", "not-run"]):
            result.stages[name] = "passed" if "passed" in statuses else "skipped"

    def _rerun(self, seed: int) -> str:
        plan = rerun_words(replace(self._plan, ranks=self._ranks), "bringup")
        settings = self._options.rerun_arguments(seed, "bringup")
        return shlex.join(["shmemtest", "bringup", *plan, *settings])

    def _say_if_speed_was_judged(self, unjudged: list[str]) -> None:
        result = self._result
        if not any(link.gb_s for link in result.links):
            return
        groups = len(
            {result.ranks[k.source].host == result.ranks[k.target].host for k in result.links}
        )
        some_judged = self._bus_is_judged or len(unjudged) < groups
        result.speed = (
            "judged" if not unjudged else "partly judged" if some_judged else "not judged"
        )
        if unjudged:
            self._pipeline.note(
                f"speed was not judged for {' or '.join(unjudged)}: they were compared only with "
                "each other, so they pass if all are slow. Give --baseline or a --min-bandwidth"
            )

    def _doctor(self) -> None:
        doctor = Doctor(self._options, self._result, self._reporter, self._plan.ranks)
        placement = self._options.placement
        if doctor.run() and not self._plan.ranks and doctor.devices:
            each = len(placement.devices) or max(doctor.devices.values())
            self._ranks = sum([slots or each for _, slots in placement.hosts] or [each])
        elif not self._plan.ranks and placement.hosts and all(n for _, n in placement.hosts):
            self._ranks = sum(slots or 0 for _, slots in placement.hosts)
        self._check_ranks()

    def _check_ranks(self) -> None:
        self._options.check_ranks(self._ranks)
        if self._ranks > MAX_BRINGUP_RANKS:
            raise UsageError(
                f"bring-up tests every pair of up to {MAX_BRINGUP_RANKS} cards, and these are "
                f"{self._ranks}; give it a part of the hosts at a time"
            )

    @property
    def _cores(self) -> int | None:
        """A small part has fewer than a case takes by default, and must not skip its cases."""
        has = self._options.chip.vector_cores
        return has if has < Case("", self._ranks, "int32", 0).core_count else None

    def _barrier(self) -> None:
        folder = str(inspection.PROBES / "barrier")
        case = Case(folder, self._ranks, "int32", _BARRIERS, cores=self._cores)
        self._pipeline.run(Cases([Entry(case)]))

    def _entries(self, suite: Suite, **axes: list[int] | list[str]) -> list[Entry]:
        wide = (
            {"window": [_WIDE_WINDOW_BYTES]} if self._ranks > _MOST_RANKS_IN_A_USUAL_WINDOW else {}
        )
        cores = {"cores": [self._cores]} if self._cores else {}
        return expand(suite, Matrix({"ranks": [self._ranks], **wide, **cores, **axes}))

    def _collectives(self) -> None:
        self._pipeline.run(Cases(self._entries(read_suite(find_suite("bring-up")))))

    def _bandwidth(self) -> None:
        if self._ranks == 1:
            return
        plan, on_cards = self._plan, self._options.backend == "ascend"
        size = plan.bus_bytes or (_CARD_BUS_BYTES if on_cards else plan.link_bytes)
        operators = self._entries(
            Suite([Matrix()]),
            op=[str(COLLECTIVES / name) for name in _BUS_OPERATORS],
            dtype=["fp32"],
        )
        entries = list(sized(operators, [size]))
        baseline = None
        if self._earlier:
            baseline = Baseline(self._earlier, str(plan.baseline), plan.threshold)
            if not any(entry.case.id in baseline.cases for entry in entries):
                self._pipeline.note(f"{plan.baseline} has no collectives of this size and ranks")
                baseline = None
        self._bus_is_judged = bool(baseline or plan.bus_floor_gb_s)
        if not self._bus_is_judged:
            self._pipeline.note("bus bandwidth was not judged. Give --baseline or --min-busbw")
        sweep = Sweep(
            iters=10, warmup=2, check=0, floor_gb_s=plan.bus_floor_gb_s, in_place_too=False
        )
        timed = Pipeline(replace(self._options, checks=False), self._result, self._reporter)
        notes = list(self._result.notes)
        timed.run(Bench(entries, sweep, baseline, lambda _case, _options, seed: self._rerun(seed)))
        # Other stages have checked these collectives for races.
        self._result.notes[:] = [
            n for n in self._result.notes if n in notes or "--no-check" not in n
        ]

    def _soak(self) -> None:
        entries = self._entries(read_suite(find_suite("bring-up")), iterations=[_SOAK_ITERATIONS])
        seconds = (self._plan.soak_seconds or 0) / len(entries)
        self._pipeline.run(Cases(entries, partial(soak, seconds)))
