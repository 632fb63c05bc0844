"""`shmemtest exec`."""

from itertools import islice
from typing import Annotated, Any

import typer

from shmemtest import api
from shmemtest.api.programs import DEFAULT_RANKS, compiler_option_takes_a_value
from shmemtest.cli.help import GroupedCommand
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports

_LONG_COMPILER_OPTIONS = ("--npu-", "--cce-", "--asc-", "--std=", "--sysroot", "--gcc-toolchain")


class ExecCommand(GroupedCommand):
    """Keeps the compiler's words, in their order, from a parser that would split -Wall up."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_values = {
            name for p in self.params if not getattr(p, "is_flag", False) for name in p.opts
        }
        end = args.index("--") if "--" in args else len(args)
        ours: list[str] = []
        compilers: list[str] = []
        words = iter(args[:end])
        for word in words:
            is_ours = word == "-h" or (
                word.startswith("--") and not word.startswith(_LONG_COMPILER_OPTIONS)
            )
            has_value = word in with_values if is_ours else compiler_option_takes_a_value(word)
            (ours if is_ours else compilers).extend([word, *islice(words, has_value)])
        ctx.obj = compilers, args[end + 1 :]
        return super().parse_args(ctx, ours)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "SOURCE... [COMPILER OPTIONS] [-- ARGS]"]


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
