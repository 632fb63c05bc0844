"""Findings as plain text, shared by the terminal and the JUnit report."""

import sys

from shmemtest.core.legible import for_terminal, recode
from shmemtest.core.paths import short_path
from shmemtest.core.results import Finding, Location, Result
from shmemtest.core.rules import RULES
from shmemtest.core.units import plural


def print_error(result: Result) -> None:
    if result.error:
        print(for_terminal(f"error: {result.error}"), file=sys.stderr)


def location_line(location: Location) -> str:
    rank = None if location.rank is None else f"rank {location.rank}"
    pipe = location.pipe and f"pipe {location.pipe}"
    place = (
        f"{location.action or ''} at {recode(short_path(location.file))}:{location.line}".lstrip()
    )
    return ", ".join(part for part in (place, rank, location.core, pipe) if part)


def finding_lines(finding: Finding) -> list[str]:
    """What happened, where, and what would fix it."""
    lines = finding.message.splitlines()
    for location in finding.locations:
        lines.append(location_line(location))
        lines += [f"  which runs {recode(short_path(callee))}" for callee in location.callees]
        lines += [f"  called from {recode(short_path(caller))}" for caller in location.callers]
    if finding.fix:
        first, *rest = finding.fix.splitlines()
        lines += [f"fix: {first}", *(f"  {line}" for line in rest)]
    return lines


def explain_command(findings: list[Finding]) -> str | None:
    """The command that says more of the findings' rules. An operator's own rule has no entry."""
    names = dict.fromkeys(finding.rule for finding in findings if finding.rule in RULES)
    return " ".join(["shmemtest", "explain", *names]) if names else None


def suppressed_line(finding: Finding) -> str:
    places = dict.fromkeys(f"{recode(short_path(at.file))}:{at.line}" for at in finding.locations)
    where = f" at {' and '.join(places)}" if places else ""
    reason = f": {finding.suppression.reason}" if finding.suppression else ""
    return f"{finding.rule}{where}{reason}"


def suppressed_count(result: Result) -> str:
    return f"{plural(result.suppressed, 'finding')} suppressed"


def finding_title(finding: Finding) -> str:
    title = finding.kind if finding.rule == finding.kind else f"{finding.kind} [{finding.rule}]"
    warning = "warning: " if finding.severity == "warning" else ""
    often = [f"{finding.count} times"] * (finding.count > 1)
    often += [f"in {plural(finding.schedules, 'schedule')}"] if finding.schedules else []
    return warning + title + (f" ({', '.join(often)})" if often else "")
