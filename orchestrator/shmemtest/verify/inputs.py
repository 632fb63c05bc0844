"""Inputs as a function of seed, iteration, rank and index, so any slice can be made again."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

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


class _Streams(threading.local):
    """Making a generator costs ten times as much as giving one another key."""

    def __init__(self) -> None:
        self._generator = np.random.Philox(key=0)
        self._state = self._generator.state

    def words(self, key: bytes, block: int, count: int) -> Array:
        position = self._state["state"]
        position["key"], position["counter"][0] = np.frombuffer(key, "<u8"), block
        self._generator.state = self._state
        return self._generator.random_raw(count)


_STREAMS = _Streams()


def is_poison(values: Array) -> Array:
    poison = int.from_bytes(bytes([POISON] * values.itemsize), "little")
    found: Array = values.view(f"u{values.itemsize}") == poison
    return found


def random_bits(key: str, start: int, count: int, width: int) -> Array:
    """Return `count` unsigned integers of `width` bytes, from `start` in a keyed stream."""
    digest = hashlib.blake2b(key.encode(errors="surrogateescape"), digest_size=16).digest()
    block, skip = divmod(start * width, _PHILOX_BLOCK_BYTES)
    words = _STREAMS.words(digest, block, -(-(skip + count * width) // 8))
    return words.view(f"u{width}")[skip // width :][:count]


@dataclass(frozen=True)
class Inputs:
    case: Case
    seed: int
    iteration: int

    @property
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
        return self._values(self._bits(rank, start, count), rank, start)

    def slices(self, ranks: Sequence[int], start: int, count: int) -> list[Array]:
        """The same slice of several ranks. Short ones are made together, which is quicker."""
        if type(self) is not Inputs or len(ranks) == 1 or len(ranks) * count > CHUNK_ELEMENTS:
            return [self.slice(rank, start, count) for rank in ranks]
        rows = [self._bits(rank, start, count) for rank in ranks]
        return list(self._values(np.array(rows), np.array(ranks)[:, None], start))

    def end_to_end(self, slices: Iterable[tuple[int, int, int]]) -> Array:
        """Each is a rank, a start and a count."""
        if type(self) is not Inputs or self.case.reduce:
            return np.concatenate([self.slice(*each) for each in slices])
        # A value that is only moved depends on its bits alone.
        return self._values(np.concatenate([self._bits(*each) for each in slices]), 0, 0)

    def _bits(self, rank: int, start: int, count: int) -> Array:
        return random_bits(f"{self.key} {rank}", start, count, self._bits_width)

    @property
    def _is_fraction(self) -> bool:
        # A tolerance is for kernels that lose precision, which the extreme patterns would fail.
        return self.case.element.is_float and self.case.has_tolerance

    @property
    def _bits_width(self) -> int:
        size = self.case.element.size
        return size if self.case.reduce is None and not self._is_fraction else max(4, size)

    def _values(self, bits: Array, rank: int | Array, start: int) -> Array:
        """For one rank, or for a column of ranks with a row of bits each."""
        element = self.case.element
        if self.case.reduce is None and not self._is_fraction:
            return self._any_values(bits)
        if self.case.reduce is None or self._is_fraction or not self.is_exact:
            return self._random_floats(bits).astype(element.numpy)
        common = random_bits(self.key, start, bits.shape[-1], self._bits_width)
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
