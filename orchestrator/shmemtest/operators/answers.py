"""Holds what a spec.py gives to the contract, so that a slip there is never taken for a pass."""

import functools
import inspect
import reprlib
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

import numpy as np

from shmemtest.core.axes import Axis, as_text, key_name, shared_axes
from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import DTYPES, REDUCTIONS, SCALED_DTYPES, DType
from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.results import Kind
from shmemtest.operators.contract import FEATURES, Mismatch, Operator

_NAMES = {
    "dtypes": (*DTYPES, *SCALED_DTYPES),
    "reductions": REDUCTIONS,
    "axes": ("count", "size", *shared_axes()),
    "supports": tuple(FEATURES),
}
# An operator's own axis may hide no attribute of a case, and no key of a suite.
_TAKEN_NAMES = {
    *dir(Case),
    *(field.name for field in fields(Case)),
    *("size", "set", "name", "description", "format", "cases", "skip", "xfail", "exclude"),
    *("seed", "timeout", "chip", "engine", "schedules", "suite", "keyword", "shard", "type"),
}


def _is_size(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 0 <= int(value) < 1 << 64


def _is_mismatch(value: Any) -> bool:
    return (
        isinstance(value, Mismatch)
        and value.kind in get_args(Kind)
        and isinstance(value.rule, str)
        and isinstance(value.message, str)
        and _is_size(value.wrong_elements)
    )


_SIZE = ("a whole number of bytes", _is_size)
# For each method: what it must return, and the test of that.
_ANSWERS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "input_bytes": _SIZE,
    "output_bytes": _SIZE,
    "window_bytes": _SIZE,
    "rounds": ("a whole number or None", lambda value: value is None or _is_size(value)),
    "layout": ("a list of Put and Gap", lambda value: isinstance(value, Iterable)),
    "output_layout": (
        "a list of Put and Gap, or None",
        lambda value: value is None or isinstance(value, Iterable),
    ),
    "lacks": ("a reason or None", lambda value: value is None or isinstance(value, str)),
    "parameters": (
        "a list of unsigned 64-bit numbers",
        lambda value: isinstance(value, list | tuple | np.ndarray) and all(map(_is_size, value)),
    ),
    "in_place_offsets": (
        "two whole numbers of bytes",
        lambda value: isinstance(value, tuple) and len(value) == 2 and all(map(_is_size, value)),
    ),
    "output_type": ("one of DTYPES' values", lambda value: isinstance(value, DType)),
    "make_input": (
        "a NumPy array of numbers",
        lambda value: isinstance(value, np.ndarray) and not value.dtype.hasobject,
    ),
    "check_output": (
        'None for a right output, or else Mismatch("wrong-value", RULE, MESSAGE)',
        lambda value: value is None or _is_mismatch(value),
    ),
}


def defined_at(method: Callable[..., Any], folder: str) -> str:
    code = getattr(inspect.unwrap(method), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else f"{folder}/spec.py"


def _plain(answer: Any) -> Any:
    """NumPy's integers cannot be sent to the launcher."""
    if isinstance(answer, Mismatch):
        return replace(answer, wrong_elements=int(answer.wrong_elements))
    return int(answer) if isinstance(answer, Integral) else answer


# Launches that run side by side ask from several threads, and a spec.py may keep global state,
# such as NumPy's seed.
_ONE_CALL_AT_A_TIME = threading.RLock()


def _checked(name: str, method: Callable[..., Any], folder: str) -> Callable[..., Any]:
    wanted, is_right = _ANSWERS[name]

    @functools.wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        with _ONE_CALL_AT_A_TIME:
            answer = method(*arguments, **keywords)
            if name.endswith("layout") and isinstance(answer, Iterator):
                answer = list(answer)
        if is_right(answer):
            return _plain(answer)
        shown = repr(answer) if isinstance(answer, Mismatch) else reprlib.repr(answer)
        raise UsageError(
            f"{defined_at(method, folder)}: {name} returns {shown}; it must return {wanted}"
        )

    return call


def _skipping_empty_outputs(operator: Operator) -> Callable[[Case, Chip], str | None]:
    lacks = operator.lacks

    def call(case: Case, chip: Chip) -> str | None:
        if reason := lacks(case, chip):
            return reason
        if case.count and not any(operator.output_bytes(case, r) for r in range(case.ranks)):
            return "no rank has any output, so there is nothing to check"
        return None

    return call


def _checked_axis(axis: Axis, folder: str) -> Axis:
    """Its default becomes what typing it gives, so that a rerun line means the same case."""
    if not axis.name.isidentifier() or axis.name != key_name(axis.name) or axis.name[0] == "_":
        raise ValueError(f"the axis {axis.name!r} needs a name in lower case, such as top_k")
    if axis.name in _TAKEN_NAMES:
        raise ValueError(f"the axis {axis.name!r} has the name of a built-in setting")
    if not callable(axis.parse):
        raise ValueError(f"the axis {axis.name!r} needs a parser, such as whole_number(1, 8)")
    if axis.default is None:
        return axis
    try:
        default = axis.read(as_text(axis.default), Path(folder))
    except ValueError as error:
        raise ValueError(f"the default of the axis {axis.name!r}: {error}") from error
    if not isinstance(default, int | float | str):
        raise ValueError(f"the parser of {axis.name} gives {default!r}, not a number or text")
    return replace(axis, default=default)


def hold_to_contract(operator: Operator, folder: str) -> None:
    """Check the operator's tables now, and from now on whatever its methods return."""
    for table, valid in _NAMES.items():
        given = getattr(operator, table)
        if not isinstance(given, tuple | list):
            raise ValueError(f"{table} is {given!r}; it must be a tuple, such as ({valid[0]!r},)")
        for name in given:
            if name not in valid and not (table == "axes" and isinstance(name, Axis)):
                raise ValueError(unknown_name(f"name in {table}", str(name), valid))
    if not operator.dtypes:
        raise ValueError("dtypes is empty, so there would be no case to run")
    # Not setattr, which a frozen dataclass refuses.
    axes = (
        each if isinstance(each, str) else _checked_axis(each, folder) for each in operator.axes
    )
    object.__setattr__(operator, "axes", tuple(axes))
    for name in _ANSWERS:
        object.__setattr__(operator, name, _checked(name, getattr(operator, name), folder))
    object.__setattr__(operator, "lacks", _skipping_empty_outputs(operator))
