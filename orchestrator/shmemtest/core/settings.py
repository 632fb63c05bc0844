"""The options that say how to run, as opposed to what."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from shmemtest.core.chips import DEFAULT_CHIP
from shmemtest.core.flags import Variant, one_of, option, whole

Backend = Literal["cpu", "ascend"]
Engine = Literal["udma", "mte"]
PathName = str | os.PathLike[str]

DEFAULT_SEED = 1
MAX_SEED = 2**63 - 1
DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 1_000_000
BRINGUP_TIMEOUT = 20.0

# The sections of --help, in their order. A command's own come first.
CASES = "Cases"
SELECTION = "Choosing among the cases"
TARGET = "Back end and chip"
CHECKING = "Checking"
CLUSTER = "Cluster"
REPORTS = "Reports"
GROUPS = (CASES, SELECTION, TARGET, CHECKING, CLUSTER, REPORTS)

_CHECKERS = ("run", "exec", "wrap", "bisect")
_RUNNERS = (*_CHECKERS, "bench", "bringup")
_WITH_MPI = ("run", "exec", "bisect", "bench", "bringup", "doctor")
_OF_OPERATORS = ("run", "bisect", "bench", "bringup")

_MODELLED_CHIP = Variant(
    help="The chip that the model plays.",
    envvar="SHMEMTEST_CHIP",
    default_text=f"$SHMEMTEST_CHIP, or {DEFAULT_CHIP}",
)
_WHOLE_RUN = Variant(
    help="A limit on the whole run.",
    default_text=f"stop after {DEFAULT_TIMEOUT:g} s of no progress",
)


def parse_timeout(given: str | float) -> float:
    try:
        seconds = float(given.lower().removesuffix("s") if isinstance(given, str) else given)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= MAX_TIMEOUT:
        raise ValueError(f"{given!r} is not a number of seconds above 0 and up to {MAX_TIMEOUT}")
    return seconds


parse_seed = whole(0, MAX_SEED)


@dataclass(frozen=True, kw_only=True)
class PlainSettings:
    """Those that are used as they are given, and so are attributes of `Options` too."""

    checks: bool = option(
        True,
        "--no-check",
        help="Run the model without its checker.",
        group=CHECKING,
        commands=_RUNNERS,
        variants={"bench": Variant(hidden=True)},
    )
    auto_sync: bool = option(
        True,
        "--no-auto-sync",
        help="Do not count on the compiler's auto-sync.",
        group=CHECKING,
        commands=(*_CHECKERS, "build"),
    )
    zero_heap: bool = option(
        False,
        "--zero-heap",
        help="Let the model zero every symmetric allocation, for a program that counts on that.",
        group=CHECKING,
        commands=("exec", "wrap", "bisect"),
    )
    strict: bool = option(
        False,
        "--strict",
        help="Make warnings errors.",
        group=CHECKING,
        commands=(*_CHECKERS, "bench"),
    )
    mpiexec: str | None = option(
        None,
        "--mpiexec",
        read=os.fspath,
        metavar="COMMAND",
        help="The cluster's own MPI launcher.",
        envvar="SHMEMTEST_MPIEXEC",
        default_text="$SHMEMTEST_MPIEXEC, or the MPICH that comes with shmemtest",
        group=CLUSTER,
        commands=_WITH_MPI,
    )


@dataclass(frozen=True, kw_only=True)
class Settings(PlainSettings):
    """How to run. Each field is a command's option; None takes the suite's or the default."""

    seed: int | None = option(
        None,
        "--seed",
        read=parse_seed,
        metavar="N",
        help="The seed of the inputs and of the schedule.",
        default_text=str(DEFAULT_SEED),
        group=CHECKING,
        commands=_RUNNERS,
    )
    backend: Literal["auto", "cpu", "ascend"] = option(
        "auto",
        "--backend",
        read=one_of("back end", "auto", "cpu", "ascend"),
        metavar="auto|cpu|ascend",
        help="auto means ascend if there is an NPU driver, and else the CPU model.",
        group=TARGET,
        commands=(*_WITH_MPI, "build"),
        variants={
            "bringup": Variant(help="The CPU model is used only if named.", default_text="ascend")
        },
    )
    chip: str | None = option(
        None,
        "--chip",
        read=str,
        metavar="950|910b|PART",
        help="The chip to build for, or a part such as 910b1.",
        default_text=DEFAULT_CHIP,
        group=TARGET,
        variants={"wrap": _MODELLED_CHIP, "env": _MODELLED_CHIP},
    )
    engine: Engine | None = option(
        None,
        "--engine",
        read=one_of("engine", "udma", "mte"),
        metavar="udma|mte",
        help="The engine that moves data between cards.",
        default_text="udma if the chip has it",
        group=TARGET,
        commands=(*_OF_OPERATORS, "doctor", "build"),
    )
    timeout: float | None = option(
        None,
        "--timeout",
        read=parse_timeout,
        metavar="SECONDS",
        help="The longest time without progress.",
        default_text=f"{DEFAULT_TIMEOUT:g}",
        group=CHECKING,
        commands=_RUNNERS,
        variants={
            "exec": _WHOLE_RUN,
            "wrap": _WHOLE_RUN,
            "bringup": Variant(default_text=f"{BRINGUP_TIMEOUT:g}"),
        },
    )
    schedules: int | None = option(
        None,
        "--schedules",
        read=whole(1, 10**6),
        metavar="N",
        help="Try this many seeds, starting at --seed.",
        default_text="1",
        group=CHECKING,
        commands=("run", "exec", "wrap"),
        # A rerun line has the one seed that failed.
        in_rerun=False,
    )
    suppressions: PathName | Sequence[PathName] = option(
        (),
        "--suppressions",
        "--baseline",
        read=Path,
        metavar="FILE",
        help="Accept the findings that this file lists.",
        group=CHECKING,
        commands=(*_CHECKERS, "bench"),
        variants={"bench": Variant(flags=("--suppressions",))},
        is_input=True,
    )
    hosts: str | None = option(
        None,
        "--hosts",
        read=str,
        metavar="HOST[:SLOTS],...",
        help="Run on these hosts.",
        group=CLUSTER,
        commands=_WITH_MPI,
    )
    hostfile: PathName | None = option(
        None,
        "--hostfile",
        read=Path,
        metavar="FILE",
        help="The same as --hosts, with one host on each line.",
        group=CLUSTER,
        commands=_WITH_MPI,
        is_input=True,
    )
    interface: str | None = option(
        None,
        "--interface",
        read=str,
        metavar="NAME",
        help="The network interface between the hosts.",
        group=CLUSTER,
        commands=_WITH_MPI,
    )
    devices: str | None = option(
        None,
        "--devices",
        read=str,
        metavar="IDS",
        help="The devices to use on each host, such as 0,2,4-7.",
        group=CLUSTER,
        commands=_OF_OPERATORS,
    )
    inject: str | Sequence[str] = option(
        (),
        "--inject",
        read=str,
        metavar="FAULT",
        help="Plant a fault in the CPU model. The faults are listed below.",
        group=CLUSTER,
        commands=(*_OF_OPERATORS, "exec"),
    )
    jobs: int | None = option(
        None,
        "--jobs",
        "-j",
        read=whole(1, 1024),
        metavar="N",
        help="Run this many launches of the CPU model side by side.",
        default_text="what the cores and the memory allow",
        group=TARGET,
        commands=("run",),
        in_rerun=False,
    )
    # A rerun line names its one case in full, so it needs none of these.
    keyword: str | None = option(
        None,
        "-k",
        read=str,
        metavar="WORDS",
        help="Only the cases whose id matches, as in 'all_reduce and not fp16'.",
        group=SELECTION,
        commands=("run", "bisect"),
        in_rerun=False,
        may_be_empty=True,
    )
    shard: str | None = option(
        None,
        "--shard",
        read=str,
        metavar="I/N",
        help="Only the I-th of N equal parts.",
        group=SELECTION,
        commands=("run",),
        in_rerun=False,
    )
    fuzz: int | None = option(
        None,
        "--fuzz",
        read=whole(1, 100_000),
        metavar="N",
        help="Draw N seeded cases over the axes that are not given, and shrink a failure.",
        group=SELECTION,
        commands=("run",),
        in_rerun=False,
    )
    last_failed: bool = option(
        False,
        "--last-failed",
        "--lf",
        help="Only the cases that failed when they were last run in this folder.",
        group=SELECTION,
        commands=("run",),
        in_rerun=False,
    )
    list_only: bool = option(
        False,
        "--list",
        help="Print the cases, and run nothing.",
        group=SELECTION,
        commands=("run",),
        in_rerun=False,
    )
