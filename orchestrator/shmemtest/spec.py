"""What an operator's spec.py imports. docs/operators.md is the guide."""

from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import Array
from shmemtest.core.units import round_up
from shmemtest.operators.collective import Collective, Reducing
from shmemtest.operators.contract import Gap, Mismatch, Operator, Put, Region
from shmemtest.operators.slots import Slots, WideSlots
from shmemtest.verify.reference import Block

__all__ = [
    "Array",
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
    "round_up",
]
