"""`shmemtest new`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.cli.outcome import JsonOption, JunitOption, command, standard_reports


def new(
    folder: Annotated[
        Path, typer.Argument(metavar="NAME", help="The folder to create.", show_default=False)
    ],
    like: Annotated[
        str, typer.Option(metavar="OPERATOR", help="The shipped operator to start from.")
    ] = "all_to_all",
    json: JsonOption = None,
    junit: JunitOption = None,
) -> None:
    """Start an operator of your own, as a folder that passes at once."""
    with command("new", standard_reports(json, junit)) as run:
        from shmemtest.operators.scaffold import create_operator

        files = create_operator(folder, like)
        run.result.other_checks = len(files)
        for file in files:
            print(f"wrote {file}")
        path = str(folder) if "/" in str(folder) else f"./{folder}"
        print(f"next: shmemtest run --op {shlex.quote(path)}")
