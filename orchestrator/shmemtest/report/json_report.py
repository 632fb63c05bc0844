"""The JSON report."""

import json
from dataclasses import asdict
from typing import Any

from shmemtest.core.results import Result

FORMAT = 1


def _without_blanks(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    always = ("time_us", "case", "locations")
    return {key: value for key, value in pairs if key in always or value not in (None, (), {})}


def render_json(result: Result) -> str:
    origin = {"command_line": result.command_line, "started": result.started}
    document = {
        "format": FORMAT,
        "command": result.command,
        **{name: value for name, value in origin.items() if value},
        "backend": result.backend,
        "chip": result.chip,
        "seed": result.seed,
        "status": result.status,
        "exit_code": int(result.exit_code),
        "error": result.error,
        "versions": result.versions,
        **result.figures,
        **result.sections,
        "notes": result.notes,
        "cases": [asdict(case, dict_factory=_without_blanks) for case in result.cases],
        "findings": [asdict(found, dict_factory=_without_blanks) for found in result.findings],
    }
    if result.suppressed_findings:
        document["suppressed_findings"] = [
            asdict(found, dict_factory=_without_blanks) for found in result.suppressed_findings
        ]
    return json.dumps(document, indent=1) + "\n"
