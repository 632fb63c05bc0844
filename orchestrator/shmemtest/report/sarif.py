"""The SARIF 2.1.0 report."""

import json
import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from shmemtest.report.text import short_path
from shmemtest.results import Finding, Location, Result

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "SRCROOT"
# In a SARIF message, brackets make links and braces make placeholders.
_MESSAGE_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_MESSAGE_ESCAPES)}


def _location(place: Location) -> dict[str, Any]:
    path = Path(short_path(place.file))
    artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": _ROOT}
    region = {"startLine": place.line} | ({"startColumn": place.column} if place.column else {})
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": path.as_uri()} if path.is_absolute() else artifact,
            "region": region,
        }
    }


def _result(finding: Finding) -> dict[str, Any]:
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(finding.message + (f"; fix: {finding.fix}" if finding.fix else "")),
        "locations": [_location(place) for place in finding.locations],
    }


def render_sarif(result: Result, rule_summaries: Mapping[str, str]) -> str:
    rules = [{"id": id, "shortDescription": _message(text)} for id, text in rule_summaries.items()]
    problems = [{"level": "error", "message": _message(result.error)}] if result.error else []
    run = {
        "tool": {"driver": {"name": "shmemtest", "version": version("shmemtest"), "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": result.status in ("passed", "failed"),
                "exitCode": int(result.exit_code),
                "toolExecutionNotifications": problems,
            }
        ],
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in result.findings],
        "properties": result.figures,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
