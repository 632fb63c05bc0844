"""`shmemtest report`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.cli.outcome import HtmlOption, JsonOption, JunitOption, command, standard_reports
from shmemtest.errors import UsageError
from shmemtest.report.text import print_error
from shmemtest.results import Result


def _of_stored(render: Callable[[Result], str], stored: Result, _own: Result) -> str:
    return render(stored)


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
        for path, render in standard_reports(json, junit, page):
            if path and path.exists() and path.samefile(file):
                raise UsageError(f"{path} is the report that is being read; name another file")
            run.add_report(path, partial(_of_stored, render, stored))
        written = ", ".join(str(path) for path in (page, json, junit) if path)
        run.result.other_checks = 1
        run.summarise = partial(_summarise, f"wrote {written}; that run's status: {stored.status}")
