"""`shmemtest plan`."""

from typing import Annotated

import typer

from shmemtest.cli import options as option
from shmemtest.cli.outcome import JsonOption, JunitOption, command, standard_reports
from shmemtest.core.chips import DEFAULT_CHIP, find_chip
from shmemtest.core.errors import UsageError
from shmemtest.core.results import Finding, Result

app = typer.Typer(
    help="Work out layouts and tile sizes without running anything.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def layout(
    op: option.Op = None,
    ranks: option.Ranks = None,
    dtype: option.Dtype = None,
    count: option.Count = None,
    size: option.Size = None,
    cores: option.Cores = None,
    window: option.Window = None,
    heap: option.Heap = None,
    shape: option.Shape = None,
    tile: option.Tile = None,
    ring: option.Ring = None,
    rank: Annotated[int, typer.Option(metavar="N", min=0, help="Whose window to print.")] = 0,
    json: JsonOption = None,
    junit: JunitOption = None,
) -> None:
    """Print and check where every byte of the window comes from. Allocates nothing."""
    with command("plan layout", standard_reports(json, junit)) as run:
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.runner.layout_plan import plan_layout
        from shmemtest.suite.document import Suite
        from shmemtest.suite.matrix import Matrix
        from shmemtest.suite.selection import expand, matrix_from_options

        if not op:
            raise UsageError("give an operator with --op")
        axes = {"op": op, "ranks": ranks, "dtype": dtype, "count": count, "size": size}
        axes |= {"cores": cores, "window": window, "heap": heap}
        axes |= {"shape": shape, "tile": tile, "ring": ring}
        reporter = TerminalReporter()
        for entry in expand(Suite([Matrix()]), matrix_from_options(axes)):
            if not entry.skip:
                table, outcome, findings = plan_layout(entry.case, rank)
                reporter.line("\n".join(table))
                reporter.finished(outcome, findings)
                run.result.cases.append(outcome)
                run.result.findings += findings


PlanChip = Annotated[str, typer.Option("--chip", metavar="950|910b|310p", help="Chip to plan for.")]
PlanDtype = Annotated[str, typer.Option("--dtype", metavar="T", help="Element type.")]
Buffers = Annotated[
    int, typer.Option(metavar="N", min=1, max=64, help="Of each kind: 2 is double buffering.")
]


def _show(
    result: Result, table: list[str], figures: dict[str, int], findings: list[Finding]
) -> None:
    from shmemtest.report.terminal import TerminalReporter

    reporter = TerminalReporter()
    reporter.line("\n".join(table))
    reporter.finished(None, findings)
    result.figures, result.findings, result.other_checks = figures, findings, 1


@app.command()
def tiling(
    chip: PlanChip = DEFAULT_CHIP,
    dtype: PlanDtype = "fp16",
    shape: Annotated[
        str | None, typer.Option(metavar="MxNxK", help="Default: larger than any block.")
    ] = None,
    blocks: Annotated[
        str | None,
        typer.Option(metavar="MxN[xK[/STEP]]", help="Check these; what is left out is chosen."),
    ] = None,
    buffers: Buffers = 2,
    json: JsonOption = None,
    junit: JunitOption = None,
) -> None:
    """Choose or check a matmul's blocks, and show how full L0A, L0B, L0C and L1 are."""
    with command("plan tiling", standard_reports(json, junit)) as run:
        from shmemtest.core.dtypes import dtype_name
        from shmemtest.core.shapes import Blocks, Shape
        from shmemtest.plan.tiling import plan_tiling

        plan = plan_tiling(
            find_chip(chip),
            option.parsed("--dtype", dtype, dtype_name, dtype),
            option.parsed("--shape", shape, Shape.parse, None),
            option.parsed("--blocks", blocks, Blocks.parse, None),
            buffers,
        )
        run.result.chip = plan.chip.name
        _show(run.result, plan.table(), plan.figures(), plan.findings())


@app.command()
def ub(
    columns: Annotated[str, typer.Option(metavar="N", help="Elements in a row.")],
    chip: PlanChip = DEFAULT_CHIP,
    dtype: PlanDtype = "fp16",
    in_queues: Annotated[int, typer.Option(metavar="N", min=0, max=64, help="At VECIN.")] = 1,
    out_queues: Annotated[int, typer.Option(metavar="N", min=0, max=64, help="At VECOUT.")] = 1,
    buffers: Buffers = 2,
    reserve: Annotated[str, typer.Option(metavar="BYTES", help="UB kept for other uses.")] = "0",
    rows: Annotated[
        str | None, typer.Option(metavar="N", help="Check this many rows per tile instead.")
    ] = None,
    json: JsonOption = None,
    junit: JunitOption = None,
) -> None:
    """Work out how many rows a vector kernel's tile can hold."""
    with command("plan ub", standard_reports(json, junit)) as run:
        from shmemtest.core.dtypes import dtype_name, operand_types
        from shmemtest.plan.ub import UbPlan
        from shmemtest.suite.matrix import MAX_COUNT, whole_number

        element = operand_types(option.parsed("--dtype", dtype, dtype_name, dtype))[0]
        plan = UbPlan(
            find_chip(chip),
            option.parsed("--columns", columns, whole_number(1, MAX_COUNT), 0) * element.size,
            {"VECIN": in_queues, "VECOUT": out_queues},
            buffers,
            option.parsed("--reserve", reserve, whole_number(0, MAX_COUNT), 0),
            option.parsed("--rows", rows, whole_number(1, MAX_COUNT), None),
        )
        run.result.chip = plan.chip.name
        _show(run.result, plan.table(), plan.figures(), plan.findings())
