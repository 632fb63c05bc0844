"""How the time of a checked program grows when it does ten times as much."""

import statistics
import tempfile
from pathlib import Path

from measuring import print_table, shmemtest

PROGRAM = Path(__file__).with_name("programs") / "repeated.cpp"
GALLERY = Path(__file__).parents[1] / "docs" / "gallery"
REPEATS = 3
# By the program's name for it: what is repeated, and how often in the smaller run.
WORK = {"puts": ("Requests before one quiet", 10_000), "mallocs": ("Live allocations", 3_000)}


def seconds(work: str, count: int) -> float:
    """As the program itself measures it, so that the launch does not hide the growth."""
    with tempfile.NamedTemporaryFile("r") as timing:
        arguments = ("{ranks}", "{rank}", "{ipport}", work, count, timing.name)
        shmemtest("exec", "--ranks", 2, PROGRAM, "-I", GALLERY, arguments=arguments)
        return float(timing.read())


def row(work: str) -> list[object]:
    name, count = WORK[work]
    pairs = [(seconds(work, count), seconds(work, 10 * count)) for _ in range(REPEATS)]
    small, large = map(statistics.median, zip(*pairs, strict=True))
    return [name, f"{count:,}", f"{small:.3f} s", f"{large:.3f} s", f"{large / small:.1f}"]


def main() -> None:
    header = ("What", "N", "Time for N", "Time for 10 N", "Ratio")
    print_table("Ten times the work", header, map(row, WORK))


if __name__ == "__main__":
    main()
