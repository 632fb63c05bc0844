"""Reduce in fp32, with one planted fault for each kind of case that a suite can ask for."""

import runpy

from shmemtest.core.resources import COLLECTIVES
from shmemtest.spec import Axis, one_of

FAULTS = (
    "none",
    "clears-output",
    "masks-pointers",
    "flushes-subnormals",
    "has-a-sentinel",
    "one-ulp-off",
    "averages-by-summing",
    "ignores-team",
    "gives-up",
    "meets-first",
    "ignores-root",
    "drops-odd-tail",
)
Reduce = runpy.run_path(str(COLLECTIVES / "reduce" / "spec.py"))["Reduce"]


class Faulty(Reduce):
    dtypes = ("fp32",)
    supports = ("in_place", "teams")
    axes = (*Reduce.axes, Axis("fault", one_of(*FAULTS), default="none"))


OPERATOR = Faulty()
