"""`shmemtest plan`."""

from typing import Annotated

import typer

from shmemtest.cli import options as option
from shmemtest.cli.outcome import JsonOption, JunitOption, command, standard_reports
from shmemtest.errors import UsageError

app = typer.Typer(
    help="Work out layouts without running anything.", no_args_is_help=True, rich_markup_mode=None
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
    rank: Annotated[int, typer.Option(metavar="N", min=0, help="Whose window to print.")] = 0,
    json: JsonOption = None,
    junit: JunitOption = None,
) -> None:
    """Print and check where every byte of the window comes from. Allocates nothing."""
    with command("plan layout", standard_reports(json, junit)) as run:
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.run.layout_plan import plan_layout
        from shmemtest.suite.document import Suite
        from shmemtest.suite.matrix import Matrix
        from shmemtest.suite.selection import expand, matrix_from_options

        if not op:
            raise UsageError("give an operator with --op")
        axes = {"op": op, "ranks": ranks, "dtype": dtype, "count": count, "size": size}
        axes |= {"cores": cores, "window": window, "heap": heap}
        reporter = TerminalReporter()
        for entry in expand(Suite([Matrix()]), matrix_from_options(axes)):
            if not entry.skip:
                table, outcome, findings = plan_layout(entry.case, rank)
                reporter.line("\n".join(table))
                reporter.finished(outcome, findings)
                run.result.cases.append(outcome)
                run.result.findings += findings
