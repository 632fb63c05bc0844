"""The options that only `shmemtest bench` has. Their flags are those of nccl-tests."""

from dataclasses import dataclass
from pathlib import Path

from shmemtest.core.flags import option, real, whole

_SIZES, _TIMING, _SCRIPTS = "Sizes", "Timing", "For scripts of nccl-tests and hccl_test"
_MOST_BYTES = 1 << 50
_MOST_CALLS = 10**6


def _only_one(given: object) -> int:
    if whole(0, _MOST_CALLS)(given) != 1:
        raise ValueError("each rank is a process with one device, so only 1 fits; use --ranks")
    return 1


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
        read=whole(0, _MOST_BYTES),
        metavar="SIZE",
        help="Add this between sizes. 0 gives only the first.",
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
    npus: int | None = option(
        None,
        "-p",
        "--npus",
        read=whole(1, 64),
        metavar="N",
        help="Ranks on each host, as in hccl_test.",
        group=_SCRIPTS,
        in_rerun=False,
    )
    ngpus: int = option(
        1, "-g", "--ngpus", read=_only_one, metavar="1", help="Devices of a rank.", group=_SCRIPTS
    )
    nthreads: int = option(
        1,
        "-t",
        "--nthreads",
        read=_only_one,
        metavar="1",
        help="Threads of a rank.",
        group=_SCRIPTS,
    )
    # A rerun line has --symmetric in its place.
    local_register: int | None = option(
        None,
        "-R",
        "--local_register",
        read=whole(0, 2),
        metavar="0|1|2",
        help="2 is --symmetric. 0 and 1 keep the buffers private, and stage through the window.",
        default_text="0",
        group=_TIMING,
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
    in_place_too: bool = option(
        True, "--out-of-place-only", help="Leave the in-place columns empty.", group=_TIMING
    )
    by_rank: bool = option(
        False, "--by-rank", help="Print each rank's times.", group=_TIMING, in_rerun=False
    )
    floor_gb_s: float | None = option(
        None,
        "--min-busbw",
        read=real(0),
        metavar="GB/S",
        help="Fail a size whose bus bandwidth is lower.",
        group=_TIMING,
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
