"""The options that only `shmemtest bisect` has."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from shmemtest.core.flags import option, whole
from shmemtest.core.settings import PathName

_PROGRAM = "Building a program"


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
    include: PathName | Sequence[PathName] = option(
        (), "-I", read=Path, metavar="FOLDER", help="Search for headers here.", group=_PROGRAM
    )
    define: str | Sequence[str] = option(
        (), "-D", read=str, metavar="NAME[=VALUE]", help="Define a macro.", group=_PROGRAM
    )
    library_folders: PathName | Sequence[PathName] = option(
        (), "-L", read=Path, metavar="FOLDER", help="Search for libraries here.", group=_PROGRAM
    )
    libraries: str | Sequence[str] = option(
        (), "-l", read=str, metavar="NAME", help="Link a library.", group=_PROGRAM
    )
