"""The strategy for the stages that test cards and links. They all run, whatever each finds."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace

from shmemtest.bench.baseline import EarlierReport
from shmemtest.bringup import health
from shmemtest.bringup.fabric import LiveFabric
from shmemtest.bringup.known_good import known_good
from shmemtest.bringup.limits import Reach, Standards
from shmemtest.bringup.options import Plan
from shmemtest.bringup.survey import Survey
from shmemtest.bringup.verdicts import card_findings, link_findings
from shmemtest.core.cluster import UNKNOWN, Condition, Inventory
from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.resources import COLLECTIVES
from shmemtest.core.results import CaseResult, Finding
from shmemtest.core.units import format_bytes, numbered
from shmemtest.operators.loader import operator_target
from shmemtest.runner.pipeline import Built, Pipeline, Unit
from shmemtest.runner.schedules import Verdict

PROBES = COLLECTIVES / "probes"
STAGES = ("init", "memory", "links", "load", "teardown")

_CARD_MEMORY_BYTES = 1 << 30
# A smaller copy takes no longer than the host needs to enqueue it, and would time that.
_MODEL_MEMORY_BYTES = 4 << 20

# Runs a stage, given its name and its work.
StageRunner = Callable[[str, Callable[[], None]], None]


class Inspection:
    def __init__(
        self,
        plan: Plan,
        ranks: int,
        earlier: EarlierReport | None,
        run_stage: StageRunner,
        rerun: Callable[[int], str],
    ) -> None:
        self._plan, self._ranks, self._earlier = plan, ranks, earlier
        self._run_stage, self._rerun = run_stage, rerun
        self._told: list[Finding] = []
        # Whether the collectives can be expected to work.
        self.is_sound = False
        self.unjudged: list[str] = []

    def plan(self, pipeline: Pipeline) -> Iterable[Unit]:
        target = operator_target(PROBES / "link", pipeline.options.engine)
        return [Unit((PROBES / "link",), replace(target, entry="shmemtest_probe"))]

    def launch(self, pipeline: Pipeline, built: Mapping[Unit, Built]) -> None:
        (probes,) = built.values()
        if not probes.product:
            pipeline.judge.conclude(None, Verdict(probes.banned, pipeline.options.seed))
            return
        self._pipeline, self._result, plan = pipeline, pipeline.result, self._plan
        on_cards = pipeline.options.backend == "ascend"
        self._memory = plan.memory_bytes or (
            _CARD_MEMORY_BYTES if on_cards else _MODEL_MEMORY_BYTES
        )
        self._result.figures |= {"link_bytes": plan.link_bytes, "memory_bytes": self._memory}
        self._fabric = LiveFabric(
            pipeline.options,
            pipeline.builder,
            self._ranks,
            (PROBES / "link", probes.product),
            plan.link_bytes,
            self._memory,
        )
        tests = (self._init, self._test_cards, self._test_links, self._test_load, self._tear_down)
        with closing(self._fabric):
            for name, test in zip(STAGES, tests, strict=True):
                if self._fabric.gave_up:
                    break
                self._stage(name, test)
        if lost := sorted(self._fabric.lost):
            pipeline.note(f"{numbered('rank', lost)} got lost, and the later tests left that out")
        self.is_sound = not (lost or self._fabric.gave_up or self._told)

    def read_health_again(self) -> None:
        """The last stage, which needs a launch only if the first reading found anything."""
        if self._result.inventory and not self._fabric.gave_up:
            readable = any(card.before != Condition() for card in self._result.inventory)
            with closing(self._fabric):
                self._stage("health", self._health if readable else lambda: None)

    def _stage(self, name: str, test: Callable[[], list[Finding] | None]) -> None:
        """A test returns None if there was nothing for it to do."""

        def work() -> None:
            began, found = time.monotonic(), test()
            lost, output = self._fabric.take_news()
            if found is None and not lost:
                return
            outcome = CaseResult(f"{name}[ranks={self._ranks}]", name, self._ranks, output=output)
            outcome.wall_seconds = round(time.monotonic() - began, 3)
            self._result.cases.append(outcome)
            verdict = Verdict(
                lost + (found or []), self._pipeline.options.seed, self._fabric.gave_up
            )
            self._pipeline.judge.conclude(outcome, verdict, self._rerun)

        self._run_stage(name, work)

    def _init(self) -> list[Finding]:
        result, taken = self._result, self._fabric.inventory()
        seats = result.ranks = self._fabric.seats
        result.inventory = [taken.get(s.rank, Inventory(s.rank, s.soc)) for s in seats]
        if not seats:
            return []
        hosts = [seat.host for seat in seats]
        for host in self._plan.detail:
            if host not in hosts:
                raise UsageError(f"--detail: {unknown_name('host', host, dict.fromkeys(hosts))}")
        for card in result.inventory:
            if card.memory_bytes != UNKNOWN and card.memory_bytes < self._memory:
                has = format_bytes(card.memory_bytes)
                raise UsageError(f"--memory-size is more than the {has} of {seats[card.rank]}")
        self._survey = Survey(self._fabric, hosts, self._standards())
        result.cards, result.links = self._survey.cards, list(self._survey.links.values())
        self._pipeline.reporter.measured("inventory")
        for note in health.unread(result.inventory):
            self._pipeline.note(note)
        trouble = (f for c in result.inventory for f in health.trouble_before(c, seats[c.rank]))
        return [*health.differences(result.inventory, seats), *trouble]

    def _standards(self) -> Standards:
        plan, known = self._plan, None
        if self._earlier:
            known = known_good(self._earlier, str(plan.baseline), self._result.ranks, self._memory)
        own: dict[Reach, float | None] = {
            "within": plan.floor_within_gb_s,
            "between": plan.floor_between_gb_s,
        }
        floors = {k: (plan.floor_gb_s or 0) if floor is None else floor for k, floor in own.items()}
        return Standards(plan.slow_below / 100, floors, known, 1 - plan.threshold / 100)

    def _news(self) -> list[Finding]:
        """The findings that earlier stages have not had."""
        survey, seats = self._survey, self._result.ranks
        found = [
            *card_findings(survey.cards, seats),
            *link_findings(survey.culprits(), survey.links, seats),
        ]
        told = [(finding.rule, finding.culprits) for finding in self._told]
        news = [finding for finding in found if (finding.rule, finding.culprits) not in told]
        self._told += news
        return news

    def _test_cards(self) -> list[Finding]:
        self._survey.test_cards()
        self._pipeline.reporter.measured("cards")
        return self._news()

    def _test_links(self) -> list[Finding] | None:
        if self._ranks == 1:
            self._pipeline.note("one rank has no links to test")
            return None
        reporter = self._pipeline.reporter
        reporter.starting(2 * (self._ranks - 1 + self._ranks % 2))
        self._survey.test_links(reporter.advance)
        self.unjudged = self._survey.limits.unjudged()
        reporter.measured("links")
        return self._news()

    def _test_load(self) -> list[Finding] | None:
        reporter = self._pipeline.reporter
        reporter.starting(self._ranks - 1 + self._ranks % 2)
        self._survey.test_load(reporter.advance)
        news = self._news()
        if not any("both" in link.gb_s for link in self._result.links):
            return news or None
        reporter.measured("load")
        return news

    def _tear_down(self) -> list[Finding]:
        self._fabric.tear_down()
        return []

    def _health(self) -> list[Finding]:
        result, taken = self._result, self._fabric.inventory()
        self._fabric.tear_down()
        result.inventory = [
            replace(card, after=taken[card.rank].before) if card.rank in taken else card
            for card in result.inventory
        ]
        self._pipeline.reporter.measured("health")
        if silent := [
            c.rank for c in result.inventory if c.after.health == UNKNOWN != c.before.health
        ]:
            self._pipeline.note(
                f"after the tests, the health of {numbered('rank', silent)} is unknown"
            )
        return [f for c in result.inventory for f in health.trouble_after(c, result.ranks[c.rank])]
