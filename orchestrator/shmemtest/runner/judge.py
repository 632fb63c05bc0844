"""From a case's evidence to its verdict: what every command that runs kernels shares."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from shmemtest.accept.acceptance import Acceptance
from shmemtest.analysis.causes import cause_of
from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.sites import Sites
from shmemtest.analysis.timeline import Timeline
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.runner.schedules import Verdict

# A case that ends this soon after a finding tells of it once, with its verdict.
_GRACE_SECONDS = 0.5


@dataclass
class _OpenCase:
    # Keeps the case's id() from being reused.
    outcome: CaseResult | None
    with_news: dict[int, Evidence] = field(default_factory=dict)
    due: float = 0
    told: dict[object, Finding] = field(default_factory=dict)


class Judge:
    def __init__(
        self, options: Options, result: Result, reporter: Reporter, timeline: Timeline | None = None
    ) -> None:
        self._options, self._result, self._reporter = options, result, reporter
        self._timeline = timeline
        self.acceptance = Acceptance(options.suppressions, options.accept_everything)
        self._open: dict[int, _OpenCase] = {}
        self.sites = Sites()
        result.figures.setdefault("suppressed", 0)

    def evidence(
        self, outcome: CaseResult | None, seed: int | None = None, show_output: bool = False
    ) -> Evidence:
        """For one schedule of a case or, given None, for what happens outside the cases."""
        case = self._open.setdefault(id(outcome), _OpenCase(outcome))
        evidence = Evidence(
            self.sites,
            self._reporter.output if show_output else None,
            accept=self.acceptance.of,
            on_finding=partial(self._hear, case),
            tick=self._tell_what_is_due,
        )
        if self._timeline and outcome:
            self._timeline.follow(evidence, f"{outcome.id} seed {seed}")
        return evidence

    @staticmethod
    def _hear(case: _OpenCase, evidence: Evidence) -> None:
        if not case.with_news:
            case.due = time.monotonic() + _GRACE_SECONDS
        case.with_news[id(evidence)] = evidence

    def _tell_what_is_due(self) -> None:
        self._reporter.tick()
        for case in self._open.values():
            if case.with_news and time.monotonic() >= case.due:
                with_news, case.with_news = case.with_news, {}
                for evidence in with_news.values():
                    self._tell(case, evidence.findings())

    def _tell(self, case: _OpenCase, findings: list[Finding]) -> None:
        for found in self._as_asked(findings):
            if cause_of(found) not in case.told:
                finding = replace(found, case=case.outcome.id if case.outcome else None)
                case.told[cause_of(found)] = finding
                # In the result at once, so that a run that is interrupted still reports it.
                self._result.findings.append(finding)
                self._reporter.found(finding)

    def _as_asked(self, findings: list[Finding]) -> list[Finding]:
        if not self._options.strict:
            return findings
        return [replace(finding, severity="error") for finding in findings]

    def discard(self, outcome: CaseResult | None) -> None:
        """Forget a case's evidence, and take back what it has put in the result so far."""
        if (case := self._open.pop(id(outcome), None)) and case.told:
            early, findings = set(map(id, case.told.values())), self._result.findings
            findings[:] = [finding for finding in findings if id(finding) not in early]

    def conclude(
        self,
        outcome: CaseResult | None,
        verdict: Verdict,
        rerun: Callable[[int], str] | None = None,
    ) -> None:
        """Set the case's status, and put what was found in the result and before the user."""
        result = self._result
        self.discard(outcome)
        self.acceptance.forget_sources()
        findings = self._as_asked(verdict.findings)
        if outcome:
            findings = replace(verdict, findings=findings).record(outcome, rerun)
        result.findings += findings
        owner = outcome.id if outcome else None
        result.suppressed_findings += [replace(found, case=owner) for found in verdict.suppressed]
        result.figures["suppressed"] = len(result.suppressed_findings)
        if verdict.notes:
            result.notes[:] = dict.fromkeys([*result.notes, *verdict.notes])
        self._reporter.finished(outcome, findings)
