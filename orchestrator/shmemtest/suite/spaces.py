"""The cases from which --fuzz draws. An axis that the user gave keeps to the values given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hypothesis import strategies as st

from shmemtest.core.axes import Axis, as_text, domain
from shmemtest.core.cases import SPECIAL_INPUTS, Case
from shmemtest.core.errors import UsageError
from shmemtest.operators.contract import own_axes
from shmemtest.operators.loader import load_operator
from shmemtest.operators.slots import SLOT_ALIGNMENT
from shmemtest.suite.axes import GENERAL_AXES
from shmemtest.suite.document import Suite
from shmemtest.suite.matrix import Matrix, Selector, make_case
from shmemtest.suite.selection import resolve

MAX_COUNT = 20_000
MAX_CORES = 8
MAX_MISALIGN = 40
MAX_SLOT_UNITS = 32
# Of an operator's own whole number, only this many of the lowest values are drawn.
MAX_OWN_VALUES = 64

Values = st.SearchStrategy[Any]


def _own_values(axis: Axis) -> Values:
    @st.composite
    def drawn(draw: st.DrawFn) -> Any:
        assert axis.draw
        value = axis.draw(lambda low, high: draw(st.integers(low, high)))
        return axis.read(as_text(value), Path.cwd())

    known = domain(axis)
    if not axis.draw and not known:
        return st.just(axis.default)
    values = drawn() if axis.draw else st.sampled_from((known or ())[:MAX_OWN_VALUES])
    return st.none() | values if axis.default is None else values


@dataclass(frozen=True)
class Space:
    """The cases of one operator that can share a launch."""

    folder: str
    ranks: int
    heap: int | None
    matrix: Matrix
    # Cases that the suite excludes, skips or expects to fail.
    avoided: tuple[Selector, ...]

    @property
    def folders(self) -> list[str]:
        return [self.folder, *(f for each in self.matrix.axes.get("sequence", ()) for f in each)]

    def _free_axes(self) -> dict[str, Values]:
        """In each, the first or lowest value is the plainest, and shrinking moves towards it."""
        operator, ranks = load_operator(self.folder), self.ranks
        features = operator.features()
        slots = st.integers(1, MAX_SLOT_UNITS).map(lambda units: units * SLOT_ALIGNMENT * ranks)
        axes: dict[str, Values] = {
            "dtype": st.sampled_from(operator.dtypes),
            "cores": st.none() | st.integers(1, MAX_CORES),
            "window": st.none() | slots,
            "misalign": st.just(0) | st.integers(1, MAX_MISALIGN),
        }
        if operator.takes("count") and "size" not in self.matrix.axes:
            axes["count"] = st.integers(0, MAX_COUNT)
        if operator.reductions:
            axes["reduce"] = st.sampled_from(operator.reductions)
        if "in_place" in features:
            axes["in_place"] = st.booleans()
        # A heap that the user has sized for the window may have no room for the buffers.
        if "symmetric" in features and not self.heap:
            axes["symmetric"] = st.booleans()
        if "special" in features:
            axes["inputs"] = st.sampled_from([None, None, SPECIAL_INPUTS])
        if "teams" in features:
            axes["teams"] = st.sampled_from(
                [n for n in range(1, ranks // 2 + 1) if ranks % n == 0] or [1]
            )
        return axes | {name: _own_values(axis) for name, axis in own_axes(operator).items()}

    def cases(self) -> "st.SearchStrategy[Case]":
        given = self.matrix.values_for(self.folder)
        given["ranks"], given["heap"] = [self.ranks], [self.heap]
        axes = self._free_axes() | {name: st.sampled_from(each) for name, each in given.items()}
        points = st.tuples(*axes.values()).map(lambda values: dict(zip(axes, values, strict=True)))
        return points.map(lambda point: make_case(self.folder, point, self.matrix.origin))


def spaces(suite: Suite, overrides: Matrix) -> list[Space]:
    marked = [Selector(matrix, True) for matrix in suite.matrices if matrix.skip or matrix.xfail]
    found = [
        Space(
            folder, ranks, heap, matrix, (*marked, *(Selector(m, False) for m in matrix.excluded))
        )
        for matrix in resolve(suite, overrides)
        if not matrix.skip and not matrix.xfail
        for folder in matrix.operators
        for ranks in matrix.axes.get("ranks", [GENERAL_AXES["ranks"].default])
        for heap in matrix.axes.get("heap", [None])
    ]
    if not found:
        raise UsageError("--fuzz has nothing to draw from: every matrix has `skip` or `xfail`")
    return found
