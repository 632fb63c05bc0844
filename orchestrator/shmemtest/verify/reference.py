"""The expected output, computed by NumPy from the inputs alone, and its error bound."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import Array
from shmemtest.verify.inputs import CHUNK_ELEMENTS, Inputs, is_poison

_FP32_ROUNDOFF = 2.0**-24
_COMBINE: dict[str | None, np.ufunc] = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "avg": np.add,
}
_PASSING_OVER_NAN: dict[str | None, np.ufunc] = {"min": np.fmin, "max": np.fmax}


@dataclass(frozen=True)
class Block:
    """A run of output elements: a copy of one slice of input, or the reduction of several."""

    label: str
    count: int
    # For each source rank, the element of its input at which the slice starts.
    sources: Mapping[int, int]


@dataclass(frozen=True)
class Expected:
    values: Array
    bound: Array | None = None
    # A second answer, for elements on which IEEE 754 has two.
    also: Array | None = None

    def rejects(self, actual: Array) -> Array:
        right: Array
        if self.values.dtype == actual.dtype:  # A copy, or an integer result.
            bits = f"u{actual.itemsize}"
            right = actual.view(bits) == self.values.view(bits)
        else:
            with np.errstate(invalid="ignore", over="ignore"):
                error = np.abs(actual.astype(self.values.dtype) - self.values)
                # A NaN is within no bound.
                right = error <= (0 if self.bound is None else self.bound)
                if self.values.dtype.kind == "f":
                    right &= np.isfinite(error)
                    if not right.all():
                        right |= self._excuses(actual)
        wrong: Array = ~right
        return wrong

    def _excuses(self, actual: Array) -> Array:
        """Where a NaN or an infinity is the right result."""
        wide = actual.astype(np.float64)
        excused: Array = np.isnan(wide) & np.isnan(self.values) & ~is_poison(actual)
        # The bound is not a number where a term is infinite.
        slack = 0 if self.bound is None else np.nan_to_num(self.bound, posinf=0)
        furthest = self.values + np.copysign(slack, self.values)
        excused |= np.isinf(wide) & (furthest.astype(actual.dtype) == actual)
        return excused if self.also is None else excused | (wide == self.also)


@dataclass(frozen=True)
class Wrong:
    """The first wrong element, and how many there are."""

    block: Block
    block_start: int
    index: int
    count: int


def _reduce_integers(case: Case, terms: Sequence[Array]) -> Array:
    """A result that does not fit its type wraps around."""
    values: Array = _COMBINE[case.reduce].reduce(np.array(terms, np.int64))
    return values.astype(case.element.numpy)


def reduce_terms(inputs: Inputs, terms: Sequence[Array], exact: bool) -> Expected:
    """Reduce in 64 bits. The bound allows fp32 accumulation in any order, and one last rounding."""
    case = inputs.case
    if not case.element.is_float:
        return Expected(_reduce_integers(case, terms))
    with np.errstate(all="ignore"):
        wide = np.array(terms, np.float64)
        if case.reduce == "avg":
            wide /= case.ranks
        values = _COMBINE[case.reduce].reduce(wide)
        if case.reduce in _PASSING_OVER_NAN and np.isnan(values).any():
            return Expected(values, also=_PASSING_OVER_NAN[case.reduce].reduce(wide))
        if exact and case.reduce != "avg":
            return Expected(values)
        # An average also rounds 1 / ranks, and the product with that.
        steps = (len(terms) + 2 * (case.reduce == "avg")) * _FP32_ROUNDOFF
        scale = abs(values) if case.reduce == "prod" else np.abs(wide).sum(axis=0)
        accumulated = steps / (1 - steps) * scale
        rounded = 2.0**-case.element.precision * (abs(values) + accumulated)
        # Among the subnormals, rounding error stops being relative.
        underflow = case.element.landmarks[0] / 2
        return Expected(values, accumulated + rounded + underflow)


def terms_of(inputs: Inputs, block: Block, offset: int, count: int) -> list[Array]:
    if len(starts := set(block.sources.values())) == 1:
        return inputs.slices(list(block.sources), starts.pop() + offset, count)
    return [inputs.slice(rank, start + offset, count) for rank, start in block.sources.items()]


def expect(inputs: Inputs, block: Block, offset: int, count: int) -> Expected:
    terms = terms_of(inputs, block, offset, count)
    return (
        reduce_terms(inputs, terms, inputs.is_exact) if inputs.case.reduce else Expected(terms[0])
    )


def _pieces(blocks: Sequence[Block], part: range) -> Iterator[tuple[Block, int, int, int]]:
    block_start = 0
    for block in blocks:
        stop = min(part.stop, block_start + block.count)
        for start in range(max(part.start, block_start), stop, CHUNK_ELEMENTS):
            yield block, block_start, start, min(stop, start + CHUNK_ELEMENTS)
        block_start += block.count


def expected_pieces(
    inputs: Inputs, blocks: Sequence[Block], output: Array
) -> Iterator[tuple[Array, Array]]:
    """The output and its reference, side by side."""
    for block, block_start, start, stop in _pieces(blocks, range(len(output))):
        yield output[start:stop], expect(inputs, block, start - block_start, stop - start).values


def _is_right_copy(inputs: Inputs, blocks: Sequence[Block], output: Array, part: range) -> bool:
    """For short blocks, one comparison of them all is far quicker than one of each."""
    slices = [
        (rank, first + start - block_start, stop - start)
        for block, block_start, start, stop in _pieces(blocks, part)
        for rank, first in block.sources.items()
    ]
    return inputs.end_to_end(slices).tobytes() == output[part.start : part.stop].tobytes()


def find_wrong(inputs: Inputs, blocks: Sequence[Block], output: Array, part: range) -> Wrong | None:
    is_short_copy = not inputs.case.reduce and 0 < len(part) <= CHUNK_ELEMENTS
    if is_short_copy and _is_right_copy(inputs, blocks, output, part):
        return None
    first = None
    count = 0
    for block, block_start, start, stop in _pieces(blocks, part):
        wrong = expect(inputs, block, start - block_start, stop - start).rejects(output[start:stop])
        if wrong.any():
            first = first or (block, block_start, start + int(wrong.argmax()))
            count += int(wrong.sum())
    return Wrong(*first, count) if first else None
