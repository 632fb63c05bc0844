"""One rank's terms of a reduction whose result is exact, in whatever order it is computed.

Elements take patterns in rotation, each aimed at some wrong identity, sign or width. The ranks
take the parts of a pattern in rotation too, so every rank plays each. No partial result leaves its
type, or fp32 for floats.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from shmemtest.core.dtypes import Array, DType

# The powers of two that an element's terms are scaled by. They expose a float that passes through
# an integer or a narrower type, and leave room for the partial products of 64 ranks.
_SCALES = {"fp16": range(-13, 2), "bf16": range(-60, 61), "fp32": range(-60, 61)}
# Values this close differ only in bits that a narrower comparison loses.
_CLOSE_STEPS = 3
_FP32_BIAS = 127
_FP32_FRACTION_BITS = 23


def _below(bits: Array, limit: int) -> Array:
    """The remainder. NumPy's own is several times slower than its division."""
    remainder: Array = bits - bits // limit * limit
    return remainder


def _signed(bits: Array) -> Array:
    return bits.view(f"i{bits.itemsize}")


def _sign(bits: Array) -> Array:
    signs: Array = 1 - 2 * _signed(bits & 1)
    return signs


def _between(bits: Array, low: int, high: int) -> Array:
    """Independent of the same bits' sign."""
    magnitudes: Array = low + _signed(_below(bits >> 1, high - low + 1))
    return magnitudes


def _choose(condition: Array, if_true: Array | int, if_false: Array | int) -> Array:
    """np.where for integers, without its branch for each element."""
    chosen: Array = if_false + condition * (if_true - if_false)
    return chosen


@lru_cache(maxsize=32)
def _rotation_of_rank_0(patterns: int, ranks: int, length_bits: int) -> tuple[Array, Array]:
    place = np.arange(1 << length_bits) % (patterns * ranks)
    part = (place + place // math.lcm(patterns, ranks)) % ranks
    return (place % patterns).astype(np.int16), part.astype(np.int16)


@dataclass(frozen=True)
class Terms:
    element: DType
    ranks: int
    # One rank; or a column of them, with a row of `own` and of the result for each.
    rank: int | Array
    # The first element's place in the rotations.
    start: int
    # Random bits for each element: this rank's own, and those that all ranks draw alike.
    own: Array
    common: Array

    def of(self, reduction: str) -> Array:
        if reduction in ("min", "max"):
            values = self._extremes(reduction == "max")
        else:
            values = self._addends() if reduction != "prod" else self._factors()
        return values.astype(self.element.numpy, copy=False)

    def _rotation(self, patterns: int) -> tuple[Array, Array]:
        """Return each element's pattern, and this rank's part in it. Part 0 leads."""
        first = self.start % (patterns * self.ranks)
        end = first + len(self.common)
        pattern, part = _rotation_of_rank_0(patterns, self.ranks, end.bit_length())
        return pattern[first:end], _below(part[first:end] + np.int16(self.rank), self.ranks)

    @property
    def _largest(self) -> int:
        """Just short of the type's exact range, whose top is where an integer's poison lies."""
        largest: int = 2**self.element.precision * 63 // 64
        return largest

    def _scale(self) -> Array:
        exponents = _SCALES[self.element.name]
        biased = _below(self.common >> 1, len(exponents)) + (_FP32_BIAS + exponents.start)
        powers: Array = (biased << _FP32_FRACTION_BITS).view(np.float32)
        return powers

    def _addends(self) -> Array:
        """None is 0, so every result changes if a rank is left out."""
        _, part = self._rotation(4)
        dominated, cancelling, alike = (np.s_[..., (k - self.start) % 4 :: 4] for k in range(3))
        terms = _between(self.own, 1, self._largest // self.ranks)
        # One term with all the type's bits, however many ranks there are.
        dominant = _between(self.own[dominated], 1, self._largest - self.ranks + 1)
        terms[dominated] = _choose(part[dominated] == 0, dominant, 1)
        signs = _sign(self.own)
        signs[alike] = _sign(self.common[alike])
        terms *= signs
        if not self.element.is_float:
            return terms
        if self.element.size == 2 and self.ranks > 2:
            # A pair that cancels, and swallows the terms between them unless the total is fp32.
            large = _sign(self.common[cancelling]) << self.element.precision + 3
            pair = large * (1 - 2 * part[cancelling])
            terms[cancelling] = _choose(part[cancelling] < 2, pair, terms[cancelling])
        scaled: Array = terms.astype(np.float32) * self._scale()
        return scaled

    def _factors(self) -> Array:
        """Either one long factor or two of half the length. The others are never 0 or 1."""
        pattern, part = self._rotation(2)
        sign = _sign(self.own)
        long = _between(self.own, 2, self._largest)
        short = _between(self.own, 2, math.isqrt(self._largest))
        leading = sign * _choose(pattern == 0, long, short)
        if not self.element.is_float:
            return _choose(part <= pattern, leading, -1)
        # The rest are 2 and 1/2 in turn.
        factors = _choose(part <= pattern, 2 * leading, sign * (1 + 3 * (part & 1)))
        scaled: Array = factors.astype(np.float32) / 2 * np.where(part == 0, self._scale(), 1)
        return scaled

    def _extremes(self, is_max: bool) -> Array:
        """Made as places among the type's values, from the one that always loses up to `last`."""
        pattern, part = self._rotation(5)
        last = self._value_count() - 1
        half = last // 2
        # The winner is on the losing side of zero in patterns 0 and 3, and past zero in 1 and 4.
        winner = _CLOSE_STEPS + _below(self.common, half - _CLOSE_STEPS)
        winner = _choose(
            (pattern == 1) | (pattern == 4), last - _below(self.common, half - 1), winner
        )
        loser = _choose(pattern < 3, self.own % winner, winner - 1 - _below(self.own, _CLOSE_STEPS))
        # In pattern 2 all hold the value that always loses, which beats any wrong identity.
        places = _choose(part == 0, winner, loser) * (pattern != 2)
        return self._values_at(places if is_max else last - places)

    def _value_count(self) -> int:
        """Leaves out the largest, which is poison in int8 and bf16, and all but normal floats."""
        if self.element.is_float:
            return 2 * len(self._magnitudes())
        count: int = 2 ** (8 * self.element.size) - 1
        return count

    def _magnitudes(self) -> range:
        """The bits of the positive floats, in order."""
        smallest_normal = 1 << self.element.precision - 1
        return range(smallest_normal, self.element.not_finite_bits - 1)

    def _values_at(self, places: Array) -> Array:
        size = self.element.size
        sign_bit = 1 << 8 * size - 1
        if self.element.is_float:
            first, count = self._magnitudes().start, len(self._magnitudes())
            negative = first + count - 1 - places + sign_bit
            bits = _choose(places < count, negative, first + places - count)
        else:
            bits = places ^ sign_bit
        values: Array = bits.astype(f"u{size}").view(self.element.numpy)
        return values
