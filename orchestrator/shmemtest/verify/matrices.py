"""Matrices to multiply, plain or MXFP8, any rows of which can be made again."""

from dataclasses import dataclass
from functools import cache

import ml_dtypes
import numpy as np

from shmemtest.core.dtypes import SCALE_GROUP, Array, DType
from shmemtest.core.units import round_up
from shmemtest.verify.inputs import random_bits

# With more terms than this in a sum, no inputs are sure to keep it exact in fp32.
MAX_TERMS = 1 << 22
# Up to this many, exact inputs can afford more values.
_FEW_TERMS = 1 << 16
_SCALE_BIAS = 127
_TOP_EXPONENTS = {"fp8_e4m3": 8, "fp8_e5m2": 15}


def scales_per_row(element: DType, depth: int) -> int:
    """Only fp8 has scales. They come in pairs."""
    return round_up(depth, 2 * SCALE_GROUP) // SCALE_GROUP if element.size == 1 else 0


def dequantise(values: Array, scales: Array) -> Array:
    """Return fp32. The scales are e8m0 bytes, or none."""
    wide = values.astype(np.float32)
    if scales.size:
        factors = scales.view(ml_dtypes.float8_e8m0fnu).astype(np.float32)
        whole = wide.shape[1] // SCALE_GROUP
        groups = wide[:, : whole * SCALE_GROUP].reshape(len(wide), whole, SCALE_GROUP)
        groups *= factors[:, :whole, None]
        wide[:, whole * SCALE_GROUP :] *= factors[:, whole : whole + 1]
    return wide


@cache
def _choices(element: DType, exact: bool, few_terms: bool) -> tuple[Array, Array]:
    """Tables from random bits to an element, and to a scale."""
    count = 1 << 8 * element.size
    if exact:
        # No zeros, so that every term shows. Sums stay below 2**24 of their smallest unit.
        magnitudes, exponents = ([1, 2, 3, 4], [0, -1, -2]) if few_terms else ([1], [0, -1])
        values = np.resize([*magnitudes, *(-magnitude for magnitude in magnitudes)], count)
    else:
        # fp8 spans its whole range, which the scales bring back to about 1.
        top = _TOP_EXPONENTS.get(element.name, 0)
        values = np.linspace(-1, 1, count) * 2.0**top
        exponents = [1 - top, -top, -1 - top]
    scales = np.resize(np.array(exponents) + _SCALE_BIAS, 256).astype(np.uint8)
    return values.astype(np.float32).astype(element.numpy), scales


@dataclass(frozen=True)
class Matrix:
    """Its rows run along K."""

    key: str
    element: DType
    depth: int
    # The terms in each sum that it takes part in.
    terms: int
    # Whether such sums have no rounding in fp32, in whatever order they are made.
    exact: bool

    def encoded(self, start: int, rows: int) -> tuple[Array, Array]:
        """Return the elements and the scale bytes of these rows."""
        values, scales = _choices(self.element, self.exact, self.terms <= _FEW_TERMS)

        def draw(table: Array, key: str, width: int) -> Array:
            bits = random_bits(key, start * width, rows * width, table.itemsize)
            return table.take(bits).reshape(rows, width)

        per_row = scales_per_row(self.element, self.depth)
        return draw(values, self.key, self.depth), draw(scales, f"{self.key} scales", per_row)
