"""Runs one case under each seeded schedule, and sums up what they found."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from shmemtest.analysis.causes import distil, merge
from shmemtest.analysis.evidence import Evidence
from shmemtest.core.results import CaseResult, Finding
from shmemtest.launch.watchdog import Aborted


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    # The first seed that failed or, if none did, that found anything.
    seed: int
    # The ranks were lost, and any later schedules with them.
    aborted: bool = False
    suppressed: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, evidence: Evidence, seed: int, aborted: bool = False) -> "Verdict":
        findings, suppressed = evidence.sorted_findings()
        return cls(findings, seed, aborted, suppressed, evidence.notes)

    def errors(self, strict: bool) -> list[Finding]:
        return [finding for finding in self.findings if strict or finding.severity == "error"]

    def record(self, outcome: CaseResult, rerun: Callable[[int], str] | None) -> list[Finding]:
        """Set the case's status, and return the findings as belonging to it."""
        failed = self.aborted or any(finding.severity == "error" for finding in self.findings)
        outcome.status = "failed" if failed else "passed"
        if self.findings and rerun:
            outcome.rerun = rerun(self.seed)
        return [replace(finding, case=outcome.id) for finding in self.findings]


def try_schedules(
    seeds: range,
    outcome: CaseResult,
    new_evidence: Callable[[int], Evidence],
    attempt: Callable[[int, Evidence], None],
) -> Verdict:
    findings: list[Finding] = []
    suppressed: list[Finding] = []
    notes: dict[str, None] = {}
    first_seeds: dict[str, int] = {}
    schedules = 1 if len(seeds) > 1 else None
    aborted = False
    for seed in seeds:
        evidence = new_evidence(seed)
        try:
            attempt(seed, evidence)
        except Aborted:
            aborted = True
        finally:
            if "error" not in first_seeds:
                outcome.output = evidence.outputs
        one = Verdict.of(evidence, seed)
        findings = distil(findings + [replace(f, schedules=schedules) for f in one.findings])
        suppressed = merge(suppressed + [replace(f, schedules=schedules) for f in one.suppressed])
        notes |= dict.fromkeys(one.notes)
        for finding in one.findings:
            first_seeds.setdefault(finding.severity, seed)
        if aborted:
            break
    telling = first_seeds.get("error", first_seeds.get("warning", seed))
    return Verdict(findings, telling, aborted, suppressed, list(notes))
