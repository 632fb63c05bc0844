"""`shmemtest::Call` of native/include/shmemtest/operator.h."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_uint32, c_uint64, c_void_p

from shmemtest.core.axes import Value, as_text
from shmemtest.core.cases import Case
from shmemtest.core.dtypes import REDUCTIONS


class _AxisValue(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("text", c_char_p), ("integer", c_int64), ("real", c_double))


class Call(ctypes.Structure):
    _fields_ = (
        ("stream", c_void_p),
        ("input", c_void_p),
        ("output", c_void_p),
        ("window", c_void_p),
        ("window_bytes", c_uint64),
        ("count", c_uint64),
        ("element_bytes", c_uint32),
        ("cores", c_uint32),
        ("dtype", c_int32),
        ("reduction", c_int32),
        ("parameters", POINTER(c_uint64)),
        ("parameter_count", c_uint32),
        ("team", c_int32),
        ("delay_us", c_uint32),
        ("axis_count", c_uint32),
        ("axes", POINTER(_AxisValue)),
        ("symmetric", ctypes.c_bool),
        ("in_place", ctypes.c_bool),
    )


def _axis_value(name: str, value: Value) -> _AxisValue:
    number = 0 if isinstance(value, str) else value
    text = as_text(value).encode(errors="surrogateescape")
    return _AxisValue(name.encode(), text, number if isinstance(number, int) else 0, number)


def describe_call(case: Case, parameters: Sequence[int]) -> Call:
    """The part that is the same in every call of a case."""
    axes = [_axis_value(name, value) for name, value in case.axes if value is not None]
    return Call(
        count=case.count,
        element_bytes=case.element.size,
        cores=case.core_count,
        dtype=case.element.code,
        reduction=REDUCTIONS.index(case.reduce) if case.reduce else 0,
        parameters=(c_uint64 * len(parameters))(*parameters),
        parameter_count=len(parameters),
        axis_count=len(axes),
        axes=(_AxisValue * len(axes))(*axes),
        symmetric=case.symmetric,
        in_place=case.in_place,
    )
