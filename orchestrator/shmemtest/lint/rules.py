"""Every rule's id, group and severity."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.results import Severity


class Rule(NamedTuple):
    id: str
    # The "input" rules are about the lint's own input, and cannot be turned off.
    group: Literal["hccl", "sync", "input"]
    severity: Severity
    summary: str


RULES = {
    rule.id: rule
    for rule in (
        Rule("hccl-literal", "hccl", "error", "Text that a reviewer's grep for HCCL finds"),
        Rule("hccl-type", "hccl", "error", "The Hccl type, an alias of it, or a support type"),
        Rule("hccl-call", "hccl", "error", "A call on an Hccl object"),
        Rule("hccl-context", "hccl", "error", "Access to the HCCL context"),
        Rule("hccl-tiling", "hccl", "error", "HCCL's tiling types"),
        Rule("hccl-host-api", "hccl", "error", "HCCL's host functions and types"),
        Rule("hccl-include", "hccl", "error", "An include of an HCCL header"),
        Rule("hccl-link", "hccl", "error", "Linking or loading the HCCL library"),
        Rule("hccl-python-backend", "hccl", "warning", "A Python process group on HCCL"),
        Rule("l0c-read-unsynced", "sync", "warning", "An L0C read without the chip's edges"),
        Rule("flag-unpaired", "sync", "warning", "A SetFlag or WaitFlag with no partner"),
        Rule("flag-id-reserved", "sync", "warning", "A literal flag id that the system uses"),
        Rule("flag-id-range", "sync", "error", "A literal flag id that does not exist"),
        Rule("udma-no-quiet", "sync", "warning", "A UDMA transfer with no quiet anywhere"),
        Rule("chip-lacks-api", "sync", "warning", "An API that the chip lacks"),
        Rule("unreadable-file", "input", "error", "A file or folder that could not be checked"),
        Rule("bad-suppression", "input", "error", "A suppression without a rule or a reason"),
        Rule("unused-suppression", "input", "warning", "A suppression that hides nothing"),
    )
}
HCCL_RULES = frozenset(rule.id for rule in RULES.values() if rule.group == "hccl")
SYNC_RULES = frozenset(rule.id for rule in RULES.values() if rule.group == "sync")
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
