"""All that an operator's spec.py imports from the package. docs/spec.md is the reference."""

from shmemtest.core.axes import Axis, file_or, one_of, real_number, whole_number, yes_or_no
from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import DTYPES, REDUCTIONS, SCALED_DTYPES, Array, DType, operand_types
from shmemtest.core.shapes import Blocks, Shape
from shmemtest.core.units import round_up
from shmemtest.operators.contract import Gap, Mismatch, Operator, Put, Region, root_of
from shmemtest.operators.slots import Slots, WideSlots
from shmemtest.plan.tiling import Tiling, plan_tiling
from shmemtest.verify.collective import Collective, Reducing
from shmemtest.verify.inputs import POISON, is_poison
from shmemtest.verify.matrices import MAX_TERMS, Matrix, dequantise, scales_per_row
from shmemtest.verify.products import Term, blame, expect_sum, similarity
from shmemtest.verify.reference import Block, Expected
from shmemtest.verify.tolerance import judge_closeness

__all__ = [
    "DTYPES",
    "MAX_TERMS",
    "POISON",
    "REDUCTIONS",
    "SCALED_DTYPES",
    "Array",
    "Axis",
    "Block",
    "Blocks",
    "Case",
    "Chip",
    "Collective",
    "DType",
    "Expected",
    "Gap",
    "Matrix",
    "Mismatch",
    "Operator",
    "Put",
    "Reducing",
    "Region",
    "Shape",
    "Slots",
    "Term",
    "Tiling",
    "WideSlots",
    "blame",
    "dequantise",
    "expect_sum",
    "file_or",
    "is_poison",
    "judge_closeness",
    "one_of",
    "operand_types",
    "plan_tiling",
    "real_number",
    "root_of",
    "round_up",
    "scales_per_row",
    "similarity",
    "whole_number",
    "yes_or_no",
]
