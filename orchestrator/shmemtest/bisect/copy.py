"""A copy of the user's sources and headers, into which barriers are put."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from shmemtest.bisect.masking import learn_vocabulary
from shmemtest.bisect.patch import with_barriers
from shmemtest.bisect.statements import Place, survey
from shmemtest.build.ascend import AscendToolchain
from shmemtest.build.builder import Builder
from shmemtest.core.resources import COLLECTIVES, NATIVE
from shmemtest.core.targets import Target


def _library_folders(builder: Builder) -> list[Path]:
    """Headers here are not the user's to patch."""
    folders = [NATIVE, COLLECTIVES / "common", Path("/usr/include"), Path("/usr/lib")]
    if isinstance(builder.toolchain, AscendToolchain):
        folders += [builder.toolchain.cann, builder.toolchain.shmem]
    return folders


class SourceCopy:
    """Each file keeps its whole path below the root, so relative includes find the copies."""

    def __init__(self, target: Target, builder: Builder, root: Path) -> None:
        self._root = root
        libraries = _library_folders(builder)
        # By the names that the compiler used, of which one file may have several.
        self._files = {
            name: name.resolve()
            for name in builder.files_read(target)
            if not any(map(name.resolve().is_relative_to, libraries))
        }
        self.sources = {file: file.read_bytes() for file in self._files.values()}
        flags = []
        for flag in target.compile_flags:
            flags += [f"-I{self._inside(Path(flag[2:]))}", flag] if flag[:2] == "-I" else [flag]
        self.target = replace(
            target, sources=tuple(map(self._inside, target.sources)), compile_flags=tuple(flags)
        )

        vocabulary = learn_vocabulary(self.sources.values())
        # The search prefers early places, and a barrier in a header's helper runs for every caller.
        # Headers on the include path are the most widely shared, so they come last.
        shared = [Path(flag[2:]).resolve() for flag in target.compile_flags if flag[:2] == "-I"]
        files = sorted(
            self.sources,
            key=lambda file: (file not in target.sources, any(map(file.is_relative_to, shared))),
        )
        surveys = {file: survey(file, self.sources[file], vocabulary) for file in files}
        self.places = [place for found in surveys.values() for place in found.places]
        self.unread = [(file, line) for file, found in surveys.items() for line in found.unread]

    def _inside(self, path: Path) -> Path:
        return self._root / os.path.relpath(path, "/")

    def write(self, places: Sequence[Place]) -> None:
        for name, file in self._files.items():
            # A name such as include/../x.h needs the folder that it passes through.
            for folder in name.absolute().parents:
                self._inside(folder).mkdir(parents=True, exist_ok=True)
            own = (place for place in places if place.file == file)
            self._inside(name).write_bytes(with_barriers(self.sources[file], own))

    def as_original(self, text: str) -> str:
        """Replace the copy's paths with the user's."""
        return text.replace(str(self._root), "")
