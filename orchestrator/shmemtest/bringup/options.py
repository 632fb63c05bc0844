"""The options that only `shmemtest bringup` and `shmemtest doctor` have."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from shmemtest.core.flags import option, real, whole
from shmemtest.core.options import MAX_RANKS
from shmemtest.core.settings import parse_timeout
from shmemtest.core.units import round_up

T = TypeVar("T")

_TESTS, _SPEED = "Tests", "Judging speed"
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}


def _duration(given: str | float) -> float:
    if not isinstance(given, str):
        return parse_timeout(given)
    number, unit = re.findall(r"^(.*?)\s*(s|min|m|h|)$", given.strip(), re.DOTALL)[0]
    return parse_timeout(parse_timeout(number) * _SECONDS_IN[unit])


def _link_size(given: str | int) -> int:
    return round_up(whole(4 << 10, 256 << 20)(given), 512)


def _percent(given: str | float) -> float:
    if (value := real(0)(given)) > 100:
        raise ValueError(f"{given} is over 100 percent")
    return value


def _own(default: T, flag: str, group: str, **details: Any) -> T:
    """An option that `doctor` does not have."""
    return option(default, flag, group=group, commands=("bringup",), **details)


@dataclass(frozen=True, kw_only=True)
class Plan:
    ranks: int | None = option(
        None,
        "--ranks",
        read=whole(1, MAX_RANKS),
        metavar="N",
        help="How many ranks.",
        default_text="one for each device",
    )
    link_bytes: int = _own(
        4 << 20,
        "--link-size",
        _TESTS,
        read=_link_size,
        metavar="BYTES",
        help="The size of the transfers that time a link.",
        default_text="4M",
    )
    memory_bytes: int | None = _own(
        None,
        "--memory-size",
        _TESTS,
        read=whole(8 << 10, 1 << 40),
        metavar="BYTES",
        help="How much of each card's memory to test.",
        default_text="1G on cards",
    )
    bus_bytes: int | None = _own(
        None,
        "--bus-size",
        _TESTS,
        read=whole(4 << 10, 2 << 30),
        metavar="BYTES",
        help="The size of the collectives that measure bus bandwidth.",
        default_text="256M on cards",
    )
    soak_seconds: float | None = _own(
        None,
        "--soak",
        _TESTS,
        read=_duration,
        metavar="TIME",
        help="Then repeat the collectives for this long, such as 90s, 10m or 2h.",
    )
    detail: tuple[str, ...] = _own(
        (),
        "--detail",
        _TESTS,
        read=str,
        metavar="HOST",
        help="With over 16 ranks, print this host rank by rank.",
        in_rerun=False,
    )
    baseline: Path | None = _own(  # noqa: RUF009
        None,
        "--baseline",
        _SPEED,
        read=Path,
        metavar="FILE",
        help="The --json of a known-good machine. Fail what is slower than there.",
        is_input=True,
    )
    threshold: float = _own(
        20.0,
        "--threshold",
        _SPEED,
        read=_percent,
        metavar="PERCENT",
        help="How much slower than the baseline is too slow.",
    )
    floor_gb_s: float | None = _own(
        None,
        "--min-bandwidth",
        _SPEED,
        read=real(0),
        metavar="GB/S",
        help="A floor for every link.",
    )
    floor_within_gb_s: float | None = _own(
        None,
        "--min-bandwidth-within",
        _SPEED,
        read=real(0),
        metavar="GB/S",
        help="The floor for links within a host.",
    )
    floor_between_gb_s: float | None = _own(
        None,
        "--min-bandwidth-between",
        _SPEED,
        read=real(0),
        metavar="GB/S",
        help="The floor for links between hosts.",
    )
    bus_floor_gb_s: float | None = _own(
        None,
        "--min-busbw",
        _SPEED,
        read=real(0),
        metavar="GB/S",
        help="A floor for the collectives' bus bandwidth.",
    )
    slow_below: float = _own(
        50.0,
        "--slow-below",
        _SPEED,
        read=_percent,
        metavar="PERCENT",
        help="Fail what reaches less than this of its best peers' speed.",
    )
