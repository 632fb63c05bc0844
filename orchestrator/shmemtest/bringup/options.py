"""The options that only `shmemtest bringup` and `shmemtest doctor` have."""

import re
from dataclasses import dataclass

from shmemtest.core.flags import option, real, whole
from shmemtest.core.options import MAX_RANKS
from shmemtest.core.settings import parse_timeout
from shmemtest.core.units import round_up

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}


def _duration(given: str | float) -> float:
    if not isinstance(given, str):
        return parse_timeout(given)
    number, unit = re.findall(r"^(.*?)\s*(s|min|m|h|)$", given.strip(), re.DOTALL)[0]
    return parse_timeout(parse_timeout(number) * _SECONDS_IN[unit])


def _link_size(given: str | int) -> int:
    return round_up(whole(4 << 10, 256 << 20)(given), 512)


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
    link_bytes: int = option(
        4 << 20,
        "--link-size",
        read=_link_size,
        metavar="BYTES",
        help="The size of the transfers that time a link.",
        default_text="4M",
        commands=("bringup",),
    )
    floor_gb_s: float | None = option(
        None,
        "--min-bandwidth",
        read=real(0),
        metavar="GB/S",
        help="Judge links by this, not by their peers.",
        commands=("bringup",),
    )
    soak_seconds: float | None = option(
        None,
        "--soak",
        read=_duration,
        metavar="TIME",
        help="Then repeat the collectives for this long, such as 90s, 10m or 2h.",
        commands=("bringup",),
    )
