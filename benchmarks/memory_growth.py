"""How the memory of a checked run grows with its rounds, and with its calls."""

from measuring import MIB, print_table, shmemtest

# A window of 2 KiB has a slot of 512 bytes for each of 4 ranks, which this many fp32 fill.
ELEMENTS_IN_A_ROUND = 128
# The samples of one short run can miss its peak.
REPEATS = 5
ALL_TO_ALL = ("run", "--op", "all_to_all", "--ranks", 4)


def peak_mib(*words: object) -> int:
    runs = (shmemtest(*ALL_TO_ALL, *words, watch_memory=True) for _ in range(REPEATS))
    return max(run.peak_bytes for run in runs) // MIB


def rounds_row(rounds: int, fixed: int) -> list[object]:
    count = ("--count", rounds * ELEMENTS_IN_A_ROUND)
    peak = peak_mib(*count, "--window", "2K")
    sizes = (peak, peak - fixed, peak - peak_mib(*count))
    return [f"{rounds:,}", *(f"{size:,} MiB" for size in sizes)]


def calls_row(calls: int) -> list[object]:
    words = ("run", "--op", "all_reduce", "--ranks", 8, "--size", MIB, "--iterations", calls)
    run = shmemtest(*words, watch_memory=True)
    return [f"{calls:,}", f"{run.cases[0]['wall_seconds']:.1f} s", f"{run.peak_bytes // MIB} MiB"]


def main() -> None:
    # Compilers' memory must not count.
    shmemtest("run", "--op", "all_to_all,all_reduce", "--ranks", 1)
    # Enough calls that the ranks are seen while they all run.
    fixed = peak_mib("--count", ELEMENTS_IN_A_ROUND, "--window", "2K", "--iterations", 100)
    header = ("Rounds", "Memory", "Above the fixed cost", "Above the same message in one round")
    print_table("Memory and rounds", header, (rounds_row(count, fixed) for count in (200, 2000)))
    print_table("Memory and calls", ("Calls", "Time", "Memory"), map(calls_row, (100, 1000)))


if __name__ == "__main__":
    main()
