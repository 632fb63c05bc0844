"""`shmemtest run`."""

from typing import Annotated

import typer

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
from shmemtest.core.results import CaseResult


def run(
    suite: Annotated[
        str | None,
        typer.Argument(
            help="A suite file, or a shipped suite's name. Default: smoke.", show_default=False
        ),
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
        str | None,
        typer.Option(
            "-k", metavar="WORDS", help="Only cases whose id matches: 'all_reduce and not fp16'."
        ),
    ] = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Only the I-th of N equal parts.")
    ] = None,
    list_only: Annotated[
        bool, typer.Option("--list", help="Print the cases and run nothing.")
    ] = False,
    backend: option.BackendName = "auto",
    chip: option.ChipName = DEFAULT_CHIP,
    engine: option.EngineName = None,
    timeout: option.Timeout = None,
    seed: option.Seed = None,
    schedules: option.Schedules = 1,
    no_check: option.NoCheck = False,
    no_auto_sync: option.NoAutoSync = False,
    strict: option.Strict = False,
    suppressions: option.Suppressions = None,
    write_baseline: option.WriteBaseline = None,
    trace: option.Trace = None,
    mpiexec: option.Mpiexec = None,
    hosts: site.Hosts = None,
    hostfile: site.Hostfile = None,
    interface: site.Interface = None,
    devices: site.Devices = None,
    inject: site.Inject = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
    sarif: SarifOption = None,
    github: GithubOption = False,
) -> None:
    """Run collectives on N ranks and verify them.

    Options that describe a case take lists, as in --ranks 2,4, and replace the suite's values.
    With --op and no suite, they are the whole matrix.
    """
    reports = run_reports(json, junit, html, sarif, trace, write_baseline)
    with command("run", reports, [suite, hostfile, *(suppressions or ())]) as run:
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.runner.pipeline import Pipeline
        from shmemtest.runner.suite_run import Cases
        from shmemtest.suite.document import Suite, find_suite, read_suite
        from shmemtest.suite.matrix import Matrix
        from shmemtest.suite.selection import expand, matrix_from_options, select

        result, reporter = run.result, TerminalReporter(github)
        axes = {"op": op, "ranks": ranks, "dtype": dtype, "count": count, "size": size}
        axes |= {
            "reduce": reduce,
            "cores": cores,
            "window": window,
            "heap": heap,
            "iterations": iterations,
            "shape": shape,
            "out_dtype": out_dtype,
            "tile": tile,
            "ring": ring,
            "blocks": blocks,
        }
        loaded = Suite([Matrix()]) if op and not suite else read_suite(find_suite(suite or "smoke"))
        options = option.make_options(
            result,
            backend,
            chip,
            engine=engine,
            seed=seed,
            timeout=timeout,
            suite=loaded,
            no_check=no_check,
            no_auto_sync=no_auto_sync,
            schedules=schedules,
            trace=trace,
            mpiexec=mpiexec,
            suppressions=suppressions,
            write_baseline=write_baseline,
            strict=strict,
        )
        options = site.placed(options, hosts, hostfile, interface, devices, inject)
        entries = select(expand(loaded, matrix_from_options(axes)), keyword, shard)
        if list_only:
            for entry in entries:
                case = entry.case
                result.cases.append(CaseResult(case.id, case.op, case.ranks, reason=entry.skip))
                reporter.line(case.id + (f"  skipped: {entry.skip}" if entry.skip else ""))
            result.listing = True
            return
        run.summarise = reporter.summarise
        Pipeline(options, result, reporter).run(Cases(entries))
