"""What the two back ends have in common: one way to ask for a build."""

from abc import ABC, abstractmethod
from pathlib import Path

from shmemtest.core.chips import Chip
from shmemtest.core.settings import Backend
from shmemtest.core.targets import Target


class Toolchain(ABC):
    backend: Backend
    chip: Chip
    compiler: str
    version: str
    # Changes whenever the same commands could give another result.
    identity: str

    @abstractmethod
    def cmake_definitions(self) -> dict[str, str]: ...

    @abstractmethod
    def files_read(self, source: Path, flags: list[str]) -> list[Path]:
        """Every file that a build would read now, or none if it would fail to."""

    @abstractmethod
    def compile(self, source: Path, flags: list[str], output: Path) -> None: ...

    @abstractmethod
    def link(self, target: Target, objects: list[Path], runtime: Path, output: Path) -> None: ...

    def system_folders(self) -> list[Path]:
        """Where the headers of the compiler and its libraries are."""
        return []

    def vendor_folders(self) -> list[Path]:
        """Where the headers of CANN and SHMEM are."""
        return []

    def environment(self) -> dict[str, str]:
        """What a rank needs in order to load the result."""
        return {}
