"""`shmemtest exec`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.chips import DEFAULT_CHIP
from shmemtest.cli import options as option
from shmemtest.cli import site_options as site
from shmemtest.cli.outcome import HtmlOption, JsonOption, JunitOption, command, standard_reports
from shmemtest.errors import UsageError


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """Tell the sources from the program's arguments; the parser has dropped the -- between them."""
    after = len(sys.argv) - sys.argv.index("--") - 1 if "--" in sys.argv else 0
    return words[: len(words) - after], words[len(words) - after :]


def _check_sources(names: list[str]) -> tuple[Path, ...]:
    from shmemtest.build.toolchain import SOURCE_SUFFIXES

    if not names:
        raise UsageError("no source is given")
    for name in names:
        if Path(name).suffix not in SOURCE_SUFFIXES:
            kinds = ", ".join(SOURCE_SUFFIXES)
            raise UsageError(
                f"{name} is not a source ({kinds}); the program's arguments go after --"
            )
        if not Path(name).is_file():
            raise UsageError(f"there is no file {name}")
    return tuple(dict.fromkeys(Path(name).resolve() for name in names))


def execute(
    words: Annotated[list[str], typer.Argument(metavar="SOURCE... [-- ARGS]", show_default=False)],
    ranks: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Ranks.")] = 2,
    include: Annotated[
        list[Path] | None, typer.Option("-I", metavar="FOLDER", help="Search for headers here.")
    ] = None,
    define: Annotated[
        option.Many, typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")
    ] = None,
    library_folder: Annotated[
        list[Path] | None, typer.Option("-L", metavar="FOLDER", help="Search for libraries here.")
    ] = None,
    library: Annotated[
        option.Many, typer.Option("-l", metavar="NAME", help="Link a library.")
    ] = None,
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
        from shmemtest.build.toolchain import Target
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.report.timeline import Timeline
        from shmemtest.run.program_run import Program, ProgramRun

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
        names, arguments = _split(words)
        sources = _check_sources(names)
        compile_flags = [f"-I{folder.resolve()}" for folder in include or ()]
        compile_flags += [f"-D{macro}" for macro in define or ()]
        folders = [folder.resolve() for folder in library_folder or ()]
        link_flags = [
            *(f"-L{folder}" for folder in folders),
            *(f"-l{name}" for name in library or ()),
        ]
        run_paths = [f"-Wl,-rpath,{folder}" for folder in folders]
        target = Target(
            sources[0].stem, sources, True, tuple(compile_flags), (*link_flags, *run_paths)
        )
        timeline = Timeline(result) if trace else None
        if timeline:
            run.add_report(trace, timeline.render)
        run.summarise = reporter.summarise
        program = Program(target, ranks, tuple(arguments), (*names, *compile_flags, *link_flags))
        ProgramRun(options, result, reporter, timeline).run(program)
