"""Reports each cause once: merges repeats, and drops what only follows from another finding."""

from collections import defaultdict
from dataclasses import replace

from shmemtest.analysis.chains import SHIPPED_HELPERS
from shmemtest.core.results import Finding, Location

_UNFINISHED_PUT = {"missing-quiet", "signal-covers-other-put", "read-before-arrival"}
_MISPLACED_PUT = {"put-destination", "put-source", "put-length", "put-unplanned"}
# A rule, and the rules that explain it when they are about one of the same lines.
_FOLLOWS_ON_THE_SAME_LINE = {
    "overlapping-writes": _UNFINISHED_PUT | _MISPLACED_PUT | {"buffer-reuse"},
    "pending-at-free": _UNFINISHED_PUT | {"source-race"},
    "source-race": {"missing-quiet"},
    "buffer-reuse": _UNFINISHED_PUT | _MISPLACED_PUT,
    "read-before-arrival": {"missing-quiet"} | _MISPLACED_PUT,
    "shared-cache-line": {"memory-race", "flag-reset", "unflushed-store"},
    "unflushed-store": {"memory-race"},
    "stale-load": {"memory-race", "read-before-arrival"},
    "peer-outside-call": {"missing-quiet"},
    "memory-race": _MISPLACED_PUT,
    "leftover-set": {"double-set"},
    "global-bounds": _MISPLACED_PUT,
    "signal": {"device-pointer", "failed-allocation"},
}
# Bytes are missing after a write was late or refused.
_LEAVES_BYTES_UNWRITTEN = ("race", "out-of-bounds", "misuse", "capacity")
# These are explained whichever was found first: puts are held against the layout only later.
_FOLLOWS_FROM_KIND = {
    "never-written": ("wrong-offset",),
    "put-missing": ("misuse", "out-of-bounds"),
}
# After one of these no barrier means what it should.
_BREAKS_BARRIERS = {"shared-barrier", "too-many-cores"}
_NEEDS_BARRIERS = ("race", "deadlock", "uninitialized")


def _place(location: Location) -> object:
    """Two faults in a library are two, even under one line of the user's."""
    innermost = (line for line in location.chain() if not line[0].startswith(SHIPPED_HELPERS))
    return location.file, location.line, next(innermost, None)


def cause_of(finding: Finding) -> object:
    """Equal for findings that are reported as one."""
    in_source = finding.suppression and finding.suppression.in_source
    return finding.rule, finding.severity, frozenset(map(_place, finding.locations)), in_source


def merge(findings: list[Finding]) -> list[Finding]:
    merged: dict[object, Finding] = {}
    for finding in findings:
        key = cause_of(finding)
        if not (first := merged.get(key)):
            merged[key] = replace(finding)
            continue
        first.count += finding.count
        first.schedules = finding.schedules and finding.schedules + (first.schedules or 0)
        if first.suppression and finding.suppression:
            both = dict.fromkeys(first.suppression.ids + finding.suppression.ids)
            first.suppression = replace(first.suppression, ids=tuple(both))
    return list(merged.values())


def _marks(finding: Finding) -> set[object]:
    """Findings share a line if they lead with it, or if they have the same whole chain."""
    lines: set[object] = {(at.file, at.line) for at in finding.locations}
    return lines | {tuple(at.chain()) for at in finding.locations}


def _lost_a_write(unwritten: Finding, causes: list[Finding]) -> bool:
    """A cause explains unwritten bytes if it was found before them, or is about the same read."""
    is_earlier = True
    for cause in causes:
        is_earlier &= cause is not unwritten
        if cause.kind in _LEAVES_BYTES_UNWRITTEN and (
            is_earlier or not _marks(cause).isdisjoint(_marks(unwritten))
        ):
            return True
    return False


def distil(findings: list[Finding]) -> list[Finding]:
    unique = merge(findings)
    causes = [f for f in unique if f.severity == "error" and not f.rule.startswith("output-")]
    kinds = {cause.kind for cause in causes}
    marks: dict[str, set[object]] = defaultdict(set)
    for cause in causes:
        marks[cause.rule] |= _marks(cause)
    barriers_broken = not _BREAKS_BARRIERS.isdisjoint(marks)

    def follows(finding: Finding) -> bool:
        if barriers_broken and finding.kind in _NEEDS_BARRIERS:
            return finding.rule not in _BREAKS_BARRIERS
        if finding.rule == "never-written" and _lost_a_write(finding, causes):
            return True
        explaining = _FOLLOWS_ON_THE_SAME_LINE.get(finding.rule, ())
        return not kinds.isdisjoint(_FOLLOWS_FROM_KIND.get(finding.rule, ())) or any(
            not _marks(finding).isdisjoint(marks[rule]) for rule in explaining
        )

    return [finding for finding in unique if not follows(finding)]
