"""How to run, as opposed to what."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from shmemtest.core.chips import CHIPS, DEFAULT_CHIP, Chip
from shmemtest.core.placement import Placement
from shmemtest.core.units import parse_amount

if TYPE_CHECKING:
    from shmemtest.accept.file import Entry

Backend = Literal["cpu", "ascend"]
Engine = Literal["udma", "mte"]

MAX_RANKS = 64
DEFAULT_SEED = 1
DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 1_000_000


@dataclass(frozen=True)
class Options:
    backend: Backend = "cpu"
    chip: Chip = CHIPS[DEFAULT_CHIP]
    engine: Engine = "udma"
    seed: int = DEFAULT_SEED
    timeout: float = DEFAULT_TIMEOUT
    # The user chose the timeout, so it also bounds a whole program that is making progress.
    timeout_given: bool = False
    checks: bool = True
    auto_sync: bool = True
    schedules: int = 1
    trace: bool = False
    mpiexec: str | None = None
    placement: Placement = field(default_factory=Placement)
    faults: tuple[str, ...] = ()
    strict: bool = False
    suppressions: "tuple[Entry, ...]" = ()
    # Where those were read from.
    suppression_files: tuple[Path, ...] = ()
    # For --write-baseline.
    accept_everything: bool = False

    @property
    def model_checks(self) -> bool:
        return self.checks and self.backend == "cpu"

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.schedules)

    def rerun_arguments(self, seed: int) -> list[str]:
        """The options that a rerun of one failure needs."""
        arguments = ["--seed", str(seed), "--backend", self.backend]
        if self.chip.option != DEFAULT_CHIP:
            arguments += ["--chip", self.chip.option]
        if self.engine == "mte" and self.chip.has_udma:
            arguments += ["--engine", "mte"]
        if self.timeout_given or self.timeout != DEFAULT_TIMEOUT:
            arguments += ["--timeout", f"{self.timeout:g}"]
        if not self.checks:
            arguments.append("--no-check")
        if not self.auto_sync:
            arguments.append("--no-auto-sync")
        if self.strict:
            arguments.append("--strict")
        for file in self.suppression_files:
            arguments += ["--suppressions", str(file)]
        if self.mpiexec:
            arguments += ["--mpiexec", self.mpiexec]
        for fault in self.faults:
            arguments += ["--inject", fault]
        return arguments + self.placement.rerun_arguments()


def parse_seed(text: str) -> int:
    seed = parse_amount(text)
    if seed >= 2**63:
        raise ValueError(f"{text} is not below 2**63")
    return seed


def parse_timeout(text: str) -> float:
    try:
        seconds = float(text.lower().removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= MAX_TIMEOUT:
        raise ValueError(f"{text!r} is not a number of seconds above 0 and up to {MAX_TIMEOUT}")
    return seconds
