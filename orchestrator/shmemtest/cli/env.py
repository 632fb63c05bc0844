"""`shmemtest env`."""

import sys
from typing import Annotated

import typer

from shmemtest.core.chips import DEFAULT_CHIP, find_chip
from shmemtest.core.errors import CommandError
from shmemtest.core.options import Options

ModelledChip = Annotated[
    str,
    typer.Option(
        "--chip",
        metavar="950|910b|PART",
        envvar="SHMEMTEST_CHIP",
        help="Chip that the model plays.",
    ),
]


def _building(what: str, done: int, _total: int) -> None:
    if done == 0:
        print(f"building {what}", file=sys.stderr)


def env(chip: ModelledChip = DEFAULT_CHIP) -> None:
    """Print what set_env.sh would set, for a stand-in CANN that builds for the CPU model.

    Use it as: eval "$(shmemtest env --chip 950)"
    """
    from shmemtest.standin.installation import Installation

    try:
        script = Installation(Options(chip=find_chip(chip)), _building).script()
    except CommandError as error:
        print(f"error: {error}", file=sys.stderr)
        # The shell sees only what is printed, and `eval` of nothing would succeed.
        print("false")
        raise typer.Exit(int(error.exit_code)) from error
    print(script, end="")
