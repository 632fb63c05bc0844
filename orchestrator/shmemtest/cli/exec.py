"""`shmemtest exec`."""

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from shmemtest.cli import options as option
from shmemtest.cli import site_options as site
from shmemtest.cli.outcome import (
    GithubOption,
    HtmlOption,
    JsonOption,
    JunitOption,
    SarifOption,
    command,
    run_reports,
)
from shmemtest.core.chips import DEFAULT_CHIP
from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options

Include = Annotated[
    list[Path] | None, typer.Option("-I", metavar="FOLDER", help="Search for headers here.")
]
Define = Annotated[option.Many, typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")]
LibraryFolder = Annotated[
    list[Path] | None, typer.Option("-L", metavar="FOLDER", help="Search for libraries here.")
]
Library = Annotated[option.Many, typer.Option("-l", metavar="NAME", help="Link a library.")]
ProgramTimeout = Annotated[
    str | None,
    typer.Option(
        "--timeout",
        metavar="SECONDS",
        help="Bound the whole run. Default: stop after 60 s without progress.",
    ),
]
Gdb = Annotated[
    int | None,
    typer.Option("--gdb", metavar="RANK", min=0, help="Run this rank under gdb, with no deadline."),
]

_LONG_COMPILER_OPTIONS = ("--npu-", "--cce-", "--asc-", "--std=", "--sysroot", "--gcc-toolchain")


class ExecCommand(TyperCommand):
    """Keeps the compiler's words, in their order, from a parser that would split -Wall up."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        from shmemtest.build.command_line import takes_a_value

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
            has_value = word in with_values if is_ours else takes_a_value(word)
            (ours if is_ours else compilers).extend([word, *islice(words, has_value)])
        ctx.obj = compilers, args[end + 1 :]
        return super().parse_args(ctx, ours)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "SOURCE... [COMPILER OPTIONS] [-- ARGS]"]


def split_words(words: list[str]) -> tuple[list[str], list[str]]:
    """Tell the sources from the program's arguments; the parser has dropped the -- between them."""
    after = len(sys.argv) - sys.argv.index("--") - 1 if "--" in sys.argv else 0
    return words[: len(words) - after], words[len(words) - after :]


def _check_debugged(rank: int, ranks: int, options: Options) -> None:
    if rank >= ranks:
        raise UsageError(f"--gdb {rank} names a rank that a run of {ranks} does not have")
    if options.placement.spans_hosts or options.schedules > 1:
        raise UsageError("--gdb needs one host and one schedule")


def execute(
    context: typer.Context,
    ranks: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Ranks.")] = 2,
    backend: option.BackendName = "auto",
    chip: option.ChipName = DEFAULT_CHIP,
    timeout: ProgramTimeout = None,
    seed: option.Seed = None,
    schedules: option.Schedules = 1,
    no_check: option.NoCheck = False,
    no_auto_sync: option.NoAutoSync = False,
    gdb: Gdb = None,
    trace: option.Trace = None,
    suppressions: option.Suppressions = None,
    write_baseline: option.WriteBaseline = None,
    strict: option.Strict = False,
    mpiexec: option.Mpiexec = None,
    hosts: site.Hosts = None,
    hostfile: site.Hostfile = None,
    interface: site.Interface = None,
    inject: site.Inject = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
    sarif: SarifOption = None,
    github: GithubOption = False,
) -> None:
    """Build a whole ACL and SHMEM program, and run it once per rank under the checker.

    COMPILER OPTIONS are the usual ones, such as -I, -D, -std=, -O2, -Wall, -include, -L and -l.

    In ARGS, {ranks}, {rank} and {ipport} are filled in. A program that calls fork() and takes no
    {rank} is started once.
    """
    words, arguments = context.obj
    reports = run_reports(json, junit, html, sarif, trace, write_baseline)
    with command("exec", reports, inputs=[*words, *arguments, hostfile]) as run:
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.runner.pipeline import Pipeline
        from shmemtest.runner.program import make_program
        from shmemtest.runner.program_run import WholeProgram

        result, reporter = run.result, TerminalReporter(github)
        options = option.make_options(
            result,
            backend,
            chip,
            seed=seed,
            timeout=timeout,
            no_check=no_check,
            no_auto_sync=no_auto_sync,
            schedules=schedules,
            trace=trace,
            mpiexec=mpiexec,
            suppressions=suppressions,
            write_baseline=write_baseline,
            strict=strict,
        )
        options = site.placed(options, hosts, hostfile, interface, inject=inject)
        if gdb is not None:
            _check_debugged(gdb, ranks, options)
            words = [*words, "-g", "-O0"]
        program = replace(make_program(words, ranks, arguments), debugged=gdb)
        run.summarise = reporter.summarise
        Pipeline(options, result, reporter).run(WholeProgram(program))
