"""The run-time rules by name, and which of them a user may accept."""

import re
from functools import cache

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.resources import NATIVE
from shmemtest.core.results import Finding

# A hazard may be harmless in one program. A wrong output, a hang or a crash has happened.
_HAZARD_KINDS = ("race", "misuse", "out-of-bounds", "uninitialized", "capacity")
_LAUNCHERS_HAZARDS = ("put-destination", "put-source", "put-length", "put-missing", "put-unplanned")
_LAUNCHERS_FAILURES = (
    *("deadlock", "unset-flag", "queue-starved", "cross-core-wait", "signal-wait", "sync-all"),
    *("barrier", "host-collective", "stuck", "timeout", "host-silent"),
    *("crash", "signal", "exit-status", "lost", "call-failed", "unfinished-kernel"),
    *("wrong-value", "input-changed", "ranks-differ", "differs-from-mpi", "regression"),
    *("out-of-memory", "heap-too-small", "missing-barrier"),
)
# A card would hang or refuse the launch. The model goes on without the barrier or the kernel.
_STAND_INS_FOR_A_HANG = {"too-many-cores"}
_FAILURE_PREFIXES = ("output-", "layout-")
_DECLARATION = re.compile(rb'Rule\s+\w+\s*\{\s*"([a-z-]+)",\s*"([a-z0-9-]+)"\s*\}')

NEVER = "wrong outputs, deadlocks, crashes and unfinished runs cannot be suppressed"


@cache
def _model_rules() -> dict[str, str]:
    """Each rule's kind. The model's sources ship with the package, and are the one list."""
    sources = (path for path in NATIVE.rglob("*") if path.suffix in (".h", ".cpp"))
    declared = (found for path in sources for found in _DECLARATION.findall(path.read_bytes()))
    return {name.decode(): kind.decode() for kind, name in declared}


@cache
def hazard_rules() -> frozenset[str]:
    """The rules that can be suppressed."""
    models = (name for name, kind in _model_rules().items() if kind in _HAZARD_KINDS)
    return frozenset([*models, *_LAUNCHERS_HAZARDS]) - _STAND_INS_FOR_A_HANG


def is_hazard(finding: Finding) -> bool:
    """A rule may be a hazard in one run and, as with contended cores, a deadlock in another."""
    return finding.rule in _LAUNCHERS_HAZARDS or (
        finding.kind in _HAZARD_KINDS and finding.rule in hazard_rules()
    )


def is_failure_rule(name: str) -> bool:
    """Whether this is a run-time rule that cannot be suppressed."""
    known = name in _model_rules() or name in _LAUNCHERS_FAILURES
    return name not in hazard_rules() and (known or name.startswith(_FAILURE_PREFIXES))


def require_hazard_rule(name: str) -> None:
    if is_failure_rule(name):
        raise UsageError(f"{name}: {NEVER}")
    if name not in hazard_rules():
        raise UsageError(unknown_name("run-time rule", name, sorted(hazard_rules())))
