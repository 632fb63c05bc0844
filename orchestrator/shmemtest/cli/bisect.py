"""`shmemtest bisect`."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shmemtest.cli import exec as program_option
from shmemtest.cli import options as option
from shmemtest.cli import site_options as site
from shmemtest.cli.outcome import (
    HtmlOption,
    JsonOption,
    JunitOption,
    Output,
    command,
    standard_reports,
)
from shmemtest.core.chips import DEFAULT_CHIP
from shmemtest.core.errors import UsageError
from shmemtest.core.legible import decode
from shmemtest.core.paths import short_path
from shmemtest.core.results import Finding
from shmemtest.report import kinds
from shmemtest.report.text import location_line

if TYPE_CHECKING:
    from shmemtest.bisect.hunt import Cure
    from shmemtest.suite.document import Suite
    from shmemtest.suite.matrix import Entry

_MOST_RUNS = 10_000


def _one_case(
    names: list[str], axes: dict[str, option.Many], keyword: str | None
) -> tuple["Suite", "Entry"]:
    from shmemtest.suite.document import Suite, find_suite, read_suite
    from shmemtest.suite.matrix import Matrix
    from shmemtest.suite.selection import expand, matrix_from_options, select

    if len(names) > 1 or not (names or axes["op"]):
        raise UsageError("give a case with --op, a suite with -k, or a program's sources")
    suite = read_suite(find_suite(names[0])) if names else Suite([Matrix()])
    entries = select(expand(suite, matrix_from_options(axes)), keyword, None)
    if len(entries) > 1:
        raise UsageError(
            f"bisect takes one case, and these are {len(entries)}, from {entries[0].case.id} on; "
            "narrow them with -k or with single values"
        )
    return suite, entries[0]


def _program_ranks(axes: dict[str, option.Many]) -> int:
    from shmemtest.core.units import parse_amount

    for name, values in axes.items():
        if values and name != "ranks":
            raise UsageError(f"--{name.replace('_', '-')} is for an operator, not for a program")
    return option.parsed("--ranks", ",".join(axes["ranks"] or ["2"]), parse_amount, 0)


def _show(cure: "Cure", finding: Finding, file: Path | None, say: Callable[[str], None]) -> None:
    say("\n  ".join([f"CURED {finding.message}", *map(location_line, finding.locations)]))
    if sys.stdout.isatty():
        say(decode(cure.patch).removesuffix("\n"))
    else:
        # As bytes: the context lines must keep the source's encoding and line ends.
        sys.stdout.buffer.write(cure.patch)
    folder = [] if cure.root == Path.cwd() else ["-d", short_path(str(cure.root))]
    apply = shlex.join(["patch", "-p1", *folder])
    if file:
        say(f"your files are unchanged; to apply it: {apply} < {shlex.quote(str(file))}")
    else:
        say(f"your files are unchanged; --patch FILE saves this for `{apply}`")


def bisect(
    words: Annotated[
        option.Many, typer.Argument(metavar="[SUITE | SOURCE... [-- ARGS]]", show_default=False)
    ] = None,
    op: option.Op = None,
    ranks: option.Ranks = None,
    dtype: option.Dtype = None,
    count: option.Count = None,
    size: option.Size = None,
    reduce: option.Reduce = None,
    cores: option.Cores = None,
    window: option.Window = None,
    heap: option.Heap = None,
    iterations: option.Iterations = None,
    shape: option.Shape = None,
    out_dtype: option.OutDtype = None,
    tile: option.Tile = None,
    ring: option.Ring = None,
    blocks: option.Blocks = None,
    keyword: Annotated[
        str | None, typer.Option("-k", metavar="WORDS", help="Pick a suite's case by its id.")
    ] = None,
    include: program_option.Include = None,
    define: program_option.Define = None,
    library_folder: program_option.LibraryFolder = None,
    library: program_option.Library = None,
    runs: Annotated[
        int,
        typer.Option(
            "--runs",
            "--schedules",
            metavar="N",
            min=1,
            max=_MOST_RUNS,
            help="The most runs in which to look for the failure, each with the next seed.",
        ),
    ] = 20,
    patch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the patch here too.")
    ] = None,
    backend: option.BackendName = "auto",
    chip: option.ChipName = DEFAULT_CHIP,
    engine: option.EngineName = None,
    timeout: option.Timeout = None,
    seed: option.Seed = None,
    no_check: option.NoCheck = False,
    no_auto_sync: option.NoAutoSync = False,
    strict: option.Strict = False,
    suppressions: option.Suppressions = None,
    mpiexec: option.Mpiexec = None,
    hosts: site.Hosts = None,
    hostfile: site.Hostfile = None,
    interface: site.Interface = None,
    devices: site.Devices = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
) -> None:
    """Find the fewest PipeBarrier<PIPE_ALL>() calls that cure a failure, and print a patch.

    Takes one case as `run` does, or a program as `exec` does. Works on a copy of the sources.
    """
    outputs = [*standard_reports(json, junit, html), Output(patch, kinds.PATCH)]
    with command("bisect", outputs, [*(words or ()), hostfile, *(suppressions or ())]) as run:
        from shmemtest.bisect.hunt import Hunt
        from shmemtest.bisect.subjects import CaseSubject, ProgramSubject, Subject
        from shmemtest.core.targets import SOURCE_SUFFIXES
        from shmemtest.operators.loader import operator_target
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.runner.program import make_program

        result, reporter = run.result, TerminalReporter()
        run.summarise = reporter.summarise
        axes = {"op": op, "ranks": ranks, "dtype": dtype, "count": count, "size": size}
        axes |= {"reduce": reduce, "cores": cores, "window": window, "heap": heap}
        axes |= {"iterations": iterations, "shape": shape, "out_dtype": out_dtype}
        axes |= {"tile": tile, "ring": ring, "blocks": blocks}
        names, arguments = program_option.split_words(words or [])
        flags = (include, define, library_folder, library)
        is_program = any(Path(name).suffix in SOURCE_SUFFIXES for name in names)
        if not is_program and (arguments or any(flags)):
            raise UsageError("-I, -D, -L, -l and -- ARGS are for a program; give its sources")
        suite, entry = (None, None) if is_program else _one_case(names, axes, keyword)
        options = option.make_options(
            result,
            backend,
            chip,
            engine=engine,
            seed=seed,
            timeout=timeout,
            suite=suite,
            no_check=no_check,
            no_auto_sync=no_auto_sync,
            mpiexec=mpiexec,
            suppressions=suppressions,
            strict=strict,
        )
        options = site.placed(options, hosts, hostfile, interface, devices)
        subject: Subject
        if entry:
            subject = CaseSubject(entry, operator_target(Path(entry.case.folder), options.engine))
        else:
            # A copy with barriers may spin for ever, and must still end.
            options = replace(options, timeout_given=True)
            ranks_given = _program_ranks(axes | {"devices": [devices] if devices else None})
            subject = ProgramSubject(make_program(names, ranks_given, arguments, *flags))
        if cure := Hunt(subject, options, result, reporter, reporter.line).run(runs):
            if patch:
                run.write(kinds.PATCH, cure.patch)
            _show(cure, result.findings[-1], patch, reporter.line)
