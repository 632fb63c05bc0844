"""Outputs that are not reports, and how to tell an earlier one from any other file."""

from pathlib import Path

from shmemtest.core.results import Result
from shmemtest.report.kinds import Kind


def _is_suppressions_file(content: bytes) -> bool:
    from shmemtest.accept.file import is_suppressions_file

    return is_suppressions_file(content)


def _is_barrier_patch(content: bytes) -> bool:
    from shmemtest.bisect.patch import is_barrier_patch

    return is_barrier_patch(content)


def render_suppressions(path: Path, result: Result) -> str:
    """Return the file's text, with a line added for each finding that the run accepted anew."""
    from shmemtest.accept.file import extended

    return extended(path, result.suppressed_findings)


PATCH = Kind("--patch", "patch", _is_barrier_patch)
SUPPRESSIONS = Kind("--write-baseline", "suppressions file", _is_suppressions_file)
