"""What an operator's spec.py imports. docs/operators.md is the guide."""

from shmemtest.core.axes import Axis, file_or, one_of, real_number, whole_number, yes_or_no
from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import DTYPES, REDUCTIONS, Array
from shmemtest.core.units import round_up
from shmemtest.operators.contract import Gap, Mismatch, Operator, Put, Region, root_of
from shmemtest.operators.slots import Slots, WideSlots
from shmemtest.verify.collective import Collective, Reducing
from shmemtest.verify.reference import Block
from shmemtest.verify.tolerance import judge_closeness

__all__ = [
    "DTYPES",
    "REDUCTIONS",
    "Array",
    "Axis",
    "Block",
    "Case",
    "Chip",
    "Collective",
    "Gap",
    "Mismatch",
    "Operator",
    "Put",
    "Reducing",
    "Region",
    "Slots",
    "WideSlots",
    "file_or",
    "judge_closeness",
    "one_of",
    "real_number",
    "root_of",
    "round_up",
    "whole_number",
    "yes_or_no",
]
