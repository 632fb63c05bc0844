"""A matrix of settings, and the cases it stands for."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shmemtest.core.cases import Case
from shmemtest.core.chips import SHMEM_MAX_HEAP_BYTES, SHMEM_MAX_VECTOR_CORES
from shmemtest.core.dtypes import dtype_name, operand_types, reduction_name
from shmemtest.core.errors import UsageError
from shmemtest.core.options import MAX_RANKS
from shmemtest.core.shapes import MAX_SIDE, Blocks, Shape
from shmemtest.core.units import parse_amount
from shmemtest.operators.loader import find_operator, load_operator
from shmemtest.verify.layout import HEAP_GRANULE

MAX_CASES = 100_000
MAX_COUNT = 1 << 50
MAX_ITERATIONS = 1_000_000
MAX_RING = 64


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        value = parse_amount(text)
        if not low <= value <= high:
            raise ValueError(f"{text} is not between {low} and {high}")
        return value

    return parse


def _heap(text: str) -> int:
    size = whole_number(HEAP_GRANULE, SHMEM_MAX_HEAP_BYTES)(text)
    if size % HEAP_GRANULE:
        raise ValueError(f"{text} is not a multiple of 2 MiB")
    return size


_PARSERS: dict[str, Callable[[str], Any]] = {
    "ranks": whole_number(1, MAX_RANKS),
    "dtype": dtype_name,
    "count": whole_number(0, MAX_COUNT),
    "size": whole_number(0, MAX_COUNT),
    "reduce": reduction_name,
    "cores": whole_number(1, SHMEM_MAX_VECTOR_CORES),
    "window": whole_number(1, MAX_COUNT),
    "heap": _heap,
    "iterations": whole_number(1, MAX_ITERATIONS),
    "shape": lambda text: str(Shape.parse(text)),
    "out_dtype": dtype_name,
    "tile": whole_number(1, MAX_SIDE),
    "ring": whole_number(1, MAX_RING),
    "blocks": lambda text: str(Blocks.parse(text)),
}
AXES = ("op", *_PARSERS)
_DEFAULTS: dict[str, list[Any]] = {"ranks": [4], "count": [1024], "shape": ["64x64x64"]}
# Dropped from the cases of an operator that does not take them.
_OPTIONAL = ("count", "size", "shape", "out_dtype", "tile", "ring", "blocks")
# Two ways to give one amount: the one given last replaces the other.
_RIVALS = {"count": "size", "size": "count"}


def parse_value(axis: str, text: str, relative_to: Path) -> Any:
    """Raises ValueError with a message for the user."""
    return str(find_operator(text, relative_to)) if axis == "op" else _PARSERS[axis](text)


def takes(folder: str, axis: str) -> bool:
    axes = load_operator(folder).axes
    return axis not in _OPTIONAL or axis in axes or _RIVALS.get(axis) in axes


@dataclass(frozen=True)
class Entry:
    """A case, and why it cannot run if its operator lacks the type or the reduction."""

    case: Case
    skip: str | None = None


@dataclass(frozen=True)
class Matrix:
    axes: dict[str, list[Any]] = field(default_factory=dict)
    # Starts each message, as in "suite.yaml:12: ".
    origin: str = ""

    def overridden_by(self, other: "Matrix") -> "Matrix":
        kept = {axis: v for axis, v in self.axes.items() if _RIVALS.get(axis) not in other.axes}
        return Matrix(kept | other.axes, other.origin or self.origin)

    def entries(self) -> Iterator[Entry]:
        axes = Matrix(_DEFAULTS).overridden_by(self).axes
        if "op" not in axes:
            raise UsageError(f"{self.origin}no operator is given; add `op`")
        if math.prod(map(len, axes.values())) > MAX_CASES:
            raise UsageError(f"{self.origin}this matrix has more than {MAX_CASES} cases")
        names = [axis for axis in AXES if axis in axes]
        for values in itertools.product(*(axes[axis] for axis in names)):
            yield self._entry(dict(zip(names, values, strict=True)))

    def _entry(self, point: dict[str, Any]) -> Entry:
        folder = point.pop("op")
        operator = load_operator(folder)
        point = {"count": 0} | {axis: value for axis, value in point.items() if takes(folder, axis)}
        if "shape" in point:
            shape = Shape.parse(point["shape"])
            point["count"] = shape.m * shape.k
        dtype = point.setdefault("dtype", operator.dtypes[0])
        if "size" in point:
            size = point.pop("size")
            point["count"], rest = divmod(size, operand_types(dtype)[0].size)
            if rest:
                raise UsageError(f"{self.origin}{size} bytes is not a whole number of {dtype}")
        reduction = point.pop("reduce", next(iter(operator.reductions), None))
        case = Case(folder, reduce=reduction if operator.reductions else None, **point)
        for given, taken in ((dtype, operator.dtypes), (case.reduce, operator.reductions)):
            if given and given not in taken:
                return Entry(case, f"{case.op} does not take {given} (it takes {', '.join(taken)})")
        return Entry(case)
