"""Inputs as a function of seed, iteration, rank and index, so any slice can be made again."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shmemtest.cases import Case
from shmemtest.dtypes import Array

# Outputs start as this byte. No input or exact result is made of it alone.
POISON = 0x7F
CHUNK_ELEMENTS = 1 << 16

_PHILOX_BLOCK_BYTES = 32
# Keeps a product of random factors within 2 to the power of this, which fp16 can hold.
_PRODUCT_EXPONENT = 12


def random_bits(key: str, start: int, count: int, width: int) -> Array:
    """Return `count` unsigned integers of `width` bytes, from `start` in a keyed stream."""
    digest = hashlib.blake2b(key.encode(errors="surrogateescape"), digest_size=16).digest()
    block, skip = divmod(start * width, _PHILOX_BLOCK_BYTES)
    stream = np.random.Philox(counter=block, key=int.from_bytes(digest, "little"))
    words = stream.random_raw(-(-(skip + count * width) // 8))
    return words.view(f"u{width}")[skip // width :][:count]


@dataclass(frozen=True)
class Inputs:
    case: Case
    seed: int
    iteration: int

    @property
    def is_exact(self) -> bool:
        """Whether the result has no rounding, in whatever order it is computed."""
        rounds = self.case.element.is_float and self.case.reduce in ("sum", "prod")
        return not rounds or self.iteration % 2 == 0

    def chunks(self, rank: int, count: int) -> Iterator[tuple[int, Array]]:
        for start in range(0, count, CHUNK_ELEMENTS):
            yield start, self.slice(rank, start, min(CHUNK_ELEMENTS, count - start))

    def slice(self, rank: int, start: int, count: int) -> Array:
        element = self.case.element
        key = f"{self.seed} {self.case.id} {self.iteration} {rank}"
        if self.case.reduce is None:
            return self._any_values(random_bits(key, start, count, element.size))
        bits = random_bits(key, start, count, max(4, element.size))
        if element.is_float and self.iteration % 2 == 1:
            return self._random_floats(bits).astype(element.numpy)
        return self._exact_terms(bits, rank, start).astype(element.numpy)

    def _any_values(self, bits: Array) -> Array:
        """Any bits but the poison and, in floats, the infinities and NaNs."""
        element = self.case.element
        unwanted = bits == int.from_bytes(bytes([POISON] * element.size), "little")
        if element.is_float:
            unwanted |= (bits & element.not_finite_bits) == element.not_finite_bits
        bits[unwanted] ^= 1 << (8 * element.size - 2)
        return bits.view(element.numpy)

    def _random_floats(self, bits: Array) -> Array:
        uniform: Array = bits.view(np.int32) * np.float32(2**-31)
        if self.case.reduce != "prod":
            return uniform
        spread = np.float32(min(1, _PRODUCT_EXPONENT / self.case.ranks))
        factors: Array = np.where(bits & 1, -1, 1) * np.exp2(uniform * spread)
        return factors

    def _exact_terms(self, bits: Array, rank: int, start: int) -> Array:
        """Values whose reduction is exact, and changes if any one rank's are left out."""
        case = self.case
        signed = np.dtype(f"i{bits.itemsize}")
        # Just short of the type's exact range, whose top is where an integer's poison lies.
        largest = 2**case.element.precision * 63 // 64
        sign = 1 - 2 * (bits & 1).view(signed)

        def up_to(limit: int) -> Array:
            magnitudes: Array = 1 + ((bits >> 1) % limit).view(signed)
            return magnitudes

        if case.reduce == "sum":
            terms: Array = sign * up_to(largest // case.ranks)
            return terms
        # For each element one rank, in rotation, decides the result.
        turn = (np.arange(start, start + len(bits)) + self.iteration + rank) % case.ranks
        if case.reduce == "prod":
            others = sign * np.where(turn % 2, 2.0, 0.5) if case.element.is_float else -1
            factors: Array = np.where(turn == 0, sign * up_to(largest // 2), others)
            return factors
        extreme = (largest // 2 + up_to(largest // 2)) * (1 if case.reduce == "max" else -1)
        extremes: Array = np.where(turn == 0, extreme, sign * up_to(largest // 2))
        return extremes
