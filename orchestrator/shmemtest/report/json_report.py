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
    tables = {
        "stages": result.stages,
        "speed": result.speed,
        "ranks": [*map(asdict, result.ranks)],
        "inventory": [*map(asdict, result.inventory)],
        "cards": [*map(asdict, result.cards)],
        # A pod has too many links for `asdict`, which copies each field.
        "links": [*map(vars, result.links)],
        "coverage": result.coverage and asdict(result.coverage),
        "unresolved_includes": [*map(asdict, result.unresolved_includes)],
        "stale_baseline_entries": [*map(asdict, result.stale_baseline_entries)],
    }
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
        **{name: table for name, table in tables.items() if table},
        "notes": result.notes,
        "cases": [asdict(case, dict_factory=_without_blanks) for case in result.cases],
        "findings": [asdict(found, dict_factory=_without_blanks) for found in result.findings],
    }
    if result.suppressed_findings:
        document["suppressed_findings"] = [
            asdict(found, dict_factory=_without_blanks) for found in result.suppressed_findings
        ]
    return json.dumps(document, indent=1) + "\n"
