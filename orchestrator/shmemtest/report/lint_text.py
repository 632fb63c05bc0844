"""A lint's result as compilers print theirs: one line for each finding."""

from collections.abc import Iterator

from shmemtest.core.legible import for_terminal
from shmemtest.core.results import Finding, Result
from shmemtest.core.units import plural
from shmemtest.report.github import annotation


def lint_lines(result: Result, github: bool) -> Iterator[str]:
    for finding in result.findings:
        yield annotation(finding) if github else _printable(_finding_line(finding))
    yield from map(_printable, result.notes)
    yield _summary(result)


def _finding_line(finding: Finding) -> str:
    place = finding.locations[0]
    warning = "warning: " if finding.severity == "warning" else ""
    fix = f"; fix: {finding.fix}" if finding.fix else ""
    where = f"{place.file}:{place.line}:{place.column}"
    return f"{where}: {finding.rule} {warning}{finding.message}{fix}"


def _printable(line: str) -> str:
    """Keep a file name with a line break, or with bytes that are not UTF-8, on its line."""
    return for_terminal(line if line.isprintable() else repr(line)[1:-1])


def _summary(result: Result) -> str:
    errors = sum(finding.severity == "error" for finding in result.findings)
    parts = [plural(errors, "error"), plural(len(result.findings) - errors, "warning")]
    parts += [f"{n} {name}" for name in ("suppressed", "baselined") if (n := result.figures[name])]
    return f"{plural(result.other_checks, 'file')} scanned: {', '.join(parts)}"
