"""Numbers as people write them, and sizes as people read them."""

import re
from decimal import Decimal

from shmemtest.core.legible import look_alike_in

_NUMBER = re.compile(
    r"(?P<value>(?:0|[1-9][0-9_]{0,29})(?:\.[0-9]{1,20})?(?:e\+?[0-9]{1,2})?)"
    r"\s*(?:(?P<prefix>[kmgt])i?)?(?:b|bytes?)?"
)
_HEX = re.compile(r"0x[0-9a-f]{1,16}")
_PREFIXES = "kmgt"


def parse_amount(text: str) -> int:
    """Read 4096, 4K, 4 KiB, 1.5M, 1e6 or 0x1000. K, KB and KiB all mean 1024."""
    plain = text.strip().lower()
    if _HEX.fullmatch(plain):
        return int(plain, 16)
    match = _NUMBER.fullmatch(plain)
    if not match:
        hint = look_alike_in(text) or ", such as 127, 4K, 4 KiB or 1e6"
        raise ValueError(f"{text!r} is not a number from 0 up{hint}")
    scale = 1024 ** (_PREFIXES.index(match["prefix"]) + 1) if match["prefix"] else 1
    amount = Decimal(match["value"].replace("_", "")) * scale
    if amount != amount.to_integral_value():
        raise ValueError(f"{text!r} is not a whole number")
    return int(amount)


def format_bytes(size: int) -> str:
    for power, unit in ((4, "TiB"), (3, "GiB"), (2, "MiB"), (1, "KiB")):
        if size >= 1024**power:
            return f"{size / 1024**power:.1f}".removesuffix(".0") + f" {unit}"
    return f"{size} B"


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def numbered(noun: str, numbers: list[int]) -> str:
    """Word a set of ranks or cores: "rank 3", "ranks 0-2, 5"."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    parts = [f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    return f"{noun}{'' if len(set(numbers)) == 1 else 's'} {', '.join(parts)}"
