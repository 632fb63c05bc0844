"""A result as JSON or as text, and a result from its JSON."""

import json
from pathlib import Path
from typing import Any

from shmemtest.core.legible import for_terminal
from shmemtest.core.results import Result
from shmemtest.core.settings import PathName
from shmemtest.report.json_report import render_json
from shmemtest.report.text import finding_lines, finding_title, suppressed_count, suppressed_line

_OUTPUT_LINES_SHOWN = 10


def read_report(file: PathName) -> Result:
    """Return the result that `--json` wrote to the file."""
    from shmemtest.report.stored import read_result

    return read_result(Path(file))


def as_json(result: Result) -> dict[str, Any]:
    """Return what `--json` would hold."""
    document: dict[str, Any] = json.loads(render_json(result))
    return document


def explain(result: Result) -> str:
    """Return the findings as text, errors first, with a command that reruns each case."""
    lines = []
    for case in [*result.cases, None]:
        found = [f for f in result.findings if f.case == (case and case.id)]
        for finding in sorted(found, key=lambda finding: finding.severity != "error"):
            lines.append(f"{finding.case or 'outside any case'}  {finding_title(finding)}")
            lines += [f"  {line}" for line in finding_lines(finding)]
        if case and found:
            for rank, text in case.output.items():
                last = text.splitlines()[-_OUTPUT_LINES_SHOWN:]
                lines += [f"  [rank {rank}] {line}" for line in last]
            lines.append(f"  rerun: {case.rerun}")
        elif case and case.status != "passed":
            lines.append(f"{case.id}  {case.status} {case.reason or ''}".rstrip())
    if result.suppressed:
        lines.append(suppressed_count(result))
        lines += [f"  {suppressed_line(finding)}" for finding in result.suppressed_findings]
    lines += [f"note: {note}" for note in result.notes] if lines else []
    return for_terminal("\n".join(lines))
