"""`shmemtest report`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.cli.outcome import (
    HtmlOption,
    JsonOption,
    JunitOption,
    Output,
    command,
    standard_reports,
)
from shmemtest.core.results import Result
from shmemtest.report.text import print_error


def _of_stored(output: Output, stored: Result) -> Output:
    render = output.render
    return replace(output, render=render and (lambda _own: render(stored)))


def _summarise(success: str, own: Result) -> None:
    print_error(own)
    if not own.error:
        print(success)


def report(
    file: Annotated[Path, typer.Argument(help="What --json wrote.", show_default=False)],
    html: HtmlOption = None,
    json: JsonOption = None,
    junit: JunitOption = None,
) -> None:
    """Turn a JSON report into one HTML page; by default, beside it.

    The exit status says whether that worked, not whether the run had passed.
    """
    with command("report", []) as run:
        from shmemtest.report.stored import read_result

        stored = read_result(file)
        page = html or (None if json or junit else file.with_suffix(".html"))
        outputs = standard_reports(json, junit, page)
        run.add_outputs([_of_stored(output, stored) for output in outputs], [file])
        written = ", ".join(str(path) for path in (page, json, junit) if path)
        run.result.other_checks = 1
        run.summarise = partial(_summarise, f"wrote {written}; that run's status: {stored.status}")
