"""Puts a lint's outcome into the result, with all that it left unchecked."""

from collections import Counter
from collections.abc import Sequence

from shmemtest.core.paths import short_path
from shmemtest.core.results import Result, StaleEntry
from shmemtest.core.units import plural
from shmemtest.lint.engine import Outcome

# A note names this many. The JSON report has them all.
_SHOWN = 10


def record(outcome: Outcome, result: Result) -> None:
    result.findings = outcome.findings
    result.chip = ",".join(sorted(outcome.chips)) or None
    result.other_checks = len(outcome.checked)
    result.figures = {
        "files_scanned": len(outcome.checked),
        "paths_skipped": outcome.skipped.total(),
        "suppressed": outcome.suppressed,
        "baselined": outcome.baselined.total(),
    }
    result.notes += outcome.notes
    if outcome.skipped:
        reasons = ", ".join(f"{why} ({count})" for why, count in sorted(outcome.skipped.items()))
        result.notes.append(f"not scanned: {reasons}")
    _record_missing_headers(outcome, result)
    _record_stale_entries(outcome, result)


def _some(items: Sequence[str]) -> str:
    more = len(items) - _SHOWN
    return ", ".join(items[:_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _record_missing_headers(outcome: Outcome, result: Result) -> None:
    result.unresolved_includes = list(outcome.missing_headers)
    if names := list(dict.fromkeys(header.name for header in outcome.missing_headers)):
        result.notes.append(
            f"{plural(len(names), 'header')} not found, so not checked: {_some(names)}; "
            "name your own headers' folders with -I or --compile-commands"
        )


def _record_stale_entries(outcome: Outcome, result: Result) -> None:
    stale: Counter[tuple[str, str]] = Counter()
    for entry, count in sorted(outcome.stale.items()):
        stale[short_path(str(entry.file)), entry.rule] += count
    result.stale_baseline_entries = [
        StaleEntry(file, rule, count) for (file, rule), count in stale.items()
    ]
    if stale:
        places = [f"{file} ({count} {rule})" for (file, rule), count in stale.items()]
        result.notes.append(
            f"{plural(stale.total(), 'finding')} in the baseline can go: {_some(places)}; "
            "renew it with --write-baseline"
        )
