"""Which of the run-time rules a user may accept."""

from functools import cache

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.results import Finding
from shmemtest.core.rules import RULES

NEVER = "wrong outputs, deadlocks, crashes and unfinished runs cannot be suppressed"

# What people write for a rule, though it is a kind or, with these prefixes, an operator's own.
_FAILURE_KINDS = ("deadlock", "crash", "wrong-value")
_FAILURE_PREFIXES = ("output-", "layout-")


@cache
def hazard_rules() -> frozenset[str]:
    """The rules that can be suppressed."""
    return frozenset(r.name for r in RULES.values() if r.suppressible and r.kind != "lint")


def is_hazard(finding: Finding) -> bool:
    """A rule may be a hazard in one run and, as with contended cores, a deadlock in another."""
    return finding.rule in hazard_rules() and finding.kind == RULES[finding.rule].kind


def is_failure_rule(name: str) -> bool:
    """Whether this is a run-time rule that cannot be suppressed."""
    if rule := RULES.get(name):
        return not rule.suppressible and rule.kind != "lint"
    return name in _FAILURE_KINDS or name.startswith(_FAILURE_PREFIXES)


def require_hazard_rule(name: str) -> None:
    if is_failure_rule(name):
        raise UsageError(f"{name}: {NEVER}")
    if name in RULES and RULES[name].kind == "lint":
        raise UsageError(
            f"{name} is a rule of the lint; accept it with `ignore` or `baseline` in a "
            ".shmemtest-lint.yaml above the file"
        )
    if name not in hazard_rules():
        raise UsageError(unknown_name("run-time rule", name, sorted(hazard_rules())))
