"""The kinds of file that options write, and how to tell an earlier one from any other file."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple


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


def _is_suppressions_file(content: bytes) -> bool:
    from shmemtest.accept.file import is_suppressions_file

    return is_suppressions_file(content)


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


def _is_barrier_patch(content: bytes) -> bool:
    """One that adds barriers, with braces where they need them, and changes nothing else."""
    from shmemtest.bisect.patch import BARRIER

    lines = [line for line in content.split(b"\n") if not line.startswith((b"--- a/", b"+++ b/"))]
    old, new = (
        b"".join(line[1:] for line in lines if line[:1] in (b" ", sign)) for sign in (b"-", b"+")
    )
    added = re.compile(re.escape(BARRIER) + rb"|[\s{}]")
    return (
        content.startswith(b"--- a/")
        and new.count(BARRIER) > old.count(BARRIER)
        and added.sub(b"", old) == added.sub(b"", new)
    )


def _starts(pattern: bytes, content: bytes) -> bool:
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*" + pattern, content))


JSON = Kind("--json", "JSON report", _is_json_report)
JUNIT = Kind("--junit", "JUnit report", _is_junit)
HTML = Kind("--html", "HTML report", _is_page)
SARIF = Kind("--sarif", "SARIF report", _is_sarif)
TRACE = Kind("--trace", "trace", _is_trace)
PATCH = Kind("--patch", "patch", _is_barrier_patch)
LINT_BASELINE = Kind("--write-baseline", "lint baseline", _is_lint_baseline)
SUPPRESSIONS = Kind("--write-baseline", "suppressions file", _is_suppressions_file)
