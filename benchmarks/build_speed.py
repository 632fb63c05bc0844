"""The first build, and the time from an edit of a kernel to its verdict."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import print_table, shmemtest

COLLECTIVES = Path(__file__).parents[1] / "collectives"
EDITED = ("all_to_all", "all_reduce", "all_to_all_matmul")
REPEATS = 3


def edit_to_verdict(folder: Path, environment: dict[str, str]) -> float:
    times = []
    for edit in range(1 + REPEATS):
        with (folder / "kernel.cpp").open("a") as kernel:
            kernel.write(f"int edit_{edit}() {{ return {edit}; }}\n")
        times.append(shmemtest("run", "--op", folder, environment=environment).seconds)
    # The first run was of a new operator, and not of an edited one.
    return statistics.median(times[1:])


def rows(scratch: Path) -> Iterator[tuple[str, str]]:
    environment = {"SHMEMTEST_CACHE": str(scratch / "cache")}
    first = shmemtest("build", environment=environment).seconds
    yield "`shmemtest build`, with an empty cache", f"{first:.0f} s"
    for op in EDITED:
        folder = shutil.copytree(COLLECTIVES / op, scratch / f"my_{op}")
        seconds = edit_to_verdict(folder, environment)
        yield f"From an edit of `{op}` to its verdict", f"{seconds:.1f} s"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table("Builds", ("What", "Time"), rows(Path(scratch)))


if __name__ == "__main__":
    main()
