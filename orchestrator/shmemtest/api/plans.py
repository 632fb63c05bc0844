"""Layouts and tile sizes, worked out without running anything."""

from typing import TYPE_CHECKING

from shmemtest.api.axes import Values, load_cases
from shmemtest.api.recording import Call, Recording
from shmemtest.core.chips import find_chip
from shmemtest.core.errors import UsageError
from shmemtest.core.flags import checked, read_as
from shmemtest.core.results import Result
from shmemtest.plan.options import TilingRequest, UbRequest

if TYPE_CHECKING:
    from shmemtest.plan.tiling import Tiling
    from shmemtest.plan.ub import UbPlan

__all__ = ["TilingRequest", "UbRequest", "plan_layout", "plan_tiling", "plan_ub"]


def plan_layout(*, rank: int = 0, recording: Recording | None = None, **axes: Values) -> Result:
    """Do what `shmemtest plan layout` does. The tables go to the recording's reporter."""
    from shmemtest.runner import layout_plan

    if "op" not in axes:
        raise UsageError("give an operator with --op")
    call = Call("plan layout", None, recording)
    for entry in load_cases(None, axes)[0]:
        if not entry.skip:
            table, outcome, findings = layout_plan.plan_layout(entry.case, rank)
            call.reporter.line("\n".join(table))
            call.reporter.finished(outcome, findings)
            call.result.cases.append(outcome)
            call.result.findings += findings
    return call.finish()


def plan_tiling(asked: TilingRequest, recording: Recording | None = None) -> Result:
    """Do what `shmemtest plan tiling` does."""
    from shmemtest.core.dtypes import dtype_name
    from shmemtest.core.shapes import Blocks, Shape
    from shmemtest.plan import tiling

    call, asked = Call("plan tiling", None, recording), checked(asked, "plan tiling")
    plan = tiling.plan_tiling(
        find_chip(asked.chip),
        read_as("--dtype", asked.dtype, dtype_name),
        None if asked.shape is None else read_as("--shape", asked.shape, Shape.parse),
        None if asked.blocks is None else read_as("--blocks", asked.blocks, Blocks.parse),
        asked.buffers,
    )
    return _recorded(call, plan)


def plan_ub(asked: UbRequest, recording: Recording | None = None) -> Result:
    """Do what `shmemtest plan ub` does."""
    from shmemtest.core.dtypes import dtype_name, operand_types
    from shmemtest.plan.ub import UbPlan

    call, asked = Call("plan ub", None, recording), checked(asked, "plan ub")
    if asked.columns is None:
        raise UsageError("give the elements in a row with --columns")
    element = operand_types(read_as("--dtype", asked.dtype, dtype_name))[0]
    plan = UbPlan(
        find_chip(asked.chip),
        asked.columns * element.size,
        {"VECIN": asked.in_queues, "VECOUT": asked.out_queues},
        asked.buffers,
        asked.reserve,
        asked.rows,
    )
    return _recorded(call, plan)


def _recorded(call: Call, plan: "Tiling | UbPlan") -> Result:
    result = call.result
    result.chip, result.figures, result.findings = plan.chip.name, plan.figures(), plan.findings()
    result.other_checks = 1
    call.reporter.line("\n".join(plan.table()))
    call.reporter.finished(None, result.findings)
    return call.finish()
