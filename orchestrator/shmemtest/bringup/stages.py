"""Bring-up in stages, stopping at the first that fails."""

import shlex
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.sites import Sites
from shmemtest.bringup.blame import blame
from shmemtest.bringup.doctor import Doctor
from shmemtest.bringup.links import PROBES, LinkTest
from shmemtest.bringup.options import Plan
from shmemtest.bringup.soak import soak
from shmemtest.build.builder import Builder
from shmemtest.core.cases import Case
from shmemtest.core.flags import rerun_words
from shmemtest.core.options import MAX_RANKS, Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.launch.devices import DeviceRow
from shmemtest.launch.watchdog import Aborted
from shmemtest.runner.pipeline import Pipeline
from shmemtest.runner.ranks import Ranks
from shmemtest.runner.schedules import Verdict
from shmemtest.runner.suite_run import Cases
from shmemtest.suite.document import find_suite, read_suite
from shmemtest.suite.matrix import Entry, Matrix
from shmemtest.suite.selection import expand
from shmemtest.verify.layout import HEAP_GRANULE

_MODEL_RANKS = 8
_BARRIERS = 64
_SOAK_ITERATIONS = 4


class Bringup:
    def __init__(self, plan: Plan, options: Options, result: Result, reporter: Reporter) -> None:
        self._plan, self._options, self._result, self._reporter = plan, options, result, reporter
        self._pipeline = Pipeline(options, result, reporter)
        self._ranks = plan.ranks or _MODEL_RANKS
        self._table: list[DeviceRow] = []

    def run(self) -> None:
        stages: dict[str, Callable[[], None]] = {
            "doctor": self._doctor,
            "init": self._init,
            "links": self._links,
            "barrier": self._barrier,
            "collectives": self._collectives,
        }
        if self._plan.soak_seconds:
            stages["soak"] = self._soak
        statuses = self._result.sections["stages"] = dict.fromkeys(stages, "not-run")
        for name, stage in stages.items():
            self._reporter.stage(name)
            statuses[name], before = "failed", self._result.count("passed")
            stage()
            if (
                self._result.count("failed")
                or self._result.count("not-run")
                or any(f.severity == "error" for f in self._result.findings)
            ):
                return
            statuses[name] = "passed" if self._result.count("passed") > before else "skipped"

    def _conclude(self, name: str, began: float, findings: list[Finding]) -> CaseResult:
        outcome = CaseResult(f"{name}[ranks={self._ranks}]", name, self._ranks)
        outcome.wall_seconds = round(time.monotonic() - began, 3)
        words = [
            "shmemtest",
            "bringup",
            *rerun_words(replace(self._plan, ranks=self._ranks), "bringup"),
        ]
        findings = Verdict(findings, self._options.seed).record(
            outcome, lambda seed: shlex.join(words + self._options.rerun_arguments(seed, "bringup"))
        )
        self._result.cases.append(outcome)
        self._result.findings += findings
        self._reporter.finished(outcome, findings)
        return outcome

    def _doctor(self) -> None:
        doctor = Doctor(self._options, self._result, self._reporter, self._plan.ranks)
        if doctor.run() and not self._plan.ranks and doctor.devices:
            placement = self._options.placement
            each = len(placement.devices) or min(doctor.devices.values())
            slots = [slots or each for _, slots in placement.hosts] or [each]
            self._ranks = min(MAX_RANKS, sum(slots))

    def _init(self) -> None:
        began, evidence = time.monotonic(), Evidence(Sites())
        builder = self._pipeline.builder
        with closing(Ranks(self._ranks, self._options, evidence)) as ranks, suppress(Aborted):
            self._table = self._result.sections["ranks"] = ranks.join(builder, HEAP_GRANULE)
            self._reporter.rank_table(self._table)
            ranks.tear_down(evidence)
        self._conclude("init", began, evidence.findings()).output = evidence.outputs

    def _links(self) -> None:
        if self._ranks == 1:
            self._result.notes.append("one rank has no links to test")
            return
        began, evidence, plan = time.monotonic(), Evidence(Sites()), self._plan
        # Timing wants the checker off.
        options = replace(self._options, checks=False)
        hosts = [row["host"] for row in self._table]
        test = LinkTest(
            options,
            Builder(options, self._reporter.building),
            hosts,
            plan.link_bytes,
            plan.floor_gb_s,
        )
        self._reporter.starting(len(test.links))
        try:
            with suppress(Aborted):
                test.run(evidence, self._reporter.advance)
        finally:
            self._result.sections["links"] = [asdict(link) for link in test.links]
        self._reporter.link_tables(test.links, self._ranks)
        findings = evidence.findings() + blame(test.links, self._table)
        self._conclude("links", began, findings).output = evidence.outputs

    def _barrier(self) -> None:
        case = Case(str(PROBES / "barrier"), self._ranks, "int32", _BARRIERS)
        self._pipeline.run(Cases([Entry(case)]))

    def _entries(self, **axes: list[int]) -> list[Entry]:
        return expand(read_suite(find_suite("bring-up")), Matrix({"ranks": [self._ranks], **axes}))

    def _collectives(self) -> None:
        self._pipeline.run(Cases(self._entries()))

    def _soak(self) -> None:
        entries = self._entries(iterations=[_SOAK_ITERATIONS])
        seconds = (self._plan.soak_seconds or 0) / len(entries)
        self._pipeline.run(Cases(entries, partial(soak, seconds)))
