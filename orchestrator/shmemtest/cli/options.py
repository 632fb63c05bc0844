"""Options that several commands share. Modules that import NumPy are loaded only when needed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from shmemtest.core.chips import Chip, find_chip
from shmemtest.core.errors import SetupError, UsageError, unknown_name
from shmemtest.core.options import (
    DEFAULT_SEED,
    DEFAULT_TIMEOUT,
    Backend,
    Engine,
    Options,
    parse_seed,
    parse_timeout,
)
from shmemtest.core.results import Result

if TYPE_CHECKING:
    from shmemtest.suite.document import Suite

T = TypeVar("T")
Many = list[str] | None

Op = Annotated[Many, typer.Option("--op", metavar="NAME|FOLDER", help="Operator.")]
Ranks = Annotated[Many, typer.Option("--ranks", metavar="N", help="Ranks, 1 to 64.")]
Dtype = Annotated[Many, typer.Option("--dtype", metavar="T", help="Element type, such as fp16.")]
Count = Annotated[
    Many, typer.Option("--count", metavar="N", help="Elements per peer (all_reduce: in all).")
]
Size = Annotated[Many, typer.Option("--size", metavar="BYTES", help="--count, in bytes.")]
Reduce = Annotated[Many, typer.Option("--reduce", metavar="OP", help="sum, prod, min or max.")]
Cores = Annotated[
    Many, typer.Option("--cores", metavar="N", help="Vector cores. Default: one per rank.")
]
Window = Annotated[
    Many, typer.Option("--window", metavar="BYTES", help="Largest window. Default: 32M.")
]
Heap = Annotated[
    Many, typer.Option("--heap", metavar="BYTES", help="Symmetric heap. Default: enough.")
]
Iterations = Annotated[
    Many, typer.Option("--iterations", metavar="N", help="Calls per case. Default: 3.")
]
Shape = Annotated[
    Many, typer.Option("--shape", metavar="MxNxK", help="A matmul's sizes. Default: 64x64x64.")
]
OutDtype = Annotated[
    Many, typer.Option("--out-dtype", metavar="T", help="A matmul's result: bf16, fp16 or fp32.")
]
Tile = Annotated[
    Many, typer.Option("--tile", metavar="ROWS", help="Rows of M sent at a time. Default: 256.")
]
Ring = Annotated[
    Many, typer.Option("--ring", metavar="N", help="Buffers for those, 1 to 64. Default: 4.")
]
Blocks = Annotated[
    Many,
    typer.Option(
        "--blocks", metavar="MxN[xK[/STEP]]", help="Cube blocks and L1 step. Default: planned."
    ),
]

BackendName = Annotated[
    str,
    typer.Option(
        "--backend", metavar="auto|cpu|ascend", help="auto: ascend if there is an NPU driver."
    ),
]
ChipName = Annotated[
    str,
    typer.Option("--chip", metavar="950|910b", help="Chip to build for, or a part such as 910b1."),
]
EngineName = Annotated[
    str | None,
    typer.Option("--engine", metavar="udma|mte", help="Default: udma if the chip has it."),
]
Timeout = Annotated[
    str | None,
    typer.Option(
        "--timeout",
        metavar="SECONDS",
        help=f"Deadline for each step. Default: {DEFAULT_TIMEOUT:g}.",
    ),
]
Seed = Annotated[
    str | None,
    typer.Option(
        "--seed", metavar="N", help=f"Seed of inputs and schedule. Default: {DEFAULT_SEED}."
    ),
]
NoCheck = Annotated[bool, typer.Option("--no-check", help="Run the model without its checker.")]
NoAutoSync = Annotated[
    bool, typer.Option("--no-auto-sync", help="Do not count on the compiler's auto-sync.")
]
Schedules = Annotated[
    int,
    typer.Option("--schedules", metavar="N", min=1, max=10**6, help="Try N seeds, from --seed."),
]
Trace = Annotated[
    Path | None, typer.Option("--trace", metavar="FILE", help="Write a timeline for Perfetto.")
]
Suppressions = Annotated[
    list[Path] | None,
    typer.Option(
        "--suppressions", "--baseline", metavar="FILE", help="Accept the findings listed here."
    ),
]
WriteBaseline = Annotated[
    Path | None,
    typer.Option(
        "--write-baseline", metavar="FILE", help="Accept today's findings, and list them here."
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Make warnings errors.")]
Mpiexec = Annotated[
    str | None,
    typer.Option(
        "--mpiexec",
        metavar="COMMAND",
        envvar="SHMEMTEST_MPIEXEC",
        help="A site's own MPI launcher.",
    ),
]


def parsed(option: str, text: str | None, parse: Callable[[str], T], default: T) -> T:
    try:
        return default if text is None else parse(text)
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from error


def choose_backend(name: str) -> Backend:
    from shmemtest.build.ascend import has_npu_driver

    if name not in ("auto", "cpu", "ascend"):
        raise UsageError(unknown_name("back end", name, ("auto", "cpu", "ascend")))
    return "ascend" if name == "ascend" or (name == "auto" and has_npu_driver()) else "cpu"


def choose_engine(name: str | None, chip: Chip) -> Engine:
    if name and name.lower() not in ("udma", "mte"):
        raise UsageError(unknown_name("engine", name, ("udma", "mte")))
    udma = name.lower() == "udma" if name else chip.has_udma
    if udma and not chip.has_udma:
        raise SetupError(f"the {chip.name} has no UDMA engine; use --engine mte")
    return "udma" if udma else "mte"


def make_options(
    result: Result,
    backend: str,
    chip: str,
    *,
    engine: str | None = None,
    seed: str | None = None,
    timeout: str | None = None,
    suite: "Suite | None" = None,
    no_check: bool = False,
    no_auto_sync: bool = False,
    schedules: int = 1,
    trace: Path | None = None,
    mpiexec: str | None = None,
    suppressions: Sequence[Path] | None = None,
    write_baseline: Path | None = None,
    strict: bool = False,
) -> Options:
    """Also records in the result where it comes from."""
    from shmemtest.accept.file import read_entries

    renewed = [write_baseline] if write_baseline and write_baseline.is_file() else []
    # The file that is to be written need not exist yet.
    given = [file for file in suppressions or () if file != write_baseline]
    options = Options(
        backend=choose_backend(backend),
        chip=find_chip(chip),
        engine=choose_engine(engine, find_chip(chip)),
        seed=parsed("--seed", seed, parse_seed, suite.seed if suite else DEFAULT_SEED),
        timeout=parsed(
            "--timeout", timeout, parse_timeout, suite.timeout if suite else DEFAULT_TIMEOUT
        ),
        checks=not no_check,
        auto_sync=not no_auto_sync,
        schedules=schedules,
        trace=trace is not None,
        mpiexec=mpiexec,
        timeout_given=timeout is not None,
        strict=strict,
        suppressions=tuple(entry for file in given + renewed for entry in read_entries(file)),
        suppression_files=tuple(given + renewed),
        accept_everything=write_baseline is not None,
    )
    result.backend, result.chip, result.seed = options.backend, options.chip.name, options.seed
    if trace and not options.model_checks:
        raise UsageError("--trace needs the cpu back end with checks on")
    if write_baseline and not options.model_checks:
        raise UsageError("--write-baseline needs the cpu back end with checks on")
    return options
