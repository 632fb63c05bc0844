"""Reports each cause once: merges repeats, and drops what only follows from another finding."""

from shmemtest.results import Finding

_UNFINISHED_PUT = {"missing-quiet", "signal-covers-other-put", "read-before-arrival"}
_MISPLACED_PUT = {"put-destination", "put-source", "put-length", "put-unplanned"}
# A rule, and the rules that explain it when they are about one of the same lines.
_FOLLOWS_ON_THE_SAME_LINE = {
    "overlapping-writes": _UNFINISHED_PUT | _MISPLACED_PUT | {"buffer-reuse"},
    "pending-at-free": _UNFINISHED_PUT | {"source-race"},
    "source-race": {"missing-quiet"},
    "buffer-reuse": _UNFINISHED_PUT | _MISPLACED_PUT,
    "read-before-arrival": {"missing-quiet"},
    "shared-cache-line": {"memory-race", "flag-reset", "unflushed-store"},
    "unflushed-store": {"memory-race"},
    "stale-load": {"memory-race", "read-before-arrival"},
    "leftover-set": {"double-set"},
    "global-bounds": _MISPLACED_PUT,
}
# Bytes are missing wherever a write was late, misplaced or refused.
_LEAVES_BYTES_UNWRITTEN = ("race", "wrong-offset", "out-of-bounds", "misuse", "capacity")
_FOLLOWS_FROM_KIND = {
    "never-written": _LEAVES_BYTES_UNWRITTEN,
    "put-missing": ("misuse", "out-of-bounds"),
}


def _lines(finding: Finding) -> frozenset[tuple[str, int]]:
    return frozenset((location.file, location.line) for location in finding.locations)


def _follows(finding: Finding, cause: Finding) -> bool:
    if cause.severity != "error" or cause.rule.startswith("output-"):
        return False
    if cause.kind in _FOLLOWS_FROM_KIND.get(finding.rule, ()):
        return True
    explains = cause.rule in _FOLLOWS_ON_THE_SAME_LINE.get(finding.rule, ())
    return explains and bool(_lines(finding) & _lines(cause))


def distil(findings: list[Finding]) -> list[Finding]:
    merged: dict[object, Finding] = {}
    for finding in findings:
        key = (finding.rule, finding.severity, _lines(finding))
        first = merged.setdefault(key, finding)
        if first is not finding:
            first.count += finding.count
            first.schedules = finding.schedules and finding.schedules + (first.schedules or 0)
    unique = list(merged.values())
    return [f for f in unique if not any(_follows(f, cause) for cause in unique)]
