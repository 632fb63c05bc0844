"""The lint's rules by group. They are defined in core/rules/lint.py."""

from collections.abc import Iterable

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.rules import RULES as ALL_RULES
from shmemtest.core.rules.lint import HCCL_GROUP, SYNC_GROUP

RULES = {name: rule for name, rule in ALL_RULES.items() if rule.kind == "lint"}
HCCL_RULES = frozenset(rule.name for rule in HCCL_GROUP)
SYNC_RULES = frozenset(rule.name for rule in SYNC_GROUP)
SELECTABLE_RULES = HCCL_RULES | SYNC_RULES

SELECTORS = {"hccl": HCCL_RULES, "sync": SYNC_RULES} | {
    name: frozenset([name]) for name in RULES if name in SELECTABLE_RULES
}


def expand_rules(lists: Iterable[str]) -> frozenset[str]:
    """Turn comma-separated rule ids and group names into rule ids."""
    rules: set[str] = set()
    for name in (part.strip() for names in lists for part in names.split(",")):
        if name in RULES and name not in SELECTABLE_RULES:
            raise UsageError(f"rule {name!r} is always on")
        if name not in SELECTORS:
            raise UsageError(unknown_name("rule", name, SELECTORS))
        rules |= SELECTORS[name]
    return frozenset(rules)
