"""The expected output, computed by NumPy from the inputs alone, and its error bound."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.verify.inputs import CHUNK_ELEMENTS, Inputs

_FP32_ROUNDOFF = 2.0**-24
# Half the spacing of fp16's subnormals, where rounding error stops being relative.
_UNDERFLOW = 2.0**-25
_COMBINE: dict[str | None, np.ufunc] = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
}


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

    def rejects(self, actual: Array) -> Array:
        right: Array
        if self.values.dtype == actual.dtype:  # A copy, or an integer result.
            bits = f"u{actual.itemsize}"
            right = actual.view(bits) == self.values.view(bits)
        else:
            with np.errstate(invalid="ignore"):
                error = np.abs(actual.astype(self.values.dtype) - self.values)
                # A NaN is within no bound.
                right = error <= (0 if self.bound is None else self.bound)
        wrong: Array = ~right
        return wrong


@dataclass(frozen=True)
class Wrong:
    """The first wrong element, and how many there are."""

    block: Block
    block_start: int
    index: int
    count: int


def reduce_terms(inputs: Inputs, terms: Sequence[Array], exact: bool) -> Expected:
    """Reduce in 64 bits. The bound allows fp32 accumulation in any order, and one last rounding."""
    case = inputs.case
    wide = np.array(terms, dtype=np.float64 if case.element.is_float else np.int64)
    values = _COMBINE[case.reduce].reduce(wide)
    if exact:
        return Expected(values)
    steps = len(terms) * _FP32_ROUNDOFF
    scale = np.abs(wide).sum(axis=0) if case.reduce == "sum" else abs(values)
    accumulated = steps / (1 - steps) * scale
    rounded = 2.0**-case.element.precision * (abs(values) + accumulated)
    return Expected(values, accumulated + rounded + (_UNDERFLOW if case.dtype == "fp16" else 0))


def terms_of(inputs: Inputs, block: Block, offset: int, count: int) -> list[Array]:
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


def find_wrong(inputs: Inputs, blocks: Sequence[Block], output: Array, part: range) -> Wrong | None:
    first = None
    count = 0
    for block, block_start, start, stop in _pieces(blocks, part):
        wrong = expect(inputs, block, start - block_start, stop - start).rejects(output[start:stop])
        if wrong.any():
            first = first or (block, block_start, start + int(wrong.argmax()))
            count += int(wrong.sum())
    return Wrong(*first, count) if first else None
