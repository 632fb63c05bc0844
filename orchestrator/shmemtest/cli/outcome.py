"""The wrapper around every command: errors become exit codes, and reports are always written."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Annotated

import typer

from shmemtest.errors import CommandError, ExitCode, Interrupted, UsageError
from shmemtest.report.json_report import render_json
from shmemtest.report.junit import render_junit
from shmemtest.results import Result

JsonOption = Annotated[
    Path | None, typer.Option("--json", metavar="FILE", help="Write a JSON report.")
]
JunitOption = Annotated[
    Path | None, typer.Option("--junit", metavar="FILE", help="Write a JUnit XML report.")
]

Report = tuple[Path | None, Callable[[Result], str]]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def standard_reports(json: Path | None, junit: Path | None) -> list[Report]:
    return [(json, render_json), (junit, render_junit)]


def _ignore_stop_signals() -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _interrupt(number: int, _frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the clean-up or the reports short.
    _ignore_stop_signals()
    raise Interrupted(number)


def _check_writable(path: Path) -> None:
    """Fail before the work starts, not after it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    if path.is_dir():
        raise UsageError(f"cannot write {path}: it is a folder")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"cannot write {path}: permission denied")


@contextmanager
def command(
    name: str, reports: list[Report], summarise: Callable[[Result], None] | None = None
) -> Iterator[Result]:
    """Yield a result to fill in. Afterwards write its reports, print its verdict and exit."""
    result = Result(name)
    writable = []
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)
    try:
        for path, render in reports:
            if path:
                _check_writable(path)
                writable.append((path, render))
        yield result
        _ignore_stop_signals()
    except (CommandError, Interrupted) as error:
        _ignore_stop_signals()
        result.stop(str(error), error.exit_code)
    except BrokenPipeError:
        result.stop("the output was closed", ExitCode.USAGE)
    for path, render in writable:
        try:
            path.write_text(render(result), encoding="utf-8")
        except OSError as error:
            result.stop(f"cannot write {path}: {error.strerror}", ExitCode.ENVIRONMENT)
    if result.error:
        print(f"error: {result.error}", file=sys.stderr)
    if summarise:
        summarise(result)
    raise typer.Exit(int(result.exit_code))
