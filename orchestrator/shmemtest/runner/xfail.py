"""A case that its suite expects to fail. It never counts as passed, and passing is an error."""

from collections.abc import Callable
from dataclasses import replace

from shmemtest.core.results import CaseResult, Finding
from shmemtest.runner.pipeline import Pipeline
from shmemtest.runner.schedules import Verdict

# These say nothing about the kernel's fault, so no mark excuses them.
_OTHER_KINDS = ("environment", "lint")
_OTHER_RULES = ("lost", "host-silent")


def _is_of_the_kernel(finding: Finding, on_model: bool) -> bool:
    # The model gives a crash its line. A signal without one may be the out-of-memory killer's.
    if finding.rule == "signal" and on_model:
        return bool(finding.locations)
    return finding.kind not in _OTHER_KINDS and finding.rule not in _OTHER_RULES


def conclude_xfail(
    pipeline: Pipeline,
    outcome: CaseResult,
    verdict: Verdict,
    reason: str,
    rerun: Callable[[int], str],
) -> None:
    errors = verdict.errors(pipeline.options.strict)
    if not errors and not verdict.aborted:
        passing = Finding(
            "misuse",
            "unexpected-pass",
            f"the case passed, but its suite expects it to fail: {reason}",
            fix="remove `xfail` from the suite, or narrow it to the cases that still fail",
        )
        verdict = replace(verdict, findings=[*verdict.findings, passing])
    on_model = pipeline.options.backend == "cpu"
    if not errors or not all(_is_of_the_kernel(found, on_model) for found in errors):
        pipeline.judge.conclude(outcome, verdict, rerun)
        return
    pipeline.judge.discard(outcome)
    rules = ", ".join(dict.fromkeys(finding.rule for finding in errors))
    outcome.status, outcome.reason = "skipped", f"failed as expected, with {rules}: {reason}"
    outcome.rerun = rerun(verdict.seed)
    pipeline.reporter.finished(outcome, [])
