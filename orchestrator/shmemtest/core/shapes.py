"""The sizes of a matrix product, and of the blocks that it is cut into, as people write them."""

import re
from typing import NamedTuple

from shmemtest.core.units import parse_amount

MAX_SIDE = 1 << 24


def _sides(text: str, counts: tuple[int, ...], form: str) -> list[int]:
    try:
        sides = [parse_amount(part) for part in re.split("[xX*\N{MULTIPLICATION SIGN}]", text)]
    except ValueError:
        sides = []
    if len(sides) not in counts:
        raise ValueError(f"{text!r} is not {form}")
    if not all(1 <= side <= MAX_SIDE for side in sides):
        raise ValueError(f"{text!r} has a size that is not between 1 and {MAX_SIDE}")
    return sides


class Shape(NamedTuple):
    m: int
    n: int
    k: int

    @classmethod
    def parse(cls, text: str) -> "Shape":
        return cls(*_sides(text, (3,), "MxNxK, such as 512x1024x256"))

    def __str__(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"


class Blocks(NamedTuple):
    """What is None is for the planner to choose."""

    m: int
    n: int
    k: int | None = None
    l1_step: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Blocks":
        block, slash, step = text.partition("/")
        form = "MxN, MxNxK or MxNxK/STEP, such as 128x256x64/256"
        if slash:
            return cls(*_sides(block, (3,), form), *_sides(step, (1,), "an L1 step, such as 256"))
        return cls(*_sides(block, (2, 3), form))

    def __str__(self) -> str:
        block = "x".join(str(side) for side in self[:3] if side)
        return f"{block}/{self.l1_step}" if self.l1_step else block
