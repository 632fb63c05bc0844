"""The options that only `shmemtest bench` has. Their flags are those of nccl-tests."""

from dataclasses import dataclass
from pathlib import Path

from shmemtest.core.flags import option, real, whole

_SIZES, _TIMING = "Sizes", "Timing"
_MOST_BYTES = 1 << 50
_MOST_CALLS = 10**6


@dataclass(frozen=True, kw_only=True)
class Sweep:
    # A rerun line names the count of its one case, so it needs no sizes.
    minbytes: int = option(
        1 << 20,
        "-b",
        "--minbytes",
        read=whole(0, _MOST_BYTES),
        metavar="SIZE",
        help="The first size.",
        default_text="1M",
        group=_SIZES,
        in_rerun=False,
    )
    maxbytes: int | None = option(
        None,
        "-e",
        "--maxbytes",
        read=whole(0, _MOST_BYTES),
        metavar="SIZE",
        help="The last size.",
        default_text="the first",
        group=_SIZES,
        in_rerun=False,
    )
    stepbytes: int = option(
        1 << 20,
        "-i",
        "--stepbytes",
        read=whole(1, _MOST_BYTES),
        metavar="SIZE",
        help="Add this between sizes.",
        default_text="1M",
        group=_SIZES,
        in_rerun=False,
    )
    stepfactor: int | None = option(
        None,
        "-f",
        "--stepfactor",
        read=whole(1, _MOST_BYTES),
        metavar="N",
        help="Multiply by this instead.",
        group=_SIZES,
        in_rerun=False,
    )
    iters: int = option(
        20,
        "-n",
        "--iters",
        read=whole(1, _MOST_CALLS),
        metavar="N",
        help="Timed calls.",
        group=_TIMING,
    )
    warmup: int = option(
        5,
        "-w",
        "--warmup_iters",
        read=whole(0, _MOST_CALLS),
        metavar="N",
        help="Calls before those.",
        group=_TIMING,
    )
    check: int = option(
        1,
        "-c",
        "--check",
        read=whole(0, _MOST_CALLS),
        metavar="N",
        help="Further calls to verify, on fresh data.",
        group=_TIMING,
    )
    vs_mpi: bool = option(
        False, "--vs-mpi", help="Time MPI's own collective too, and compare results.", group=_TIMING
    )
    baseline: Path | None = option(
        None,
        "--baseline",
        read=Path,
        metavar="FILE",
        help="Fail if slower than in this earlier --json.",
        group=_TIMING,
        is_input=True,
    )
    threshold: float = option(
        10.0,
        "--threshold",
        read=real(0),
        metavar="PERCENT",
        help="How much slower is a regression.",
        group=_TIMING,
    )
