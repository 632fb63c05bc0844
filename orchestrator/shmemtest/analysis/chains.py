"""Which line of a call chain a finding leads with."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from shmemtest.analysis.debug_lines import Frame
from shmemtest.core.resources import COLLECTIVES

SHIPPED_HELPERS = f"{COLLECTIVES}/common/"

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".asc", ".cce")
_VENDORED = {"3rdparty", "third_party", "thirdparty", "third-party", "vendor", "external", "_deps"}


def _is_vendored(file: Path, outermost: Path) -> bool:
    shared = len(os.path.commonprefix([file.parts, outermost.parts]))  # noqa: RUF071
    return not _VENDORED.isdisjoint(file.parts[shared:])


@dataclass(frozen=True)
class Chain:
    """The lines that lead to one call of the model, innermost first."""

    frames: tuple[Frame, ...]

    @cached_property
    def own(self) -> list[int]:
        """The frames that are the user's; the others are a library's.

        The user's are the compiled sources, and the headers that lie beside one, share its name, or
        are below the `include` beside its `src`. That needs no compiler flags, which a project's
        own build does not tell us.
        """
        files = [Path(frame.file) for frame in self.frames]
        sources = {
            file
            for file in files
            if file.suffix in _SOURCE_SUFFIXES and not _is_vendored(file, files[-1])
        } or set(files[-1:])
        folders, names = {file.parent for file in sources}, {file.stem for file in sources}
        includes = {folder.with_name("include") for folder in folders if folder.name == "src"}

        def belongs(header: Path) -> bool:
            return header.stem in names or not includes.isdisjoint(header.parents)

        return [
            index
            for index, file in enumerate(files)
            if file.parent in folders or (belongs(file) and not _is_vendored(file, files[-1]))
        ]

    def lead_beside(self, other: "Chain") -> int:
        """The innermost own frame that is not in a function which `other` reaches by another way.

        A helper's line says little if both sides of a race go through that helper.
        """
        mine, theirs = ([chain.frames[index] for index in chain.own] for chain in (self, other))
        shared = 0
        while (
            shared + 1 < min(len(mine), len(theirs))
            and _in_one_function(mine[shared], theirs[shared])
            and _lines(mine[shared + 1 :]) != _lines(theirs[shared + 1 :])
        ):
            shared += 1
        return self.own[shared]

    def parts_from(self, other: "Chain") -> Frame | None:
        """The outermost frame that `other` lacks."""
        theirs = set(_lines(list(other.frames)))
        return next((frame for frame in reversed(self.frames) if frame[:2] not in theirs), None)


def _lines(frames: list[Frame]) -> list[tuple[str, int]]:
    return [(frame.file, frame.line) for frame in frames]


def _in_one_function(first: Frame, second: Frame) -> bool:
    named_alike = bool(first.function) and first.function == second.function
    return first.file == second.file and (first.line == second.line or named_alike)
