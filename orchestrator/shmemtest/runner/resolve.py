"""From settings to options: what the user left open is taken from the suite or the machine."""

import os
from dataclasses import replace
from pathlib import Path

from shmemtest.accept.file import read_entries
from shmemtest.build.ascend import has_npu_driver
from shmemtest.core.chips import DEFAULT_CHIP, Chip, find_chip
from shmemtest.core.errors import SetupError, UsageError
from shmemtest.core.flags import as_list
from shmemtest.core.options import Options, plain_part
from shmemtest.core.placement import Placement
from shmemtest.core.settings import (
    DEFAULT_SEED,
    DEFAULT_TIMEOUT,
    MAX_SEED,
    Backend,
    Engine,
    Settings,
)
from shmemtest.launch.faults import parse_faults
from shmemtest.launch.placement import parse_placement, slurm_hosts


def under(settings: Settings, defaults: Settings) -> Settings:
    """The defaults, such as a suite's, stand wherever the settings have None."""
    left_open = [name for name, value in vars(settings).items() if value is None]
    return replace(settings, **{name: getattr(defaults, name) for name in left_open})


def resolve(given: Settings, defaults: Settings, renewed: Path | None = None) -> Options:
    """`renewed` is the suppressions file that is to accept all that this run finds."""
    settings = under(given, defaults)
    backend, chip = _backend(settings), find_chip(settings.chip or DEFAULT_CHIP)
    if settings.inject and backend != "cpu":
        raise UsageError("--inject plants faults in the CPU model, and needs --backend cpu")
    if (settings.jobs or 1) > 1 and backend != "cpu":
        raise UsageError("--jobs is for the CPU model; on cards, launches would share the devices")
    if (settings.seed or 0) + (settings.schedules or 1) - 1 > MAX_SEED:
        raise UsageError(f"--schedules would go past the last seed, which is {MAX_SEED}")
    # The file that is to be written need not exist yet.
    files = [file for file in as_list(settings.suppressions) if file != renewed]
    files += [renewed] if renewed and renewed.is_file() else []
    files = list({os.path.realpath(file): file for file in files}.values())
    return Options(
        **plain_part(settings),
        settings=settings,
        backend=backend,
        chip=chip,
        engine=_engine(settings.engine, chip),
        seed=DEFAULT_SEED if settings.seed is None else settings.seed,
        timeout=settings.timeout or DEFAULT_TIMEOUT,
        timeout_given=given.timeout is not None,
        schedules=settings.schedules or 1,
        placement=_placement(settings, backend),
        faults=parse_faults(as_list(settings.inject)),
        suppressions=tuple(entry for file in files for entry in read_entries(file)),
        suppression_files=tuple(files),
        accept_everything=renewed is not None,
    )


def _backend(settings: Settings) -> Backend:
    if settings.backend == "auto":
        return "ascend" if has_npu_driver() else "cpu"
    return settings.backend


def _engine(asked: Engine | None, chip: Chip) -> Engine:
    if asked == "udma" and not chip.has_udma:
        raise SetupError(f"the {chip.name} has no UDMA engine; use --engine mte")
    return asked or ("udma" if chip.has_udma else "mte")


def _placement(settings: Settings, backend: Backend) -> Placement:
    hosts, hostfile = settings.hosts, Path(settings.hostfile) if settings.hostfile else None
    # The model is at home on one host, so it leaves it only when told how.
    if not hosts and not hostfile and (backend == "ascend" or settings.interface):
        hosts = slurm_hosts()
    return parse_placement(hosts, hostfile, settings.interface, settings.devices)
