"""`shmemtest wrap`."""

from typing import Annotated

import typer

from shmemtest import api
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports


@takes("wrap", api.Settings, Reports)
def wrap(
    given: Given,
    words: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", show_default=False)],
) -> None:
    """Run a command, such as a project's own run.sh, and check all that uses the CPU model.

    The command gets the environment of `shmemtest env`, so it may build too. Each SHMEM job, or
    program without SHMEM, is one case.
    """
    with given.command(words) as run:
        api.run_command(*words, settings=given.read(api.Settings), recording=run.on_terminal())
