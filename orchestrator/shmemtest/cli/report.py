"""`shmemtest report`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from shmemtest import api
from shmemtest.cli.outcome import Output, command
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports
from shmemtest.core.results import Result
from shmemtest.report.text import print_error


def _of_stored(output: Output, stored: Result) -> Output:
    render = output.render
    return replace(output, render=render and (lambda _own: render(stored)))


def _summarise(success: str, own: Result) -> None:
    print_error(own)
    if not own.error:
        print(success)


@takes("report", Reports)
def report(
    given: Given,
    file: Annotated[Path, typer.Argument(help="What --json wrote.", show_default=False)],
) -> None:
    """Turn a JSON report into one HTML page; by default, beside it.

    The exit status says whether that worked, not whether the run had passed.
    """
    with command("report", []) as run:
        stored, reports = api.read_report(file), given.read(Reports)
        if reports == Reports():
            reports = Reports(html=file.with_suffix(".html"))
        run.add_outputs([_of_stored(output, stored) for output in reports.outputs()], [file])
        paths = (reports.html, reports.json, reports.junit)
        written = ", ".join(str(path) for path in paths if path)
        run.result.other_checks = 1
        run.summarise = partial(_summarise, f"wrote {written}; that run's status: {stored.status}")
