"""One rank's terms of a reduction whose result is exact, in whatever order it is computed.

Elements take patterns in rotation, each aimed at some wrong identity, sign or width. The ranks
take the parts of a pattern in rotation too, so every rank plays each. No partial result leaves its
type, or fp32 for floats.
"""

import math
from dataclasses import dataclass

import numpy as np

from shmemtest.dtypes import Array, DType

# The powers of two that an element's terms are scaled by. They expose a float that passes through
# an integer or a narrower type, and leave room for the partial products of 64 ranks.
_SCALES = {"fp16": range(-13, 2), "bf16": range(-60, 61), "fp32": range(-60, 61)}
# Values this close differ only in bits that a narrower comparison loses.
_CLOSE_STEPS = 3


@dataclass(frozen=True)
class Terms:
    element: DType
    ranks: int
    rank: int
    # The first element's place in the rotations.
    start: int
    # Random bits for each element: this rank's own, and those that all ranks draw alike.
    own: Array
    common: Array

    def of(self, reduction: str) -> Array:
        if reduction in ("min", "max"):
            values = self._extremes(reduction == "max")
        else:
            values = self._addends() if reduction == "sum" else self._factors()
        return values.astype(self.element.numpy)

    def _rotation(self, patterns: int) -> tuple[Array, Array]:
        """Return each element's pattern, and this rank's part in it. Part 0 leads."""
        period = patterns * self.ranks
        place = (self.start + np.arange(min(period, len(self.own)))) % period
        part = (place + place // math.lcm(patterns, self.ranks) + self.rank) % self.ranks
        laps = -(-len(self.own) // period)
        pattern, part = (np.tile(each.astype(np.int32), laps) for each in (place % patterns, part))
        return pattern[: len(self.own)], part[: len(self.own)]

    @property
    def _largest(self) -> int:
        """Just short of the type's exact range, whose top is where an integer's poison lies."""
        largest: int = 2**self.element.precision * 63 // 64
        return largest

    def _signed(self, bits: Array) -> Array:
        return bits.view(f"i{bits.itemsize}")

    def _sign(self, bits: Array) -> Array:
        signs: Array = 1 - 2 * self._signed(bits & 1)
        return signs

    def _between(self, low: int, high: int) -> Array:
        magnitudes: Array = low + self._signed((self.own >> 1) % (high - low + 1))
        return magnitudes

    def _scale(self) -> Array:
        exponents = _SCALES[self.element.name]
        powers = np.exp2(np.array(exponents)).astype(np.float32)
        scales: Array = powers.take((self.common >> 1) % len(exponents))
        return scales

    def _addends(self) -> Array:
        """None is 0, so every result changes if a rank is left out."""
        pattern, part = self._rotation(4)
        sign, common_sign = self._sign(self.own), self._sign(self.common)
        share = self._between(1, self._largest // self.ranks)
        # One term with all the type's bits, however many ranks there are.
        dominant = np.where(part == 0, self._between(1, self._largest - self.ranks + 1), 1)
        terms = np.where(pattern == 0, dominant, share) * np.where(pattern == 2, common_sign, sign)
        if not self.element.is_float:
            return np.asarray(terms)
        if self.element.size == 2 and self.ranks > 2:
            # A pair that cancels, and swallows the terms between them unless the total is fp32.
            pair = common_sign * (1 - 2 * part) * 2 ** (self.element.precision + 3)
            terms = np.where((pattern == 1) & (part < 2), pair, terms)
        scaled: Array = terms.astype(np.float32) * self._scale()
        return scaled

    def _factors(self) -> Array:
        """Either one long factor or two of half the length. The others are never 0 or 1."""
        pattern, part = self._rotation(2)
        sign = self._sign(self.own)
        rest = sign * np.where(part % 2, 2.0, 0.5) if self.element.is_float else -1
        long, short = self._between(2, self._largest), self._between(2, math.isqrt(self._largest))
        factors = np.where(part <= pattern, sign * np.where(pattern == 0, long, short), rest)
        if self.element.is_float:
            factors = np.where(part == 0, factors * self._scale(), factors)
        return np.asarray(factors)

    def _extremes(self, is_max: bool) -> Array:
        """Made as places among the type's values, from the one that always loses up to `last`."""
        pattern, part = self._rotation(5)
        last = self._value_count() - 1
        half = last // 2
        # The winner is on the losing side of zero in patterns 0 and 3, and past zero in 1 and 4.
        winner = _CLOSE_STEPS + self.common % (half - _CLOSE_STEPS)
        winner = np.where(pattern % 3 == 1, last - self.common % (half - 1), winner)
        loser = np.where(pattern < 3, self.own % winner, winner - 1 - self.own % _CLOSE_STEPS)
        # In pattern 2 all hold the value that always loses, which beats any wrong identity.
        places = np.where(part == 0, winner, loser) * (pattern != 2)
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
            bits = np.where(places < count, negative, first + places - count)
        else:
            bits = places ^ sign_bit
        values: Array = bits.astype(f"u{size}").view(self.element.numpy)
        return values
