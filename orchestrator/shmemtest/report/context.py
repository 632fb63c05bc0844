"""Adds what a report needs in order to stand alone: versions and source lines, and no more."""

import platform
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import metadata

from shmemtest.core.files import source_lines
from shmemtest.core.results import Location, Result

_PACKAGES = ("shmemtest", "numpy", "mpi4py", "mpich")
_LINES_AROUND = 2
_LONGEST_LINE = 200
# Past this many, findings are a listing and not something to be read one by one.
_MOST_EXCERPTS = 500


def _with_excerpt(location: Location, lines: list[str]) -> Location:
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
    lines = cache(source_lines)
    for finding in [*result.findings, *result.suppressed_findings][:_MOST_EXCERPTS]:
        finding.locations = [_with_excerpt(at, lines(at.file)) for at in finding.locations]
