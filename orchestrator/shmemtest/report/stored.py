"""Reads a JSON report back into the result that it was drawn from."""

import json
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from shmemtest.core.errors import ExitCode, UsageError
from shmemtest.core.options import MAX_RANKS
from shmemtest.core.results import Result
from shmemtest.report.json_report import FORMAT

MAX_FILE_BYTES = 256 << 20

_SECTIONS = ("stages", "ranks", "links")


class _Link(BaseModel):
    source: Annotated[int, Field(ge=0, lt=MAX_RANKS)]
    target: Annotated[int, Field(ge=0, lt=MAX_RANKS)]
    state: str
    detail: str = ""
    gb_s: dict[str, float] = {}
    latency_us: dict[str, float] = {}


class _Sections(BaseModel):
    stages: dict[str, str] = {}
    ranks: list[dict[str, str | int]] = []
    links: list[_Link] = []


def read_result(path: Path) -> Result:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise UsageError(f"{path} is larger than 256 MiB")
        stored = json.loads(content)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not JSON: {error}") from error
    if not isinstance(stored, dict) or "format" not in stored:
        raise UsageError(f"{path} is not a report of shmemtest: it has no `format`")
    if stored["format"] != FORMAT:
        raise UsageError(f"{path} is of format {stored['format']!r}; this release reads {FORMAT}")
    try:
        result = TypeAdapter(Result).validate_python({"command": "run", "started": None} | stored)
        sections = _Sections.model_validate(stored).model_dump()
        result.error_code = TypeAdapter(ExitCode).validate_python(stored.get("exit_code", 0))
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    result.sections = {name: sections[name] for name in _SECTIONS if name in stored}
    own = ("format", "seed", "exit_code")
    result.figures = {k: v for k, v in stored.items() if type(v) is int and k not in own}
    result.listing = stored.get("status") == "listed"
    result.other_checks = int(stored.get("status") == "passed")
    return result
