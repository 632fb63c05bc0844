"""What the checks cost: the same collectives with and without --no-check."""

import os

from measuring import MIB, print_table, shmemtest

RANKS = 8
CALLS = 100
CPUS = os.sched_getaffinity(0)
# Each gives buffers of 1 MiB.
SIZES = {
    "all_to_all": MIB // RANKS,
    "all_gather": MIB // RANKS,
    "all_reduce": MIB,
    "reduce_scatter": MIB // RANKS,
}


def checked_and_unchecked(op: str, cpus: set[int]) -> list[dict[str, float]]:
    words = ("run", "--op", op, "--ranks", RANKS, "--size", SIZES[op], "--iterations", CALLS)
    os.sched_setaffinity(0, cpus)
    return [*shmemtest(*words).cases, *shmemtest(*words, "--no-check").cases]


def row(op: str) -> list[object]:
    alone_on, alone_off = checked_and_unchecked(op, {min(CPUS)})
    on, off = checked_and_unchecked(op, CPUS)
    kernels = (f"{on['time_us']:.0f}", f"{off['time_us']:.0f}")
    ratios = (f"{on[key] / off[key]:.1f}" for key in ("time_us", "wall_seconds"))
    return [op, *kernels, *ratios, f"{alone_on['time_us'] / alone_off['time_us']:.1f}"]


def main() -> None:
    header = ("Collective", "Checked, us", "Unchecked, us", "The kernel", "The whole case")
    print_table("What the checks cost", (*header, "The kernel, on one CPU"), map(row, SIZES))


if __name__ == "__main__":
    main()
