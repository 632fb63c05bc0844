"""Traces wrong output back to where it came from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.operators.contract import Mismatch
from shmemtest.verify.inputs import CHUNK_ELEMENTS, POISON, Inputs
from shmemtest.verify.reference import Block, Wrong, expect, reduce_terms, terms_of

# What the model puts in memory that nothing has written.
_MODEL_POISON = 0xFF
_PROBE_ELEMENTS = 32
# A shorter probe would turn up by chance in a search of everything.
_SEARCHABLE_BYTES = 8


def _search(read: Callable[[int, int], Array], length: int, probe: Array) -> int | None:
    """Return the byte offset of the probe in a sequence that `read(start, count)` produces."""
    for start in range(0, length, CHUNK_ELEMENTS):
        chunk = read(start, min(CHUNK_ELEMENTS + len(probe), length - start))
        found = chunk.astype(probe.dtype).tobytes().find(probe.tobytes())
        if found >= 0:
            return start * probe.itemsize + found
    return None


def _never_written(probe: Array) -> Mismatch | None:
    first_element = set(probe[:1].tobytes())
    if first_element == {POISON}:
        return Mismatch("wrong-value", "output-never-written", "it was never written")
    if first_element == {_MODEL_POISON} and (
        probe.itemsize > 1 or len(set(probe[:4].tobytes())) == 1
    ):
        why = "it holds poison: it was made from memory that was never written"
        return Mismatch("wrong-value", "output-from-unwritten", why)
    if not any(probe.tobytes()) and probe.nbytes >= _SEARCHABLE_BYTES:
        why = "it holds zeros, as memory does that was never written"
        return Mismatch("wrong-value", "output-from-unwritten", why)
    return None


class Tracer:
    def __init__(
        self, inputs: Inputs, input_counts: Sequence[int], blocks: Sequence[Sequence[Block]]
    ) -> None:
        self._inputs = inputs
        self._input_counts = input_counts
        self._blocks = list({b.label: b for of_rank in blocks for b in of_rank}.values())

    def explain(self, rank: int, output: Array, wrong: Wrong) -> Mismatch:
        block, offset = wrong.block, wrong.index - wrong.block_start
        probe = output[wrong.index :][: min(_PROBE_ELEMENTS, block.count - offset)]
        expected = expect(self._inputs, block, offset, len(probe))
        # Right values at the probe's end are no part of what went astray.
        probe = probe[: 1 + int(np.flatnonzero(expected.rejects(probe))[-1])]
        cause = (
            _never_written(probe)
            or self._other_iteration(block, offset, probe)
            or self._other_block(offset, probe)
            or self._wrong_term(block, offset, probe)
            or self._shifted(block, offset, probe)
            or self._unexplained(probe)
        )
        bound = "" if expected.bound is None else f" within {expected.bound[0]:.3g}"
        return replace(
            cause,
            wrong_elements=wrong.count,
            message=f"rank {rank}'s output+{wrong.index * output.itemsize:#06x} "
            f"should hold {block.label}; {cause.message}\n"
            f"element {wrong.index} is {probe[0]}, not {expected.values[0]}{bound}; "
            f"{wrong.count} of {len(output)} are wrong in iteration {self._inputs.iteration}",
        )

    def _neighbours(self) -> Iterator[tuple[Inputs, str]]:
        now = self._inputs.iteration
        if now > 0:
            yield replace(self._inputs, iteration=now - 1), "left from the previous iteration"
        if now + 1 < self._inputs.case.iteration_count:
            yield replace(self._inputs, iteration=now + 1), "from the next iteration, sent too soon"

    def _other_iteration(self, block: Block, offset: int, probe: Array) -> Mismatch | None:
        for inputs, when in self._neighbours():
            if not expect(inputs, block, offset, len(probe)).rejects(probe).any():
                return Mismatch("wrong-value", "output-stale", f"it is {when}")
        return None

    def _other_block(self, offset: int, probe: Array) -> Mismatch | None:
        for other in self._blocks:
            fits = offset + len(probe) <= other.count
            if fits and not expect(self._inputs, other, offset, len(probe)).rejects(probe).any():
                return Mismatch("wrong-offset", "output-misplaced", f"it holds {other.label}")
        return None

    def _wrong_term(self, block: Block, offset: int, probe: Array) -> Mismatch | None:
        """Look for one rank whose term is missing, stale or another's."""
        if len(block.sources) < 2 or len(probe) < 2:
            return None
        terms = dict(
            zip(block.sources, terms_of(self._inputs, block, offset, len(probe)), strict=True)
        )
        # Only the right terms are sure to give an exact result.
        exact = not self._inputs.can_round
        for source in block.sources:
            rest = [term for rank, term in terms.items() if rank != source]
            for stand_in, cause in self._stand_ins(block, source, offset, terms):
                if not reduce_terms(self._inputs, rest + stand_in, exact).rejects(probe).any():
                    return cause
        return None

    def _stand_ins(
        self, block: Block, source: int, offset: int, terms: dict[int, Array]
    ) -> Iterator[tuple[list[Array], Mismatch]]:
        whose, count = f"rank {source}'s term", len(terms[source])
        yield [], Mismatch("wrong-value", "output-term-missing", f"{whose} is missing")
        for inputs, when in self._neighbours():
            stale = inputs.slice(source, block.sources[source] + offset, count)
            yield [stale], Mismatch("wrong-value", "output-stale", f"{whose} is {when}")
        for other in self._blocks:
            if source in other.sources and other.label != block.label:
                term = self._inputs.slice(source, other.sources[source] + offset, count)
                why = f"{whose} is the one meant for {other.label}"
                yield [term], Mismatch("wrong-offset", "output-misplaced", why)
        for rank, term in terms.items():
            why = f"rank {rank}'s term stands in for {whose}"
            yield [term], Mismatch("wrong-offset", "output-misplaced", why)

    def _shifted(self, block: Block, offset: int, probe: Array) -> Mismatch | None:
        if probe.nbytes < _SEARCHABLE_BYTES:
            return None
        inputs, here = self._inputs, offset * probe.itemsize
        if inputs.is_exact:
            found = _search(lambda at, n: expect(inputs, block, at, n).values, block.count, probe)
            if found is not None:
                direction = "further on" if found > here else "further back"
                why = f"it is shifted by {abs(found - here)} bytes: these come from {direction}"
                return Mismatch("wrong-offset", "output-shifted", why)
        for rank, count in enumerate(self._input_counts):
            found = _search(partial(inputs.slice, rank), count, probe)
            if found is not None:
                why = f"it holds rank {rank}'s input+{found:#06x}"
                if rank in block.sources and len(block.sources) == 1:
                    shift = abs(found - block.sources[rank] * probe.itemsize - here)
                    return Mismatch(
                        "wrong-offset", "output-shifted", f"{why}, shifted by {shift} bytes"
                    )
                return Mismatch("wrong-offset", "output-misplaced", why)
        return None

    def _unexplained(self, probe: Array) -> Mismatch:
        if probe[0] != probe[0]:
            return Mismatch("wrong-value", "output-nan", "it holds NaN")
        return Mismatch("wrong-value", "output-mismatch", "it matches no input or other result")
