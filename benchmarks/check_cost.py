"""What the checks cost: the same collectives with and without --no-check."""

from measuring import MIB, print_table, shmemtest

RANKS = 8
CALLS = 100
# Each gives buffers of 1 MiB.
SIZES = {
    "all_to_all": MIB // RANKS,
    "all_gather": MIB // RANKS,
    "all_reduce": MIB,
    "reduce_scatter": MIB // RANKS,
}


def row(op: str) -> list[object]:
    words = ("run", "--op", op, "--ranks", RANKS, "--size", SIZES[op], "--iterations", CALLS)
    (on,), (off,) = shmemtest(*words).cases, shmemtest(*words, "--no-check").cases
    kernels = (f"{on['time_us']:.0f}", f"{off['time_us']:.0f}")
    ratios = (f"{on[key] / off[key]:.1f}" for key in ("time_us", "wall_seconds"))
    return [op, *kernels, *ratios]


def main() -> None:
    header = ("Collective", "Checked, us", "Unchecked, us", "The kernel", "The whole case")
    print_table("What the checks cost", header, map(row, SIZES))


if __name__ == "__main__":
    main()
