"""`shmemtest exec`."""

from typing import Annotated

import typer

from shmemtest import api
from shmemtest.api.programs import DEFAULT_RANKS
from shmemtest.cli.compiler_words import CompilingCommand
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports


class ExecCommand(CompilingCommand):
    operands = "SOURCE... [COMPILER OPTIONS] [-- ARGS]"


@takes("exec", api.Settings, Reports)
def execute(
    given: Given,
    context: typer.Context,
    ranks: Annotated[int, typer.Option(metavar="N", help="How many ranks.")] = DEFAULT_RANKS,
    gdb: Annotated[
        int | None, typer.Option(metavar="RANK", help="Run this rank under gdb, with no deadline.")
    ] = None,
) -> None:
    """Build a whole ACL and SHMEM program, and run it once per rank under the checker.

    COMPILER OPTIONS are the usual ones, such as -I, -D, -std=, -O2, -Wall, -include, -L and -l.

    In ARGS, {ranks}, {rank} and {ipport} are filled in. A program that calls fork() and takes no
    {rank} is started once.
    """
    words, arguments = context.obj
    with given.command([*words, *arguments]) as run:
        api.run_program(
            *words,
            ranks=ranks,
            arguments=arguments,
            gdb=gdb,
            settings=given.read(api.Settings),
            recording=run.on_terminal(),
        )
