"""Reads a JSON report back into the result that it was drawn from."""

import json
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from shmemtest.core.cluster import MAX_BRINGUP_RANKS
from shmemtest.core.errors import ExitCode, UsageError
from shmemtest.core.files import MAX_REPORT_BYTES, read_limited
from shmemtest.core.results import Result
from shmemtest.report.json_report import FORMAT


def read_result(path: Path) -> Result:
    content = read_limited(path, MAX_REPORT_BYTES)
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not JSON: {error}") from error
    if not isinstance(stored, dict) or "format" not in stored:
        raise UsageError(f"{path} is not a report of shmemtest: it has no `format`")
    if stored["format"] != FORMAT:
        raise UsageError(f"{path} is of format {stored['format']!r}; this release reads {FORMAT}")
    try:
        result = TypeAdapter(Result).validate_python({"command": "run", "started": None} | stored)
        result.error_code = TypeAdapter(ExitCode).validate_python(stored.get("exit_code", 0))
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    for number, link in enumerate(result.links):
        for end, rank in (("source", link.source), ("target", link.target)):
            if not 0 <= rank < MAX_BRINGUP_RANKS:
                raise UsageError(f"{path}: links.{number}.{end}: there is no rank {rank}")
    own = ("format", "seed", "exit_code")
    result.figures = {k: v for k, v in stored.items() if type(v) is int and k not in own}
    result.listing = stored.get("status") == "listed"
    result.other_checks = int(stored.get("status") == "passed")
    return result
