"""`shmemtest plan`."""

from typing import Annotated

import typer

from shmemtest.api import plans
from shmemtest.cli.help import GroupedCommand
from shmemtest.cli.parameters import CaseFlags, Given, takes
from shmemtest.cli.reports import Reports

app = typer.Typer(
    help="Work out layouts and tile sizes without running anything.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command("layout", cls=GroupedCommand)
@takes("plan layout", CaseFlags(without=("iterations",)), Reports)
def layout(
    given: Given,
    rank: Annotated[int, typer.Option(metavar="N", min=0, help="Whose window to print.")] = 0,
) -> None:
    """Print and check where every byte of the window comes from. Allocates nothing."""
    with given.command() as run:
        plans.plan_layout(rank=rank, recording=run.on_terminal(summary=False), **given.axes())


@app.command("tiling", cls=GroupedCommand)
@takes("plan tiling", plans.TilingRequest, Reports)
def tiling(given: Given) -> None:
    """Choose or check a matmul's blocks, and show how full L0A, L0B, L0C and L1 are."""
    with given.command() as run:
        plans.plan_tiling(given.read(plans.TilingRequest), run.on_terminal(summary=False))


@app.command("ub", cls=GroupedCommand)
@takes("plan ub", plans.UbRequest, Reports)
def ub(given: Given) -> None:
    """Work out how many rows a vector kernel's tile can hold."""
    with given.command() as run:
        plans.plan_ub(given.read(plans.UbRequest), run.on_terminal(summary=False))
