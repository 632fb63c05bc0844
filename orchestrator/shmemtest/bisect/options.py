"""The options that only `shmemtest bisect` has."""

from dataclasses import dataclass

from shmemtest.core.flags import option, whole


@dataclass(frozen=True, kw_only=True)
class Search:
    runs: int = option(
        20,
        "--runs",
        "--schedules",
        read=whole(1, 10_000),
        metavar="N",
        help="The most runs in which to look for the failure, each with the next seed.",
    )
