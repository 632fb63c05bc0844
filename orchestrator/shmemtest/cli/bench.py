"""`shmemtest bench`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from shmemtest.cli import options as option
from shmemtest.cli import site_options as site
from shmemtest.cli.outcome import HtmlOption, JsonOption, JunitOption, command, standard_reports
from shmemtest.core.chips import DEFAULT_CHIP
from shmemtest.report import kinds

_MOST_CALLS = 10**6


def bench(
    op: option.Op = None,
    ranks: option.Ranks = None,
    minbytes: Annotated[
        str, typer.Option("-b", "--minbytes", metavar="SIZE", help="First size.")
    ] = "1M",
    maxbytes: Annotated[
        str | None,
        typer.Option("-e", "--maxbytes", metavar="SIZE", help="Last size. Default: the first."),
    ] = None,
    stepbytes: Annotated[
        str, typer.Option("-i", "--stepbytes", metavar="SIZE", help="Add this between sizes.")
    ] = "1M",
    stepfactor: Annotated[
        int | None,
        typer.Option("-f", "--stepfactor", metavar="N", min=1, help="Multiply by this instead."),
    ] = None,
    iters: Annotated[
        int, typer.Option("-n", "--iters", metavar="N", min=1, max=_MOST_CALLS, help="Timed calls.")
    ] = 20,
    warmup: Annotated[
        int,
        typer.Option(
            "-w", "--warmup_iters", metavar="N", min=0, max=_MOST_CALLS, help="Calls before those."
        ),
    ] = 5,
    dtype: Annotated[
        option.Many,
        typer.Option("-d", "--datatype", "--dtype", metavar="T|all", help="Element type."),
    ] = None,
    reduce: Annotated[
        option.Many, typer.Option("-o", "--reduce", metavar="OP|all", help="sum, prod, min or max.")
    ] = None,
    check: Annotated[
        int,
        typer.Option(
            "-c",
            "--check",
            metavar="N",
            min=0,
            max=_MOST_CALLS,
            help="Further calls to verify, on fresh data.",
        ),
    ] = 1,
    count: option.Count = None,
    cores: option.Cores = None,
    window: option.Window = None,
    shape: option.Shape = None,
    out_dtype: option.OutDtype = None,
    tile: option.Tile = None,
    ring: option.Ring = None,
    blocks: option.Blocks = None,
    vs_mpi: Annotated[
        bool, typer.Option("--vs-mpi", help="Time MPI's own collective too, and compare results.")
    ] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail if slower than this earlier --json.")
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="PERCENT", min=0, help="How much slower is a regression.")
    ] = 10,
    backend: option.BackendName = "auto",
    chip: option.ChipName = DEFAULT_CHIP,
    engine: option.EngineName = None,
    timeout: option.Timeout = None,
    seed: option.Seed = None,
    no_check: Annotated[bool, typer.Option("--no-check", hidden=True)] = True,
    strict: option.Strict = False,
    suppressions: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Accept the findings listed here.")
    ] = None,
    mpiexec: option.Mpiexec = None,
    hosts: site.Hosts = None,
    hostfile: site.Hostfile = None,
    interface: site.Interface = None,
    devices: site.Devices = None,
    inject: site.Inject = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
) -> None:
    """Time an operator (default: all_reduce) over a sweep of sizes, with nccl-tests' flags."""
    reports = [
        replace(report, baseline=baseline) if report.kind == kinds.JSON else report
        for report in standard_reports(json, junit, html)
    ]
    with command("bench", reports, [baseline, hostfile, *(suppressions or ())]) as run:
        from shmemtest.bench.baseline import Baseline
        from shmemtest.bench.bench_run import Bench
        from shmemtest.bench.sweep import sized, sizes
        from shmemtest.core.dtypes import DTYPES, REDUCTIONS, SCALED_DTYPES
        from shmemtest.protocol.orders import Timing
        from shmemtest.report.bench_table import BenchReporter
        from shmemtest.runner.pipeline import Pipeline
        from shmemtest.suite.document import Suite
        from shmemtest.suite.matrix import MAX_COUNT, Matrix, whole_number
        from shmemtest.suite.selection import expand, matrix_from_options

        result, reporter = run.result, BenchReporter(run.result)
        options = option.make_options(
            result,
            backend,
            chip,
            engine=engine,
            seed=seed,
            timeout=timeout,
            no_check=True,
            mpiexec=mpiexec,
            suppressions=suppressions,
            strict=strict,
        )
        options = site.placed(options, hosts, hostfile, interface, devices, inject)
        axes = {
            "op": op or ["all_reduce"],
            "ranks": ranks,
            "dtype": [*DTYPES, *SCALED_DTYPES] if dtype == ["all"] else dtype,
            "reduce": list(REDUCTIONS) if reduce == ["all"] else reduce,
            "count": count,
            "cores": cores,
            "window": window,
            "shape": shape,
            "out_dtype": out_dtype,
            "tile": tile,
            "ring": ring,
            "blocks": blocks,
        }
        entries = expand(Suite([Matrix()]), matrix_from_options(axes))
        if dtype == ["all"]:
            entries = [e for e in entries if not (e.skip and e.case.dtype in SCALED_DTYPES)]
        if not count:
            first = option.parsed("-b", minbytes, whole_number(0, MAX_COUNT), 0)
            last = option.parsed("-e", maxbytes, whole_number(0, MAX_COUNT), first)
            step = option.parsed("-i", stepbytes, whole_number(1, MAX_COUNT), 0)
            entries = list(sized(entries, sizes(first, last, step, stepfactor)))
        earlier = Baseline(baseline, threshold, result) if baseline else None
        reporter.expect([entry.case for entry in entries])
        run.summarise = reporter.summarise
        timing = Timing(warmup=warmup, calls=iters, checks=check, vs_mpi=vs_mpi)
        timing = Timing(warmup=warmup, calls=iters, checks=check, vs_mpi=vs_mpi)
        Pipeline(options, result, reporter).run(Bench(entries, timing, earlier))
