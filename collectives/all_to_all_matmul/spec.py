"""AllToAll of A's rows, fused with their product with B. docs/matmul.md has the formula."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from shmemtest.spec import (
    DTYPES,
    MAX_TERMS,
    POISON,
    SCALED_DTYPES,
    Array,
    Blocks,
    Case,
    Chip,
    DType,
    Expected,
    Gap,
    Matrix,
    Mismatch,
    Operator,
    Put,
    Region,
    Shape,
    Term,
    Tiling,
    blame,
    dequantise,
    expect_sum,
    judge_closeness,
    operand_types,
    plan_tiling,
    round_up,
    scales_per_row,
    similarity,
)

ALIGNMENT = 512
DEFAULT_TILE_ROWS = 256
DEFAULT_RING = 4
DEFAULT_CORES = 4
OUT_DTYPES = ("bf16", "fp16", "fp32")
# Elements of the result, which bounds the memory of the fp64 reference.
CHECKED_AT_ONCE = 1 << 21


def shape_of(case: Case) -> Shape:
    return Shape.parse(case.axis("shape"))


def result_type(case: Case) -> DType:
    name = case.axis("out_dtype") or ("fp16" if case.dtype == "fp16" else "bf16")
    if name not in OUT_DTYPES:
        raise ValueError(f"the result cannot be {name}; use {', '.join(OUT_DTYPES)}")
    return DTYPES[name]


class Sizes:
    """Of the input's four sections, and of the window's scale slots and ring."""

    def __init__(self, case: Case) -> None:
        m, n, k = shape_of(case)
        ranks, ring = case.ranks, case.axis("ring") or DEFAULT_RING
        if ranks * k > MAX_TERMS:
            raise ValueError(f"ranks times K is {ranks * k}; the limit is {MAX_TERMS}")
        self.row = k * case.element.size
        self.scale_row = scales_per_row(case.element, k)
        # A, its scales, B, its scales.
        self.sections = [
            ranks * rows * each for rows in (m, n) for each in (self.row, self.scale_row)
        ]
        self.starts = [0, *accumulate(round_up(size, ALIGNMENT) for size in self.sections)]

        self.scale_slot = round_up(m * self.scale_row, ALIGNMENT)
        room = (case.window_limit // ranks - self.scale_slot) // ring // ALIGNMENT * ALIGNMENT
        self.tile_rows = min(
            m, case.axis("tile") or max(1, min(DEFAULT_TILE_ROWS, room // self.row))
        )
        self.tiles = -(-m // self.tile_rows)
        self.buffers = min(ring, self.tiles)
        self.slot = round_up(self.tile_rows * self.row, ALIGNMENT)
        self.window = ranks * (self.scale_slot + self.buffers * self.slot)
        if self.window > case.window_limit:
            raise ValueError(
                f"the scales and the ring need a window of {self.window} bytes, not "
                f"{case.window_limit}; raise --window, or lower --tile or --ring"
            )
        self._m = m

    def rows_of(self, tile: int) -> range:
        return range(self._m)[tile * self.tile_rows :][: self.tile_rows]


def tiling(case: Case, chip: Chip) -> Tiling:
    given = Blocks.parse(case.axis("blocks")) if case.axis("blocks") else None
    return plan_tiling(chip, case.dtype, Shape(Sizes(case).tile_rows, *shape_of(case)[1:]), given)


@dataclass(frozen=True)
class Inputs:
    """Each rank has its own A, and all have the same B, stored as blocks of N rows by K."""

    case: Case
    seed: int
    iteration: int

    @property
    def exact(self) -> bool:
        return self.iteration % 2 == 0 and not self.case.has_tolerance

    def _matrix(self, name: str, element: DType) -> Matrix:
        key, k = f"{self.seed} {self.case.id} {self.iteration} {name}", shape_of(self.case).k
        return Matrix(key, element, k, self.case.ranks * k, self.exact)

    def a(self, rank: int) -> Matrix:
        return self._matrix(f"A{rank}", self.case.element)

    def b(self) -> Matrix:
        return self._matrix("B", operand_types(self.case.dtype)[1])

    def sent(self, source: int, rank: int, rows: range) -> tuple[Array, Array]:
        return self.a(source).encoded(rank * shape_of(self.case).m + rows.start, len(rows))

    def terms(self, rank: int, rows: range) -> Iterator[Term]:
        n = shape_of(self.case).n
        for source in range(self.case.ranks):
            a, b = self.sent(source, rank, rows), self.b().encoded(source * n, n)
            yield dequantise(*a), dequantise(*b)

    def expected(self, rank: int, rows: range) -> Expected:
        return expect_sum(self.terms(rank, rows), result_type(self.case), self.exact)


@dataclass(frozen=True)
class WrongTile:
    inputs: Inputs
    rank: int
    tile: int
    actual: Array
    expected: Array
    wrong: Array

    def cause(self) -> Mismatch:
        values = self.actual[self.wrong]
        if set(values.tobytes()) == {POISON}:
            return Mismatch("wrong-value", "output-never-written", "it was never written")
        if not np.isfinite(values.astype(np.float32)).all():
            why = "it holds NaN or infinity, as a product with memory that was never written does"
            return Mismatch("wrong-value", "output-nan", why)

        rows, columns = self.wrong.any(axis=1), self.wrong.any(axis=0)
        whole = self.inputs.terms(self.rank, Sizes(self.inputs.case).rows_of(self.tile))
        terms = [(left[rows], right[columns]) for left, right in whole]
        error = (self.actual.astype(np.float64) - self.expected)[rows][:, columns]
        found = blame(error, terms)
        if found is None:
            return Mismatch("wrong-value", "output-mismatch", "no one source rank explains it")
        whose = f"source rank {found.term}'s term"
        if found.depths:
            part = f"K {found.depths.start} to {found.depths.stop - 1} of {whose}"
            if found.factor == 0:
                return Mismatch("wrong-value", "output-term-missing", f"{part} is missing")
            why = f"{part} is scaled by {found.factor:g}"
            return Mismatch("wrong-value", "output-term-wrong", why)
        left, right = terms[found.term]
        for other, cause in self._stand_ins(found.term):
            # Far less is left than the error had only if these are the very rows that were used.
            rest = error - (other[rows] - left) @ right.T
            if np.linalg.norm(rest) < np.linalg.norm(error) / 10:
                return replace(cause, message=f"{whose} {cause.message}")
        why = f"{whose} is wrong: its rows, its block of B, or the scales of either"
        return Mismatch("wrong-value", "output-term-wrong", why)

    def _stand_ins(self, source: int) -> Iterator[tuple[Array, Mismatch]]:
        """Elements and scales travel apart, so either may have gone astray alone."""
        rows = Sizes(self.inputs.case).rows_of(self.tile)
        values, scales = self.inputs.sent(source, self.rank, rows)
        for (other_values, other_scales), origin in self._origins(source, rows):
            mixes = {"rows": (other_values, other_scales)}
            if scales.size:
                mixes |= {"elements": (other_values, scales), "scales": (values, other_scales)}
            for what, mix in mixes.items():
                yield dequantise(*mix), replace(origin, message=f"uses the {what} {origin.message}")

    def _origins(self, source: int, rows: range) -> Iterator[tuple[tuple[Array, Array], Mismatch]]:
        inputs, sizes = self.inputs, Sizes(self.inputs.case)
        misplaced = partial(Mismatch, "wrong-offset", "output-misplaced")
        for tile in range(sizes.tiles):
            if tile == 0 or abs(tile - self.tile) <= sizes.buffers:
                start = sizes.rows_of(tile).start
                other = range(start, start + len(rows))
                yield inputs.sent(source, self.rank, other), misplaced(f"of tile {tile}")
        for peer in range(inputs.case.ranks):
            yield inputs.sent(source, peer, rows), misplaced(f"meant for rank {peer}")
            yield inputs.sent(peer, self.rank, rows), misplaced(f"from rank {peer}")
        for step, which in ((-1, "previous"), (1, "next")):
            then = replace(inputs, iteration=inputs.iteration + step)
            stale = Mismatch("wrong-value", "output-stale", f"of the {which} iteration")
            yield then.sent(source, self.rank, rows), stale


def explain(inputs: Inputs, rank: int, actual: Array, wrong: Array) -> Mismatch:
    sizes = Sizes(inputs.case)
    row, column = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
    tile, in_tile = divmod(row, sizes.tile_rows)
    rows = sizes.rows_of(tile)
    expected = inputs.expected(rank, rows)
    ours, theirs = actual[rows.start : rows.stop], expected.values
    cause = WrongTile(inputs, rank, tile, ours, theirs, wrong[rows.start : rows.stop]).cause()
    bound = "exactly" if expected.bound is None else f"within {expected.bound[in_tile, column]:.3g}"
    tiles = len(set(np.flatnonzero(wrong.any(axis=1)) // sizes.tile_rows))
    return replace(
        cause,
        wrong_elements=int(wrong.sum()),
        message=f"rank {rank}'s tile {tile} (rows {rows[0]} to {rows[-1]}, ring buffer "
        f"{tile % sizes.buffers}) is wrong: {cause.message}\n"
        f"C[{row}, {column}] is {float(actual[row, column]):g}, not "
        f"{theirs[in_tile, column]:g} {bound}; the tile has {similarity(ours, theirs)}\n"
        f"{wrong.sum()} of {wrong.size} elements, in {tiles} of {sizes.tiles} tiles, are wrong in "
        f"iteration {inputs.iteration}",
    )


class AllToAllMatmul(Operator):
    dtypes = ("fp16", "bf16", *SCALED_DTYPES)
    axes = ("shape", "out_dtype", "tile", "ring", "blocks")
    supports = ("teams", "tolerance")

    def output_type(self, case: Case) -> DType:
        return result_type(case)

    def input_bytes(self, case: Case, rank: int) -> int:
        return Sizes(case).starts[-1]

    def output_bytes(self, case: Case, rank: int) -> int:
        return shape_of(case).m * shape_of(case).n * result_type(case).size

    def make_input(self, case: Case, seed: int, iteration: int, rank: int) -> Array:
        inputs, starts = Inputs(case, seed, iteration), Sizes(case).starts
        sections = (
            *inputs.a(rank).encoded(0, case.ranks * shape_of(case).m),
            *inputs.b().encoded(0, case.ranks * shape_of(case).n),
        )
        data = np.zeros(starts[-1], np.uint8)
        for start, section in zip(starts, sections, strict=False):
            data[start : start + section.nbytes] = section.ravel().view(np.uint8)
        return data

    def check_output(
        self, case: Case, seed: int, iteration: int, rank: int, output: Array, shared: bool
    ) -> Mismatch | None:
        inputs, result = Inputs(case, seed, iteration), result_type(case)
        actual = output.view(result.numpy).reshape(shape_of(case).m, shape_of(case).n)
        step = max(1, CHECKED_AT_ONCE // shape_of(case).n)
        bands = [slice(start, start + step) for start in range(0, len(actual), step)]
        pieces = ((actual[band], inputs.expected(rank, range(len(actual))[band])) for band in bands)
        if case.has_tolerance:
            return judge_closeness(case, rank, ((ours, theirs.values) for ours, theirs in pieces))
        wrong = np.concatenate([theirs.rejects(ours) for ours, theirs in pieces])
        return explain(inputs, rank, actual, wrong) if wrong.any() else None

    def window_bytes(self, case: Case) -> int:
        return Sizes(case).window

    def rounds(self, case: Case) -> int:
        """A round is one lap of the ring."""
        sizes = Sizes(case)
        return -(-sizes.tiles // sizes.buffers)

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        sizes, m = Sizes(case), shape_of(case).m
        # For each row of slots: what it holds, a slot's size, and the bytes sent and their offset.
        scales = m * sizes.scale_row
        held = [
            (
                "scales",
                sizes.scale_slot,
                scales * (round_index == 0),
                sizes.starts[1] + rank * scales,
            )
        ]
        for tile in range(round_index * sizes.buffers, (round_index + 1) * sizes.buffers):
            rows = sizes.rows_of(tile)
            start = (rank * m + rows.start) * sizes.row
            held.append((f"tile {tile}", sizes.slot, len(rows) * sizes.row, start))

        regions: list[Region] = []
        offset = 0
        for label, slot, size, start in held:
            for source in range(case.ranks):
                sent = 0 if source == rank else size
                unused = "sent in round 0" if label == "scales" else "past the last"
                why = "padding" if sent else "own, read in place" if size else unused
                regions.append(Put(offset, sent, source, start, label=label))
                regions.append(Gap(offset + sent, slot - sent, f"{label}: {why}"))
                offset += slot
        return [region for region in regions if region.bytes]

    def lacks(self, case: Case, chip: Chip) -> str | None:
        if (case.cores or DEFAULT_CORES) > chip.cube_cores:
            return f"the {chip.soc} has {chip.cube_cores} cube cores, not {case.cores}"
        if reason := super().lacks(replace(case, cores=case.cores or DEFAULT_CORES), chip):
            return reason
        errors = (found for found in tiling(case, chip).findings() if found.severity == "error")
        return next((found.message for found in errors), None)

    def parameters(self, case: Case, chip: Chip) -> list[int]:
        sizes, blocks = Sizes(case), tiling(case, chip)
        return [
            *shape_of(case),
            *(sizes.tile_rows, sizes.buffers, case.cores or DEFAULT_CORES),
            *(blocks.m, blocks.n, blocks.k, blocks.l1_step),
            *(operand_types(case.dtype)[1].code, result_type(case).code),
        ]

    def flops(self, case: Case) -> int:
        m, n, k = shape_of(case)
        return 2 * case.ranks * m * n * k

    def run_with_mpi(self, case: Case, world: Any, send: Array, receive: Array, op: Any) -> None:
        sizes, (m, n, _) = Sizes(case), shape_of(case)
        a, a_scales, b, b_scales = (
            send[start : start + size]
            for start, size in zip(sizes.starts, sizes.sections, strict=False)
        )

        def exchanged(blocks: Array) -> Array:
            arrived = np.empty_like(blocks)
            world.Alltoall(blocks, arrived)
            return arrived

        def widened(values: Array, scales: Array, element: DType, rows: int) -> Array:
            count = case.ranks * rows
            matrix = values.view(element.numpy).reshape(count, -1)
            wide = dequantise(matrix, scales.reshape(count, sizes.scale_row))
            return wide.reshape(case.ranks, rows, -1)

        a_type, b_type = operand_types(case.dtype)
        lefts = widened(exchanged(a), exchanged(a_scales), a_type, m)
        rights = widened(b, b_scales, b_type, n)
        total = lefts[0] @ rights[0].T
        for left, right in zip(lefts[1:], rights[1:], strict=True):
            total += left @ right.T
        receive.view(result_type(case).numpy)[:] = total.ravel()


OPERATOR = AllToAllMatmul()
