"""`shmemtest new`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.api.cases import new_operator
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports


@takes("new", Reports)
def new(
    given: Given,
    folder: Annotated[
        Path, typer.Argument(metavar="NAME", help="The folder to create.", show_default=False)
    ],
    like: Annotated[
        str, typer.Option(metavar="OPERATOR", help="The shipped operator to start from.")
    ] = "all_to_all",
) -> None:
    """Start an operator of your own, as a folder that passes at once."""
    with given.command() as run:
        files = new_operator(folder, like)
        run.result.other_checks = len(files)
        for file in files:
            print(f"wrote {file}")
        path = str(folder) if "/" in str(folder) else f"./{folder}"
        print(f"next: shmemtest run --op {shlex.quote(path)}")
