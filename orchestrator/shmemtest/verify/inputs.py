"""Inputs as a function of seed, iteration, rank and index, so any slice can be made again."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import Array
from shmemtest.verify.terms import Terms

# Outputs start as this byte. No input or exact result is made of it alone.
POISON = 0x7F
CHUNK_ELEMENTS = 1 << 16
# With more ranks than this, the patterns of terms.py leave the range of the short types.
MAX_EXACT_RANKS = 64

_PHILOX_BLOCK_BYTES = 32
# Keeps a product of random factors within 2 to the power of this, which fp16 can hold.
_PRODUCT_EXPONENT = 12


def is_poison(values: Array) -> Array:
    poison = int.from_bytes(bytes([POISON] * values.itemsize), "little")
    found: Array = values.view(f"u{values.itemsize}") == poison
    return found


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

    @cached_property
    def key(self) -> str:
        return f"{self.seed} {self.case.id} {self.iteration}"

    @property
    def can_round(self) -> bool:
        return self.case.element.is_float and self.case.reduce in ("sum", "prod", "avg")

    @property
    def is_exact(self) -> bool:
        """Whether the terms combine with no rounding, in whatever order."""
        return not self.can_round or (
            self.iteration % 2 == 0
            and self.case.ranks <= MAX_EXACT_RANKS
            and not self.case.has_tolerance
        )

    def chunks(self, rank: int, count: int) -> Iterator[tuple[int, Array]]:
        for start in range(0, count, CHUNK_ELEMENTS):
            yield start, self.slice(rank, start, min(CHUNK_ELEMENTS, count - start))

    def slice(self, rank: int, start: int, count: int) -> Array:
        element = self.case.element
        key = f"{self.key} {rank}"
        # A tolerance is for kernels that lose precision, which the extreme patterns would fail.
        is_fraction = element.is_float and self.case.has_tolerance
        if self.case.reduce is None and not is_fraction:
            return self._any_values(random_bits(key, start, count, element.size))
        width = max(4, element.size)
        bits = random_bits(key, start, count, width)
        if self.case.reduce is None or is_fraction or not self.is_exact:
            return self._random_floats(bits).astype(element.numpy)
        common = random_bits(self.key, start, count, width)
        terms = Terms(element, self.case.ranks, rank, start + self.iteration, bits, common)
        return terms.of(self.case.reduce)

    def _any_values(self, bits: Array) -> Array:
        """Any bits but the poison and, in floats, the infinities and NaNs."""
        element = self.case.element
        unwanted = is_poison(bits)
        if element.is_float:
            unwanted |= (bits & element.not_finite_bits) == element.not_finite_bits
        bits[unwanted] ^= 1 << (8 * element.size - 2)
        return bits.view(element.numpy)

    def _random_floats(self, bits: Array) -> Array:
        uniform: Array = bits.astype(np.uint32, copy=False).view(np.int32) * np.float32(2**-31)
        if self.case.reduce != "prod":
            return uniform
        spread = np.float32(min(1, _PRODUCT_EXPONENT / self.case.ranks))
        factors: Array = np.where(bits & 1, -1, 1) * np.exp2(uniform * spread)
        return factors


@dataclass(frozen=True)
class GivenInputs(Inputs):
    """Inputs that the user or the spec supplies, of which nothing is known in advance."""

    # From an iteration and a rank to that rank's whole input.
    read: Callable[[int, int], Array]
    held: dict[tuple[int, int], Array] = field(default_factory=dict)

    @property
    def is_exact(self) -> bool:
        return not self.can_round

    def slice(self, rank: int, start: int, count: int) -> Array:
        if (self.iteration, rank) not in self.held:
            data = np.ascontiguousarray(self.read(self.iteration, rank)).ravel()
            self.held[self.iteration, rank] = data.view(self.case.element.numpy)
        return self.held[self.iteration, rank][start : start + count]
