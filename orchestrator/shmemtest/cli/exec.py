"""`shmemtest exec`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.chips import DEFAULT_CHIP
from shmemtest.cli import options as option
from shmemtest.cli import site_options as site
from shmemtest.cli.outcome import HtmlOption, JsonOption, JunitOption, command, standard_reports

Include = Annotated[
    list[Path] | None, typer.Option("-I", metavar="FOLDER", help="Search for headers here.")
]
Define = Annotated[option.Many, typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")]
LibraryFolder = Annotated[
    list[Path] | None, typer.Option("-L", metavar="FOLDER", help="Search for libraries here.")
]
Library = Annotated[option.Many, typer.Option("-l", metavar="NAME", help="Link a library.")]


def split_words(words: list[str]) -> tuple[list[str], list[str]]:
    """Tell the sources from the program's arguments; the parser has dropped the -- between them."""
    after = len(sys.argv) - sys.argv.index("--") - 1 if "--" in sys.argv else 0
    return words[: len(words) - after], words[len(words) - after :]


def execute(
    words: Annotated[list[str], typer.Argument(metavar="SOURCE... [-- ARGS]", show_default=False)],
    ranks: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Ranks.")] = 2,
    include: Include = None,
    define: Define = None,
    library_folder: LibraryFolder = None,
    library: Library = None,
    backend: option.BackendName = "auto",
    chip: option.ChipName = DEFAULT_CHIP,
    timeout: option.Timeout = None,
    seed: option.Seed = None,
    schedules: option.Schedules = 1,
    no_check: option.NoCheck = False,
    no_auto_sync: option.NoAutoSync = False,
    trace: option.Trace = None,
    mpiexec: option.Mpiexec = None,
    hosts: site.Hosts = None,
    hostfile: site.Hostfile = None,
    interface: site.Interface = None,
    inject: site.Inject = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
) -> None:
    """Build a whole ACL and SHMEM program, and run it once per rank under the checker.

    In ARGS, {ranks}, {rank} and {ipport} are filled in. A program that calls fork() and takes no
    {rank} is started once.
    """
    with command("exec", standard_reports(json, junit, html)) as run:
        from shmemtest.operators.program import make_program
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.report.timeline import Timeline
        from shmemtest.run.program_run import ProgramRun

        result, reporter = run.result, TerminalReporter()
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
        )
        options = site.placed(options, hosts, hostfile, interface, inject=inject)
        names, arguments = split_words(words)
        program = make_program(names, ranks, arguments, include, define, library_folder, library)
        timeline = Timeline(result) if trace else None
        if timeline:
            run.add_report(trace, timeline.render)
        run.summarise = reporter.summarise
        ProgramRun(options, result, reporter, timeline).run(program)
