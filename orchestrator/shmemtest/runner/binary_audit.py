"""Holds the binaries that a wrapped command runs to what `exec` asks of its sources."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shmemtest.core.chips import Chip
from shmemtest.core.errors import UsageError
from shmemtest.core.results import Finding
from shmemtest.runner.hccl_ban import hccl_errors
from shmemtest.standin.origin import Origin, model_version, read_origins


def _versions(paths: Iterable[Path]) -> frozenset[tuple[Path, int]]:
    """A script may build one path again between two jobs."""
    found = set()
    for path in paths:
        with suppress(OSError):
            found.add((path, path.stat().st_mtime_ns))
    return frozenset(found)


class BinaryAudit:
    def __init__(self, chip: Chip, notes: list[str]) -> None:
        self._chip, self._notes = chip, notes
        self._origins: dict[object, list[Origin]] = {}
        self._banned: dict[object, list[Finding]] = {}

    def sources_of(self, modules: Iterable[Path]) -> set[Path]:
        """Raises `UsageError` for code that was compiled for another chip or another model."""
        versions = _versions(modules)
        if versions not in self._origins:
            self._origins[versions] = list(read_origins(path for path, _ in versions))
        origins = self._origins[versions]
        for origin in origins:
            if origin.model not in (None, model_version()):
                raise UsageError(
                    f"{origin.source} was compiled for another version of shmemtest; build it again"
                )
            if origin.chip not in (None, self._chip.name):
                raise UsageError(
                    f"{origin.source} was compiled for the {origin.chip}, but the model plays the "
                    f"{self._chip.name}; pass --chip {origin.chip}, or build with "
                    f"--npu-arch=dav-{self._chip.npu_arch}"
                )
        return {Path(name) for origin in origins for name in (origin.source, *origin.headers)}

    def hccl_errors(self, sources: set[Path]) -> list[Finding]:
        versions = _versions(sources)
        for path in sorted(sources - {path for path, _ in versions}):
            if (note := f"{path} is gone, so it was not checked for HCCL") not in self._notes:
                self._notes.append(note)
        if versions and versions not in self._banned:
            self._banned[versions] = hccl_errors(sorted(path for path, _ in versions), self._chip)
        return self._banned.get(versions, [])
