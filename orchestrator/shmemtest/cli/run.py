"""`shmemtest run`."""

from typing import Annotated

import typer

from shmemtest import api
from shmemtest.cli.parameters import CaseFlags, Given, takes
from shmemtest.cli.reports import Reports


@takes("run", CaseFlags(), api.Settings, Reports)
def run(
    given: Given,
    suite: Annotated[
        str | None,
        typer.Argument(
            help="A suite file, or a shipped suite's name.  [default: smoke]", show_default=False
        ),
    ] = None,
) -> None:
    """Run collectives on N ranks and verify them.

    Options that describe a case take lists, as in --ranks 2,4, and replace the suite's values.
    With --op and no suite, they are the whole matrix.
    """
    with given.command([suite]) as run:
        settings, recording = given.read(api.Settings), run.on_terminal()
        api.run(suite, settings=settings, recording=recording, **given.axes())
