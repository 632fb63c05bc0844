"""Which C++ files belong together: operator folders, and the headers that they include."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shmemtest.core.paths import short_path
from shmemtest.lint.config import Configs
from shmemtest.lint.files import Walk, unreadable
from shmemtest.lint.source import HEADER_SUFFIXES, Hit, ReadError, Source, language_of, read_text

_OPERATOR_PARTS = ("src", "include", "inc", "kernel", "kernels", "host", "impl")
# A copy of the SDK is not part of any operator: its own quiets and waits are nobody's partner.
_SDK_HEADERS = ("kernel_operator.h", "shmem.h", "acl.h")
# How many folders above a file stand in for the compiler's -I paths.
_INCLUDE_SEARCH_DEPTH = 3


class Neighbourhood(NamedTuple):
    """Files, and every file of every operator that uses them."""

    sources: list[Source]
    context: list[Source]


class Operators:
    def __init__(self, scanned: Sequence[Source], paths: Sequence[Path], configs: Configs) -> None:
        self._configs = configs
        self._sources = {source.real_path: source for source in scanned}
        self._includes: dict[Source, list[Source]] = {}
        self._marked_folder = cache(self._find_marked_folder)
        self._is_operator = cache(_is_operator)
        self._index = cache(self._index_by_folder)
        self._upwards = cache(_upwards)
        self._resolve = cache(self._find_header)
        self.problems: list[Hit] = []

        members = self._members(scanned, [path.resolve() for path in paths])
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in self._sources:
            self._by_name[path.name].append(path)
        # Headers outside the given paths that the scanned files pull in. They are linted too.
        self.included = [
            source
            for source in self.with_includes(scanned)[len(scanned) :]
            if not configs.excludes(source.real_path)
        ]
        self.scopes = [self.with_includes(sources) for sources in members.values()]

    def with_includes(self, sources: Iterable[Source]) -> list[Source]:
        found = list(sources)
        seen = set(found)
        for source in found:
            for header in self._included_by(source):
                if header not in seen:
                    seen.add(header)
                    found.append(header)
        return found

    def neighbourhoods(self) -> Iterator[Neighbourhood]:
        users: dict[Source, list[int]] = defaultdict(list)
        for number, scope in enumerate(self.scopes):
            for source in scope:
                users[source].append(number)
        groups: dict[tuple[int, ...], list[Source]] = defaultdict(list)
        for source, numbers in users.items():
            groups[tuple(numbers)].append(source)
        for group, sources in groups.items():
            context = dict.fromkeys(source for number in group for source in self.scopes[number])
            yield Neighbourhood(sources, list(context))

    def _members(self, scanned: Sequence[Source], roots: list[Path]) -> dict[Path, list[Source]]:
        members: dict[Path, list[Source]] = defaultdict(list)
        for source in scanned:
            folder = source.real_path.parent
            members[self._marked_folder(folder) or _above_parts(folder)].append(source)
        # An operator that is linted in part is still read whole.
        given = set(roots)
        for folder, sources in members.items():
            if self._marked_folder(folder) and given.isdisjoint([folder, *folder.parents]):
                sources += self._read_new(real for _, real in Walk(self._configs).files([folder]))
        # A header that is named alone may be completed by the files beside it that include it.
        headers = {root for root in roots if root.suffix in HEADER_SUFFIXES}
        for folder in {header.parent for header in headers}:
            beside = (path for path in folder.glob("*") if self._includes_any(path, headers))
            members.update({source.real_path: [source] for source in self._read_new(beside)})
        return members

    def _includes_any(self, path: Path, headers: set[Path]) -> bool:
        if not _is_cpp_file(path) or self._configs.excludes(path):
            return False
        try:
            source = Source(str(path), path, read_text(path), "c++")
        except ReadError:
            return False
        return any(path.parent / name in headers for name in source.included_names)

    def _read_new(self, paths: Iterable[Path]) -> Iterator[Source]:
        for path in paths:
            if path not in self._sources and _is_cpp_file(path) and (source := self._read(path)):
                yield source

    def _read(self, path: Path) -> Source | None:
        if path not in self._sources:
            try:
                self._sources[path] = Source(short_path(str(path)), path, read_text(path), "c++")
            except ReadError as error:
                if not self._configs.excludes(path):
                    self.problems.append(unreadable(short_path(str(path)), error))
                return None
        return self._sources[path]

    def _find_marked_folder(self, folder: Path) -> Path | None:
        for above in (folder, *folder.parents):
            if self._is_operator(above):
                return above
            if os.path.lexists(f"{above}/.git"):
                break
        return None

    def _index_by_folder(self, name: str) -> dict[str, Path | None]:
        """For each folder, the file below it that an include of `name` fits. None if several."""
        below: dict[str, Path | None] = {}
        for path in self._by_name[name.rpartition("/")[2]]:
            if str(path).endswith(f"/{name}"):
                for folder in self._upwards(path.parent):
                    below[folder] = None if folder in below else path
        return below

    def _included_by(self, source: Source) -> list[Source]:
        if source not in self._includes:
            folder = source.real_path.parent
            headers = (self._resolve(folder, name) for name in source.included_names)
            self._includes[source] = [header for header in headers if header]
        return self._includes[source]

    def _find_header(self, folder: Path, name: str) -> Source | None:
        file_name = name.rpartition("/")[2]
        if file_name in _SDK_HEADERS or "hccl" in name.split("/") or "." not in file_name:
            return None
        folders = self._upwards(folder)
        for above in folders[: 1 if name.startswith(".") else 1 + _INCLUDE_SEARCH_DEPTH]:
            if _is_file(candidate := f"{above}/{name}"):
                return self._read(Path(candidate).resolve())
        below = self._index(name)
        nearest = next((below[above] for above in folders if above in below), None)
        return self._read(nearest) if nearest else None


def _upwards(folder: Path) -> list[str]:
    return [str(above) for above in (folder, *folder.parents)]


def _is_operator(folder: Path) -> bool:
    if os.path.lexists(f"{folder}/op_kernel") or os.path.lexists(f"{folder}/op_host"):
        return True
    return _is_file(f"{folder}/spec.py") and any(map(_is_cpp_file, folder.glob("*")))


def _is_cpp_file(path: Path) -> bool:
    return language_of(path.name) == "c++" and _is_file(path)


def _is_file(path: str | Path) -> bool:
    # Path.is_file raises for a forbidden folder or an overlong name.
    return os.path.isfile(path)  # noqa: PTH113


def _above_parts(folder: Path) -> Path:
    while folder.name in _OPERATOR_PARTS:
        folder = folder.parent
    return folder
