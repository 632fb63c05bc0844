"""One small checked AllReduce on many ranks, beside a bare launch of as many."""

import argparse
import statistics

from measuring import MIB, bare_launch_seconds, print_table, shmemtest

# Above this, a launch takes so long that it is measured once.
MOST_RANKS_REPEATED = 64
REPEATS = 3


def row(ranks: int) -> list[object]:
    words = ("run", "--op", "all_reduce", "--ranks", ranks, "--count", 1024)
    repeats = REPEATS if ranks <= MOST_RANKS_REPEATED else 1
    pairs = [
        (bare_launch_seconds(ranks), shmemtest(*words, watch_memory=True)) for _ in range(repeats)
    ]
    bare = min(seconds for seconds, _ in pairs)
    ours = statistics.median(run.seconds for _, run in pairs)
    peak = max(run.peak_bytes for _, run in pairs)
    return [ranks, f"{ours:.1f} s", f"{bare:.1f} s", f"{ours / bare:.2f}", f"{peak // MIB:,} MiB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", type=int, nargs="*", default=[64, 384])
    counts = parser.parse_args().ranks
    shmemtest("run", "--op", "all_reduce", "--ranks", 1)  # Builds it.
    header = ("Ranks", "Time", "Bare launch", "In bare launches", "Memory")
    print_table("Many ranks", header, map(row, counts))


if __name__ == "__main__":
    main()
