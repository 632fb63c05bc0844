"""The SARIF 2.1.0 report."""

import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from shmemtest.core.paths import short_path
from shmemtest.core.results import Finding, Location, Result
from shmemtest.core.rules import RULES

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


def _stack(place: Location) -> dict[str, Any]:
    return {"frames": [{"location": _location(Location(*line))} for line in place.chain()]}


def _rule(name: str, kind: str) -> dict[str, Any]:
    if not (rule := RULES.get(name)):  # An operator's own.
        return {"id": name, "shortDescription": _message(f"{kind}: {name}")}
    return {
        "id": name,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(f"{rule.summary} {rule.detail}".strip()),
        "help": _message(f"{rule.fix} For more, run `shmemtest explain {name}`."),
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.kind, *rule.other_kinds]},
    }


def _result(finding: Finding) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(finding.message + (f"; fix: {finding.fix}" if finding.fix else "")),
        "locations": [_location(place) for place in finding.locations],
    }
    if any(place.callers or place.callees for place in finding.locations):
        stacks = {tuple(place.chain()): _stack(place) for place in finding.locations}
        entry["stacks"] = list(stacks.values())
    if by := finding.suppression:
        kind = "inSource" if by.in_source else "external"
        entry["suppressions"] = [{"kind": kind, "justification": by.reason}]
    return entry


def render_sarif(result: Result) -> str:
    findings = [*result.findings, *result.suppressed_findings]
    kinds = {finding.rule: finding.kind for finding in findings}
    if result.command == "lint":
        kinds = {rule.name: rule.kind for rule in RULES.values() if rule.kind == "lint"}
    rules = [_rule(name, kind) for name, kind in kinds.items()]
    problems = [{"level": "error", "message": _message(result.error)}] if result.error else []
    problems += [{"level": "note", "message": _message(note)} for note in result.notes]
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
        "results": [_result(finding) for finding in findings],
        "properties": result.figures,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
