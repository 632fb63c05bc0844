"""Inputs made of NaNs, infinities, signed zeros, subnormals and the integer extremes."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from shmemtest.core.dtypes import Array, DType
from shmemtest.verify.inputs import Inputs, random_bits


def _float_pairs(element: DType, reduction: str | None) -> list[tuple[float, float]]:
    tiny, normal, large = element.landmarks
    inf, nan = math.inf, math.nan
    if reduction in ("sum", "avg"):
        finite = [(-large, 0.0), (tiny, tiny), (-0.0, -0.0), (normal, -tiny), (large, 0.0)]
        return [*finite, (inf, 1), (nan, 1), (-inf, 1), (inf, -inf)]
    if reduction == "prod":
        finite = [(-large, -1.0), (tiny, 1), (-0.0, 1), (normal - tiny, -1), (large, 1)]
        return [*finite, (inf, -1), (nan, 1), (-inf, 1), (inf, 0)]
    finite = [(-large, large), (tiny, -0.0), (-0.0, -tiny), (normal - tiny, normal), (large, 0.0)]
    # Where all hold one infinity, a reduction that starts from the largest finite value loses.
    return [*finite, (inf, inf), (nan, 1), (-inf, -inf), (inf, -large), (-inf, large), (-nan, -0.0)]


def _integer_pairs(element: DType, reduction: str | None) -> list[tuple[int, int]]:
    low, high = int(np.iinfo(element.numpy).min), int(np.iinfo(element.numpy).max)
    if reduction == "sum":
        return [(low, 0), (high, 0), (0, 0)]
    if reduction == "prod":
        return [(low, 1), (high, 1), (0, 1)]
    return [(low, high), (high, low), (low, low), (high, high), (low, low + 1), (0, high - 1)]


@cache
def _pairs(element: DType, reduction: str | None) -> Array:
    """Rows of what the leading rank holds and what the others hold. Order never matters."""
    if element.is_float:
        return np.array(_float_pairs(element, reduction), np.float64).astype(element.numpy)
    return np.array(_integer_pairs(element, reduction), element.numpy)


@dataclass(frozen=True)
class SpecialInputs(Inputs):
    @property
    def is_exact(self) -> bool:
        return not self.can_round

    def slice(self, rank: int, start: int, count: int) -> Array:
        pairs = _pairs(self.case.element, self.case.reduce)
        # The pairs come in rotation, so that a short input has them all.
        rows = (np.arange(start, start + count) + self.iteration) % len(pairs)
        leaders = random_bits(self.key, start, count, 4) % self.case.ranks
        values: Array = pairs[rows, (leaders != rank).astype(np.intp)]
        return values
