"""Element types. Their order is that of `DType` in native/include/shmemtest/operator.h."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

from shmemtest.core.errors import unknown_name

Array = npt.NDArray[Any]


@dataclass(frozen=True)
class DType:
    name: str
    numpy: np.dtype[Any]
    # Bits of significand, the hidden one included; for an integer, bits of magnitude.
    precision: int
    # A value with all of these bits set is an infinity or a NaN.
    not_finite_bits: int
    aliases: tuple[str, ...]

    @property
    def size(self) -> int:
        return self.numpy.itemsize

    @property
    def is_float(self) -> bool:
        return self.not_finite_bits != 0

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
    )
}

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
REDUCTIONS = ("sum", "prod", "min", "max")
_REDUCTION_ALIASES = {"add": "sum", "product": "prod", "mul": "prod"}


def dtype_name(text: str) -> str:
    """Return the usual name of a type, however it is spelt."""
    plain = text.strip().lower().replace("-", "_").removeprefix("torch.").removesuffix("_t")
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
