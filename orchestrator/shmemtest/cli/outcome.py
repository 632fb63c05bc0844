"""The wrapper around every command: errors become exit codes, and reports are always written."""

import io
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
from shmemtest.report.context import complete
from shmemtest.report.json_report import render_json
from shmemtest.report.junit import render_junit
from shmemtest.report.text import print_error
from shmemtest.results import Result

JsonOption = Annotated[
    Path | None, typer.Option("--json", metavar="FILE", help="Write a JSON report.")
]
JunitOption = Annotated[
    Path | None, typer.Option("--junit", metavar="FILE", help="Write a JUnit XML report.")
]

HtmlOption = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Write a report as one page.")
]

Report = tuple[Path | None, Callable[[Result], str]]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def _render_html(result: Result) -> str:
    from shmemtest.report.html import render_html

    return render_html(result)


def standard_reports(
    json: Path | None, junit: Path | None, html: Path | None = None
) -> list[Report]:
    return [(json, render_json), (junit, render_junit), (html, _render_html)]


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


class Invocation:
    """One use of a command: the result to fill in, and what to do with it at the end."""

    def __init__(self, name: str) -> None:
        self.result = Result(name)
        self.summarise: Callable[[Result], None] = print_error
        self._reports: list[tuple[Path, Callable[[Result], str]]] = []

    def add_report(self, path: Path | None, render: Callable[[Result], str]) -> None:
        if path:
            _check_writable(path)
            self._reports.append((path, render))

    def write_reports(self) -> None:
        if self._reports:
            complete(self.result)
        for path, render in self._reports:
            try:
                path.write_text(render(self.result), encoding="utf-8", errors="replace")
            except OSError as error:
                self.result.stop(f"cannot write {path}: {error.strerror}", ExitCode.ENVIRONMENT)


@contextmanager
def command(name: str, reports: list[Report]) -> Iterator[Invocation]:
    """However the body ends, write the reports, print the verdict and exit."""
    invocation = Invocation(name)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        for number in _STOP_SIGNALS:
            signal.signal(number, _interrupt)
        for path, render in reports:
            invocation.add_report(path, render)
        yield invocation
        _ignore_stop_signals()
    except (CommandError, Interrupted) as error:
        _ignore_stop_signals()
        invocation.result.stop(str(error), error.exit_code)
    except BrokenPipeError:
        invocation.result.stop("the output was closed", ExitCode.USAGE)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    invocation.write_reports()
    invocation.summarise(invocation.result)
    raise typer.Exit(int(invocation.result.exit_code))
