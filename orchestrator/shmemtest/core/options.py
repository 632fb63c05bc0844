"""How a run goes, once its settings, its suite and this machine have all had their say."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from shmemtest.core.accepted import Entry
from shmemtest.core.chips import CHIPS, DEFAULT_CHIP, Chip
from shmemtest.core.errors import UsageError
from shmemtest.core.flags import rerun_words
from shmemtest.core.placement import Placement
from shmemtest.core.settings import (
    DEFAULT_SEED,
    DEFAULT_TIMEOUT,
    Backend,
    Engine,
    PlainSettings,
    Settings,
)

MAX_RANKS = 16384
MAX_MODEL_RANKS = 384


def plain_part(settings: PlainSettings) -> dict[str, Any]:
    return {plain.name: getattr(settings, plain.name) for plain in fields(PlainSettings)}


@dataclass(frozen=True, kw_only=True)
class Options(PlainSettings):
    # What the rest was worked out from.
    settings: Settings = field(default_factory=Settings)
    backend: Backend = "cpu"
    chip: Chip = CHIPS[DEFAULT_CHIP]
    engine: Engine = "udma"
    seed: int = DEFAULT_SEED
    timeout: float = DEFAULT_TIMEOUT
    # The user chose the timeout, so it also bounds a whole program that is making progress.
    timeout_given: bool = False
    schedules: int = 1
    trace: bool = False
    # With coverage: the folder in which the kernels keep their counters.
    counters: Path | None = None
    placement: Placement = field(default_factory=Placement)
    faults: tuple[str, ...] = ()
    suppressions: tuple[Entry, ...] = ()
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

    def check_ranks(self, ranks: int) -> None:
        on_model = self.backend == "cpu"
        most = MAX_MODEL_RANKS if on_model else MAX_RANKS
        if not 1 <= ranks <= most:
            why = ", the most that the CPU model runs" if on_model else ""
            raise UsageError(f"ranks: {ranks} is not between 1 and {most}{why}")

    def rerun_arguments(self, seed: int, command: str = "run") -> list[str]:
        """Every setting again, with what came from a suite, a file or the machine spelt out."""
        # Under `shmemtest env`, wrap has another default.
        names_chip = self.chip.option != DEFAULT_CHIP or command == "wrap"
        settings = replace(
            self.settings,
            **plain_part(self),
            seed=seed,
            backend=self.backend,
            chip=self.chip.option if names_chip else None,
            engine="mte" if self.engine == "mte" and self.chip.has_udma else None,
            timeout=self.timeout if self.timeout_given or self.timeout != DEFAULT_TIMEOUT else None,
            suppressions=self.suppression_files,
            hosts=self.placement.hosts_text or None,
            hostfile=None,
            inject=self.faults,
        )
        return rerun_words(settings, command)
