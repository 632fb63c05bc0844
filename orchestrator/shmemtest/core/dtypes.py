"""Element types. Their order is that of `DType` in native/include/shmemtest/operator.h."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

from shmemtest.core.errors import unknown_name

Array = npt.NDArray[Any]


@dataclass(frozen=True, eq=False)
class DType:
    name: str
    numpy: np.dtype[Any]
    # Bits of significand, the hidden one included; for an integer, bits of magnitude.
    precision: int
    # A value with all of these bits set is an infinity or a NaN.
    not_finite_bits: int
    aliases: tuple[str, ...]

    @cached_property
    def size(self) -> int:
        return self.numpy.itemsize

    @cached_property
    def is_float(self) -> bool:
        return self.not_finite_bits != 0

    @cached_property
    def landmarks(self) -> tuple[float, ...]:
        """Of a float: its smallest subnormal, its smallest normal and its largest finite value."""
        bits = np.array([1, 1 << self.precision - 1, self.not_finite_bits - 1], f"u{self.size}")
        return tuple(float(value) for value in bits.view(self.numpy))

    @property
    def code(self) -> int:
        return list(DTYPES).index(self.name)


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("fp32", np.dtype(np.float32), 24, 0x7F800000, ("float32", "float", "f32")),
        DType("fp16", np.dtype(np.float16), 11, 0x7C00, ("float16", "half", "f16")),
        DType("bf16", np.dtype(ml_dtypes.bfloat16), 8, 0x7F80, ("bfloat16", "bfp16")),
        DType("int8", np.dtype(np.int8), 7, 0, ("i8",)),
        DType("int32", np.dtype(np.int32), 31, 0, ("i32", "int")),
        DType("int64", np.dtype(np.int64), 63, 0, ("i64",)),
        DType(
            "fp8_e4m3",
            np.dtype(ml_dtypes.float8_e4m3fn),
            4,
            0x7F,
            ("fp8", "float8", "e4m3", "fp8_e4m3fn", "float8_e4m3", "float8_e4m3fn"),
        ),
        DType("fp8_e5m2", np.dtype(ml_dtypes.float8_e5m2), 3, 0x7C, ("e5m2", "float8_e5m2")),
        DType("uint8", np.dtype(np.uint8), 8, 0, ("u8",)),
        DType("int16", np.dtype(np.int16), 15, 0, ("i16",)),
        DType("uint32", np.dtype(np.uint32), 32, 0, ("u32",)),
        DType("uint64", np.dtype(np.uint64), 64, 0, ("u64",)),
        DType("fp64", np.dtype(np.float64), 53, 0x7FF << 52, ("float64", "double", "f64")),
    )
}
# An operator takes these only if it lists them, and no inputs are made to reduce them.
MOVE_ONLY_DTYPES = ("uint8", "int16", "uint32", "uint64", "fp64")
_UNSPACED = {"fp8e4m3": "e4m3", "f8e4m3": "e4m3", "fp8e5m2": "e5m2", "f8e5m2": "e5m2"}

# MXFP8: the element types of a product's left and right matrix, which come with block scales.
SCALED_DTYPES = {
    "mxfp8_e4m3": ("fp8_e4m3", "fp8_e4m3"),
    "mxfp8_e5m2": ("fp8_e5m2", "fp8_e5m2"),
    "mxfp8_e4m3_e5m2": ("fp8_e4m3", "fp8_e5m2"),
    "mxfp8_e5m2_e4m3": ("fp8_e5m2", "fp8_e4m3"),
}
_SCALED_ALIASES = {"mxfp8": "mxfp8_e4m3", "mxfp8_e4m3fn": "mxfp8_e4m3"}
# The elements of K that share a scale.
SCALE_GROUP = 32

# In the order of `Reduction` in the same header.
REDUCTIONS = ("sum", "prod", "min", "max", "avg")
_REDUCTION_ALIASES = {"add": "sum", "product": "prod", "mul": "prod", "mean": "avg"}


def dtype_name(text: str) -> str:
    """Return the usual name of a type, however it is spelt."""
    plain = text.strip().lower().replace("-", "_").removeprefix("torch.").removesuffix("_t")
    plain = _UNSPACED.get(plain, plain)
    for dtype in DTYPES.values():
        if plain in (dtype.name, *dtype.aliases):
            return dtype.name
    if (scaled := _SCALED_ALIASES.get(plain, plain)) in SCALED_DTYPES:
        return scaled
    raise ValueError(unknown_name("type", text, (*DTYPES, *SCALED_DTYPES)))


def operand_types(name: str) -> tuple[DType, DType]:
    """The element types of a product's two matrices. They differ only in mixed MXFP8."""
    left, right = SCALED_DTYPES.get(name, (name, name))
    return DTYPES[left], DTYPES[right]


def reduction_name(text: str) -> str:
    plain = text.strip().lower()
    name = _REDUCTION_ALIASES.get(plain, plain)
    if name not in REDUCTIONS:
        raise ValueError(unknown_name("reduction", text, REDUCTIONS))
    return name
