"""A matmul on each rank, fused with ReduceScatter of its rows. docs/matmul.md has the formula."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from shmemtest.spec import (
    DTYPES,
    MAX_TERMS,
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
    expect_sum,
    is_poison,
    judge_closeness,
    plan_tiling,
    round_up,
)

ALIGNMENT = 512
DEFAULT_TILE_ROWS = 256
DEFAULT_CORES = 4
STAGES = 2
RESULT = DTYPES["fp32"]


class Sizes:
    def __init__(self, case: Case) -> None:
        self.m, self.n, self.k = Shape.parse(case.axis("shape"))
        if case.ranks * self.k > MAX_TERMS:
            raise ValueError(f"ranks times K is {case.ranks * self.k}; the limit is {MAX_TERMS}")
        self.b_start = round_up(case.ranks * self.m * self.k * case.element.size, ALIGNMENT)
        self.input = self.b_start + self.n * self.k * case.element.size

        self.row, slots = self.n * RESULT.size, (1 + STAGES) * case.ranks
        room = case.window_limit // slots // ALIGNMENT * ALIGNMENT
        fitting = max(1, min(DEFAULT_TILE_ROWS, room // self.row))
        self.tile_rows: int = min(self.m, case.axis("tile") or fitting)
        self.tiles = -(-self.m // self.tile_rows)
        self.slot = round_up(self.tile_rows * self.row, ALIGNMENT)
        self.window = slots * self.slot
        if self.window > case.window_limit:
            raise ValueError(
                f"the tiles need a window of {self.window} bytes, not {case.window_limit}; "
                "raise --window, or lower --tile"
            )

    def rows_of(self, tile: int) -> range:
        return range(self.m)[tile * self.tile_rows :][: self.tile_rows]


def tiling(case: Case, chip: Chip) -> Tiling:
    sizes, blocks = Sizes(case), case.axis("blocks")
    tile = Shape(sizes.tile_rows, sizes.n, sizes.k)
    return plan_tiling(chip, case.dtype, tile, Blocks.parse(blocks) if blocks else None)


@dataclass(frozen=True)
class Inputs:
    case: Case
    seed: int
    iteration: int

    @property
    def exact(self) -> bool:
        return self.iteration % 2 == 0 and not self.case.has_tolerance

    def rows(self, name: str, rank: int, start: int, count: int) -> Array:
        case, k = self.case, Sizes(self.case).k
        key = f"{self.seed} {case.id} {self.iteration} {name}{rank}"
        return Matrix(key, case.element, k, case.ranks * k, self.exact).encoded(start, count)[0]

    def terms(self, rank: int, rows: range) -> Iterator[Term]:
        sizes = Sizes(self.case)
        for source in range(self.case.ranks):
            a = self.rows("A", source, rank * sizes.m + rows.start, len(rows))
            yield a.astype(np.float32), self.rows("B", source, 0, sizes.n).astype(np.float32)

    def expected(self, rank: int, rows: range) -> Expected:
        return expect_sum(self.terms(rank, rows), RESULT, self.exact)


def cause(terms: list[Term], actual: Array, expected: Array, wrong: Array) -> Mismatch:
    if is_poison(actual[wrong]).all():
        return Mismatch("wrong-value", "output-never-written", "it was never written")
    if not np.isfinite(actual).all():
        why = "it holds NaN or infinity, as a sum with memory that was never written does"
        return Mismatch("wrong-value", "output-nan", why)
    rows, columns = wrong.any(axis=1), wrong.any(axis=0)
    error = (actual - expected)[rows][:, columns]
    found = blame(error, [(left[rows], right[columns]) for left, right in terms])
    if found is None:
        return Mismatch("wrong-value", "output-mismatch", "no one source rank explains it")
    whose = f"source rank {found.term}'s term"
    if found.depths and found.factor == 0:
        part = f"K {found.depths.start} to {found.depths.stop - 1} of {whose}"
        return Mismatch("wrong-value", "output-term-missing", f"{part} is missing")
    return Mismatch("wrong-value", "output-term-wrong", f"{whose} is wrong")


class MatmulReduceScatter(Operator):
    dtypes = ("fp16", "bf16")
    axes = ("shape", "tile", "blocks")
    supports = ("teams", "tolerance")

    def output_type(self, case: Case) -> DType:
        return RESULT

    def input_bytes(self, case: Case, rank: int) -> int:
        return Sizes(case).input

    def output_bytes(self, case: Case, rank: int) -> int:
        return Sizes(case).m * Sizes(case).row

    def make_input(self, case: Case, seed: int, iteration: int, rank: int) -> Array:
        inputs, sizes = Inputs(case, seed, iteration), Sizes(case)
        a = inputs.rows("A", rank, 0, case.ranks * sizes.m).ravel().view(np.uint8)
        b = inputs.rows("B", rank, 0, sizes.n).ravel().view(np.uint8)
        return np.concatenate([a, np.zeros(sizes.b_start - len(a), np.uint8), b])

    def check_output(
        self, case: Case, seed: int, iteration: int, rank: int, output: Array, shared: bool
    ) -> Mismatch | None:
        inputs, sizes = Inputs(case, seed, iteration), Sizes(case)
        result = output.view(RESULT.numpy).reshape(sizes.m, sizes.n)
        tiles = [sizes.rows_of(tile) for tile in range(sizes.tiles)]
        pieces = ((result[rows.start : rows.stop], inputs.expected(rank, rows)) for rows in tiles)
        if case.has_tolerance:
            return judge_closeness(case, rank, ((ours, theirs.values) for ours, theirs in pieces))
        for tile, (rows, (actual, expected)) in enumerate(zip(tiles, pieces, strict=True)):
            if (wrong := expected.rejects(actual)).any():
                found = cause(list(inputs.terms(rank, rows)), actual, expected.values, wrong)
                row, column = np.argwhere(wrong)[0]
                return replace(
                    found,
                    wrong_elements=int(wrong.sum()),
                    message=f"rank {rank}'s tile {tile} (rows {rows[0]} to {rows[-1]}) is wrong: "
                    f"{found.message}\nC[{rows[row]}, {column}] is {actual[row, column]:g}, not "
                    f"{expected.values[row, column]:g}, in iteration {iteration}",
                )
        return None

    def window_bytes(self, case: Case) -> int:
        return Sizes(case).window

    def rounds(self, case: Case) -> int:
        return Sizes(case).tiles

    def layout(self, case: Case, round_index: int, rank: int) -> list[Region]:
        sizes = Sizes(case)
        staged = ((1 + round_index % STAGES) * case.ranks + rank) * sizes.slot
        size = len(sizes.rows_of(round_index)) * sizes.row
        regions: list[Region] = []
        for source in range(case.ranks):
            slot, sent = source * sizes.slot, 0 if source == rank else size
            why = "padding" if sent else "own rows, read from their stage"
            regions.append(Put(slot, sent, source, staged, "window", f"tile {round_index}"))
            regions.append(Gap(slot + sent, sizes.slot - sent, why))
        start = case.ranks * sizes.slot
        regions.append(Gap(start, sizes.window - start, "stages, which the cube writes"))
        return [region for region in regions if region.bytes]

    def lacks(self, case: Case, chip: Chip) -> str | None:
        cores = case.cores or DEFAULT_CORES
        if cores > chip.cube_cores:
            return f"the {chip.soc} has {chip.cube_cores} cube cores, not {cores}"
        if reason := super().lacks(replace(case, cores=cores), chip):
            return reason
        errors = (found for found in tiling(case, chip).findings() if found.severity == "error")
        return next((found.message for found in errors), None)

    def parameters(self, case: Case, chip: Chip) -> list[int]:
        sizes, blocks = Sizes(case), tiling(case, chip)
        return [
            *(sizes.m, sizes.n, sizes.k, sizes.tile_rows, case.cores or DEFAULT_CORES),
            *(blocks.m, blocks.n, blocks.k, blocks.l1_step),
        ]

    def flops(self, case: Case) -> int:
        sizes = Sizes(case)
        return 2 * case.ranks * sizes.m * sizes.n * sizes.k


OPERATOR = MatmulReduceScatter()
