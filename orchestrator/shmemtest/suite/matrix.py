"""A matrix of settings, and the cases it stands for."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shmemtest.core.axes import Axis
from shmemtest.core.cases import SPECIAL_INPUTS, Case
from shmemtest.core.dtypes import operand_types
from shmemtest.core.errors import UsageError
from shmemtest.operators.contract import FEATURES, Operator, fitted, own_axes
from shmemtest.operators.loader import load_operator, spec_errors, steps_of
from shmemtest.suite.axes import GENERAL_AXES
from shmemtest.verify.data_files import check_files

MAX_CASES = 100_000

_DEFAULTS = {name: [axis.default] for name, axis in GENERAL_AXES.items() if axis.default}
# Two ways to give one amount: the one given last replaces the other.
_RIVALS = {"count": "size", "size": "count"}


@dataclass(frozen=True)
class Typed:
    """A value for an operator's own axis. Only that operator can parse it."""

    text: str
    folder: Path
    # The file and line, as in "suite.yaml:12: ", and the key or option.
    origin: str
    key: str

    def read(self, axis: Axis, spec_folder: str) -> Any:
        with spec_errors(spec_folder):
            try:
                value = axis.read(self.text, self.folder)
            except ValueError as error:
                raise UsageError(f"{self.origin}{self.key}: {error}") from error
            if not isinstance(value, int | float | str):
                raise ValueError(f"the parser of {axis.name} gives {value!r}, not a number or text")
        return value


@dataclass(frozen=True)
class Entry:
    case: Case
    # Why it is not run.
    skip: str | None = None
    # Why it is expected to fail.
    xfail: str | None = None


def _needs(case: Case) -> set[str]:
    needs = {
        "in_place": case.in_place,
        "symmetric": case.symmetric,
        "teams": case.teams > 1,
        "special": case.inputs == SPECIAL_INPUTS,
        "data": case.input_files and not case.golden,
        "tolerance": case.has_tolerance and not case.golden,
    }
    return {feature for feature, is_needed in needs.items() if is_needed}


def unsupported(case: Case) -> str | None:
    """Why the case's operators cannot run it, on any chip."""
    if case.ranks % case.teams:
        return f"{case.ranks} ranks do not split into {case.teams} equal teams"
    for operator, step in steps_of(case):
        for given, taken in ((step.dtype, operator.dtypes), (step.reduce, operator.reductions)):
            if given and given not in taken:
                return f"{step.op} does not take {given} (it takes {', '.join(taken)})"
        if missing := sorted(_needs(step) - operator.features()):
            return f"{step.op} does not support {FEATURES[missing[0]]}"
    return None


def make_case(folder: str, point: dict[str, Any], origin: str = "") -> Case:
    """`point` has one parsed value for each axis that is given."""
    operator = load_operator(folder)
    general = {name: value for name, value in point.items() if name in GENERAL_AXES}
    dtype = general.setdefault("dtype", operator.dtypes[0])
    if "size" in general:
        size = general.pop("size")
        general["count"], rest = divmod(size, operand_types(dtype)[0].size)
        if rest:
            raise UsageError(f"{origin}{size} bytes is not a whole number of {dtype}")
    if general.get("inputs") == "random":
        del general["inputs"]
    with spec_errors(folder):
        case = fitted(Case(folder, count=general.pop("count", 0), **general), operator, point)
    if any(load_operator(follower).reductions for follower in case.sequence):
        case = replace(case, reduce=point.get("reduce", case.reduce))
    if case.golden and not case.input_files:
        raise UsageError(f"{origin}a golden needs the input files that it was made from")
    if case.sequence and case.input_files:
        raise UsageError(f"{origin}input files are for one operator, not for a sequence")
    return case


@dataclass(frozen=True)
class Matrix:
    # The values of a general axis are parsed. Those of any other are `Typed`.
    axes: dict[str, list[Any]] = field(default_factory=dict)
    # Starts each message, as in "suite.yaml:12: ".
    origin: str = ""
    excluded: tuple["Matrix", ...] = ()
    skip: str | None = None
    xfail: str | None = None

    def overridden_by(self, other: "Matrix") -> "Matrix":
        kept = {axis: v for axis, v in self.axes.items() if _RIVALS.get(axis) not in other.axes}
        return Matrix(
            kept | other.axes,
            other.origin or self.origin,
            self.excluded + other.excluded,
            other.skip or self.skip,
            other.xfail or self.xfail,
        )

    @property
    def operators(self) -> list[str]:
        return self.axes.get("op", [])

    def _applies(self, operator: Operator, name: str) -> bool:
        if name == "reduce":
            return bool(operator.reductions) or "sequence" in self.axes
        return operator.takes(name) if name in _RIVALS or name not in GENERAL_AXES else name != "op"

    def values_for(self, folder: str) -> dict[str, list[Any]]:
        """The parsed values of the axes that this operator has."""
        operator = load_operator(folder)
        own = own_axes(operator)
        return {
            name: [typed.read(own[name], folder) for typed in values] if name in own else values
            for name, values in self.axes.items()
            if self._applies(operator, name)
        }

    def size(self) -> int:
        """The number of cases, without making them."""
        return sum(
            math.prod(
                len(values)
                for name, values in self.axes.items()
                if self._applies(load_operator(folder), name)
            )
            for folder in self.operators
        )

    def cases(self) -> Iterator[Case]:
        whole = Matrix(_DEFAULTS).overridden_by(self)
        for folder in whole.operators:
            axes = whole.values_for(folder)
            order = (*GENERAL_AXES, *own_axes(load_operator(folder)))
            names = [name for name in order if name in axes]
            for values in itertools.product(*(axes[name] for name in names)):
                yield make_case(folder, dict(zip(names, values, strict=True)), self.origin)


class Selector:
    """Tells whether a case has one of a matrix's values on each of the matrix's axes."""

    def __init__(self, matrix: Matrix, if_absent: bool) -> None:
        """`if_absent` is the answer for an axis that the case's operator does not have."""
        self.matrix, self._if_absent = matrix, if_absent
        self._values: dict[str, dict[str, set[Any]]] = {}

    def __call__(self, case: Case) -> bool:
        if case.folder not in (self.matrix.operators or [case.folder]):
            return False
        if case.folder not in self._values:
            parsed = self.matrix.values_for(case.folder)
            self._values[case.folder] = {name: set(values) for name, values in parsed.items()}
        values = self._values[case.folder]
        if not self._if_absent and len(values) < len(self.matrix.axes.keys() - {"op"}):
            return False
        others = {"size": case.bytes, "inputs": case.inputs or "random"}
        if self._if_absent and not case.reduce:
            values = {name: wanted for name, wanted in values.items() if name != "reduce"}
        return all(
            (others[name] if name in others else getattr(case, name)) in wanted
            for name, wanted in values.items()
        )


def entry_of(case: Case, marks: Matrix | None = None) -> Entry:
    """`marks` is the matrix whose `skip` and `xfail` hold for the case."""
    entry = Entry(case, marks.skip, marks.xfail) if marks else Entry(case)
    if entry.skip:
        return entry
    if reason := unsupported(case):
        return replace(entry, skip=reason)
    if case.input_files:
        with spec_errors(case.folder, f"{case.id}: "):
            check_files(load_operator(case.folder), case)
    return entry
