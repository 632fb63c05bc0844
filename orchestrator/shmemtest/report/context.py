"""Adds what a report needs in order to stand alone: versions and source lines, and no more."""

import platform
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path

from shmemtest.results import Location, Result

_PACKAGES = ("shmemtest", "numpy", "mpi4py", "mpich")
_LINES_AROUND = 2
_LONGEST_LINE = 200
_LARGEST_SOURCE = 8 << 20
# Past this many, findings are a listing and not something to be read one by one.
_MOST_EXCERPTS = 500


@cache
def _lines(file: str) -> list[str]:
    with suppress(OSError):
        if Path(file).is_file() and Path(file).stat().st_size <= _LARGEST_SOURCE:
            return Path(file).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    return []


def _with_excerpt(location: Location) -> Location:
    lines = _lines(location.file)
    first, last = (
        max(1, location.line - _LINES_AROUND),
        min(len(lines), location.line + _LINES_AROUND),
    )
    return replace(
        location, excerpt={n: lines[n - 1][:_LONGEST_LINE] for n in range(first, last + 1)}
    )


def complete(result: Result) -> None:
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            result.versions[name] = metadata.version(name)
    result.versions["python"] = platform.python_version()
    result.versions["system"] = f"{platform.system()} {platform.release()} {platform.machine()}"
    for finding in result.findings[:_MOST_EXCERPTS]:
        finding.locations = [_with_excerpt(location) for location in finding.locations]
