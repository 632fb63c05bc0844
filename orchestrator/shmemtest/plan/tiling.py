"""Blocks for the cube: M by N of the result in L0C, with K cut into L1 steps and L0 blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from shmemtest.core.chips import Chip
from shmemtest.core.dtypes import SCALE_GROUP, SCALED_DTYPES, operand_types
from shmemtest.core.errors import UsageError
from shmemtest.core.results import Finding
from shmemtest.core.shapes import MAX_SIDE, Blocks, Shape
from shmemtest.core.units import plural, round_up
from shmemtest.plan.usage import Usage

_FRACTAL_ROWS = 16
_FRACTAL_ROW_BYTES = 32
_SUM_BYTES = 4
# LoadData moves at most this many fractals each way, which is within Mmad's own limit.
_MAX_LOAD_STEPS = 255
# Past these, a larger block or step saves next to no copies.
_LARGEST_CHOSEN_SIDE = 256
_BLOCKS_PER_L1_STEP = 4
_CUBE_DTYPES = ("fp16", "bf16", "fp32", "int8", "fp8_e4m3", "fp8_e5m2", *SCALED_DTYPES)


@dataclass(frozen=True)
class Tiling:
    chip: Chip
    dtype: str
    buffers: int
    m: int
    n: int
    k: int
    l1_step: int

    @property
    def element_bytes(self) -> int:
        return operand_types(self.dtype)[0].size

    @property
    def k_unit(self) -> int:
        scaled = self.dtype in SCALED_DTYPES
        return 2 * SCALE_GROUP if scaled else _FRACTAL_ROW_BYTES // self.element_bytes

    def usage(self) -> list[Usage]:
        m, n, k, step, chip = self.m, self.n, self.k, self.l1_step, self.chip
        each = self.element_bytes * self.buffers
        times = f"x {self.element_bytes} B x {plural(self.buffers, 'buffer')}"
        scales = (m + n) * step // SCALE_GROUP * self.buffers if self.dtype in SCALED_DTYPES else 0
        return [
            Usage("L0A", m * k * each, chip.l0a_bytes, f"{m} x {k} {times}"),
            Usage("L0B", k * n * each, chip.l0b_bytes, f"{k} x {n} {times}"),
            Usage("L0C", m * n * _SUM_BYTES, chip.l0c_bytes, f"{m} x {n} x {_SUM_BYTES} B"),
            Usage(
                "L1",
                (m + n) * step * each + scales,
                chip.l1_bytes,
                f"({m} + {n}) x {step} {times}{', and scales' if scales else ''}",
            ),
        ]

    def fits(self, *memories: str) -> bool:
        return all(usage.fits for usage in self.usage() if usage.memory in memories)

    def findings(self) -> list[Finding]:
        return [*self._overflows(), *self._misfits(), *self._idle_buffers()]

    def _overflows(self) -> Iterator[Finding]:
        fixes = {
            "L0A": "reduce block K or block M",
            "L0B": "reduce block K or block N",
            "L0C": "reduce block M or block N",
            "L1": "reduce the L1 step",
        }
        for usage in self.usage():
            if not usage.fits:
                message = usage.complaint(self.chip.name)
                yield Finding("capacity", "tiling-overflow", message, fix=fixes[usage.memory])

    def _misfits(self) -> Iterator[Finding]:
        longest_k = _MAX_LOAD_STEPS * _FRACTAL_ROW_BYTES // self.element_bytes
        for name, size, unit, most in (
            ("block M", self.m, _FRACTAL_ROWS, _MAX_LOAD_STEPS * _FRACTAL_ROWS),
            ("block N", self.n, _FRACTAL_ROWS, _MAX_LOAD_STEPS * _FRACTAL_ROWS),
            ("block K", self.k, self.k_unit, longest_k),
            ("the L1 step", self.l1_step, self.k, MAX_SIDE),
        ):
            if size % unit or size > most:
                why = f"over LoadData's {most}" if size > most else f"not a multiple of {unit}"
                nearest = min(round_up(size, unit), most // unit * unit)
                message = f"{name} is {size}, which is {why}"
                yield Finding("misuse", "tiling-size", message, fix=f"use {nearest}")

    def _idle_buffers(self) -> Iterator[Finding]:
        if self.buffers > 1 and self.l1_step <= self.k:
            yield Finding(
                "misuse",
                "tiling-no-ping-pong",
                f"an L1 step of {self.l1_step} holds no second block of K, "
                "so within a step the L0 buffers never alternate",
                severity="warning",
                fix=f"use an L1 step of {2 * self.k} or more, or a smaller block K",
            )

    def table(self) -> list[str]:
        title = (
            f"{self.chip.name}, {self.dtype}, {plural(self.buffers, 'buffer')}: "
            f"blocks of {self.m}x{self.n}x{self.k}, L1 step {self.l1_step}"
        )
        return [title, *(usage.row() for usage in self.usage())]

    def figures(self) -> dict[str, int]:
        sizes = {"block_m": self.m, "block_n": self.n, "block_k": self.k, "l1_step": self.l1_step}
        return sizes | {f"{usage.memory.lower()}_bytes": usage.used for usage in self.usage()}


def _first_fit(candidates: Iterable[Tiling], *memories: str) -> Tiling:
    """If none fits, the last, whose findings will say why."""
    for tiling in candidates:
        if tiling.fits(*memories):
            break
    return tiling


def _halvings(size: int, unit: int) -> list[int]:
    """From the largest worth choosing for this size down to the unit."""
    powers = (unit << shift for shift in range((_LARGEST_CHOSEN_SIDE // unit).bit_length()))
    return sorted({min(power, round_up(size, unit)) for power in powers}, reverse=True)


def plan_tiling(
    chip: Chip,
    dtype: str,
    shape: Shape | None = None,
    given: Blocks | None = None,
    buffers: int = 2,
) -> Tiling:
    """Fill L0C first, then L0A and L0B, then L1. Given sizes are kept, whether they fit or not."""
    if dtype not in _CUBE_DTYPES or operand_types(dtype)[0].name in chip.missing_dtypes:
        raise UsageError(f"the cube of the {chip.name} does not multiply {dtype}")
    shape = shape or Shape(MAX_SIDE, MAX_SIDE, MAX_SIDE)
    tiling = Tiling(chip, dtype, buffers, 0, 0, 0, 0)
    tiling = replace(tiling, k=tiling.k_unit)

    if given:
        tiling = replace(tiling, m=given.m, n=given.n)
    else:
        rows, columns = _halvings(shape.m, _FRACTAL_ROWS), _halvings(shape.n, _FRACTAL_ROWS)
        blocks = [replace(tiling, m=m, n=n) for m in rows for n in columns]
        blocks.sort(key=lambda block: (-block.m * block.n, block.m + block.n, block.m))
        tiling = _first_fit(blocks, "L0A", "L0B", "L0C")

    depths = [given.k] if given and given.k else _halvings(shape.k, tiling.k_unit)
    tiling = _first_fit((replace(tiling, k=k) for k in depths), "L0A", "L0B")

    multiples = range(_BLOCKS_PER_L1_STEP, 1, -1) if buffers > 1 else [1]
    steps = [given.l1_step] if given and given.l1_step else [tiling.k * each for each in multiples]
    return _first_fit((replace(tiling, l1_step=step) for step in steps), "L1")
