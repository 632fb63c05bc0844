"""The kinds of file that options write, and how to tell an earlier one from any other file."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from shmemtest.report.lcov import HEADER


class Kind(NamedTuple):
    option: str
    name: str
    # Given the file's contents.
    recognises: Callable[[bytes], bool]


def _document(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _is_json_report(content: bytes) -> bool:
    match _document(content):
        case {"format": int(), "command": str(), "cases": list(), "findings": list()}:
            return True
    return False


def _is_sarif(content: bytes) -> bool:
    match _document(content):
        case {"runs": [{"tool": {"driver": {"name": "shmemtest"}}}]}:
            return True
    return False


def _is_lint_baseline(content: bytes) -> bool:
    match _document(content):
        case {"lint_baseline": int(), "entries": list()}:
            return True
    return False


def _is_junit(content: bytes) -> bool:
    suites = re.findall(rb"<testsuite\s[^>]*", content)
    ours = all(b' name="shmemtest.' in suite for suite in suites)
    return bool(suites and ours and _starts(rb"<\?xml[^>]*>\s*<testsuites>", content))


def _is_page(content: bytes) -> bool:
    head = rb"<!doctype html>\s*<html[^>]*>\s*<head>\s*(<meta[^>]*>\s*)*<title>shmemtest [a-z ]+: "
    return _starts(head, content)


def _is_trace(content: bytes) -> bool:
    """By its two ends, because a trace can be too large to parse in passing."""
    ends = re.search(rb'"clock": "order of events on the CPU model[^"]*"}}\s*\Z', content[-200:])
    return bool(ends) and _starts(rb'{"traceEvents": ', content)


def _starts(pattern: bytes, content: bytes) -> bool:
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*" + pattern, content))


_SPEEDS = ("time_us", "algbw_gb_s", "busbw_gb_s", "wrong")
CSV_COLUMNS = (
    *("op", "ranks", "size", "count", "type", "redop", "root", *_SPEEDS),
    *(f"in_place_{name}" for name in _SPEEDS),
    *(
        "p50_us",
        "p99_us",
        "tflop_s",
        "mpi_time_us",
        "baseline_time_us",
        "status",
        "backend",
        "chip",
    ),
)

CSV = Kind("--csv", "CSV table", partial(_starts, ",".join(CSV_COLUMNS).encode() + rb"\r?\n"))
JSON = Kind("--json", "JSON report", _is_json_report)
JUNIT = Kind("--junit", "JUnit report", _is_junit)
HTML = Kind("--html", "HTML report", _is_page)
SARIF = Kind("--sarif", "SARIF report", _is_sarif)
COVERAGE = Kind("--coverage", "coverage file", lambda content: content.startswith(HEADER.encode()))
TRACE = Kind("--trace", "trace", _is_trace)
LINT_BASELINE = Kind("--write-baseline", "lint baseline", _is_lint_baseline)
