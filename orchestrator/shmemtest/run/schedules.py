"""Runs one case under each seeded schedule, and sums up what they found."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from shmemtest.diagnose.causes import distil
from shmemtest.diagnose.evidence import Evidence
from shmemtest.launch.watchdog import Aborted
from shmemtest.results import CaseResult, Finding


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    # The first seed that failed or, if none did, that found anything.
    seed: int
    # The ranks were lost, and any later schedules with them.
    aborted: bool = False

    def record(self, outcome: CaseResult, rerun: Callable[[int], str]) -> list[Finding]:
        """Set the case's status, and return the findings as belonging to it."""
        failed = self.aborted or any(finding.severity == "error" for finding in self.findings)
        outcome.status = "failed" if failed else "passed"
        if self.findings:
            outcome.rerun = rerun(self.seed)
        return [replace(finding, case=outcome.id) for finding in self.findings]


def try_schedules(
    seeds: range,
    outcome: CaseResult,
    new_evidence: Callable[[int], Evidence],
    attempt: Callable[[int, Evidence], None],
) -> Verdict:
    findings: list[Finding] = []
    first_seeds: dict[str, int] = {}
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
        found = [replace(f, schedules=1 if len(seeds) > 1 else None) for f in evidence.findings()]
        findings = distil(findings + found)
        for finding in found:
            first_seeds.setdefault(finding.severity, seed)
        if aborted:
            break
    return Verdict(findings, first_seeds.get("error", first_seeds.get("warning", seed)), aborted)
