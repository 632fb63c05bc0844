"""Which C++ files belong together: operator folders, and the headers that they include."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shmemtest.core.languages import HEADER_SUFFIXES, language_of
from shmemtest.core.paths import short_path
from shmemtest.core.results import MissingHeader
from shmemtest.lint.config_search import Configs
from shmemtest.lint.declarations import declarations
from shmemtest.lint.files import Walk, unreadable
from shmemtest.lint.includes import HeaderSearch, is_file, is_followed, is_known_elsewhere
from shmemtest.lint.repository import Repositories
from shmemtest.lint.source import Hit, ReadError, Source, read_text

_OPERATOR_PARTS = ("src", "include", "inc", "kernel", "kernels", "host", "impl")


class Neighbourhood(NamedTuple):
    """Files, and every file of every operator that uses them."""

    sources: list[Source]
    context: list[Source]


class Operators:
    def __init__(
        self,
        scanned: Sequence[Source],
        paths: Sequence[Path],
        configs: Configs,
        repositories: Repositories | None,
        notes: list[str],
    ) -> None:
        self._configs, self._repositories = configs, repositories
        self._sources = {source.real_path: source for source in scanned}
        self._includes: dict[Source, list[Source]] = {}
        self._missing: dict[Source, list[MissingHeader]] = defaultdict(list)
        self._marked_folder = cache(self._find_marked_folder)
        self._is_operator = cache(_is_operator)
        self._unreadable: dict[Path, Hit] = {}
        # Other projects' headers, from the folders of -I options.
        self._foreign: set[Path] = set()
        self.visible_from = cache(lambda source: dict.fromkeys(self.with_includes([source])))
        self.declared_in = cache(lambda source: list(declarations(source)))
        self.users_of = cache(self._find_users)

        members = self._members(scanned, [path.resolve() for path in paths])
        self._search = HeaderSearch(self._sources, configs, repositories, notes)
        # Headers outside the given paths that the scanned files pull in. They are linted too.
        self.included = [
            source
            for source in self.with_includes(scanned)[len(scanned) :]
            if self.is_own(source.real_path)
        ]
        self.missing = [h for source in (*scanned, *self.included) for h in self._missing[source]]
        self.scopes = [self.with_includes(sources) for sources in members.values()]
        self.problems = [hit for path, hit in self._unreadable.items() if self.is_own(path)]
        self._mates = {source: sources for sources in members.values() for source in sources}

        in_scopes = dict.fromkeys(source for scope in self.scopes for source in scope)
        # The sources that define what those headers declare, each with its own headers.
        self.libraries = [
            self.with_includes([source])
            for source in dict.fromkeys(self._implementations(in_scopes))
            if source not in in_scopes
        ]
        self.sources = list(in_scopes | dict.fromkeys(s for ss in self.libraries for s in ss))
        self._includers: dict[Source, list[Source]] = defaultdict(list)
        for source in self.sources:
            for header in self._included_by(source):
                self._includers[header].append(source)

    def is_own(self, path: Path) -> bool:
        """Whether findings in this file are for the user."""
        return path not in self._foreign and not self._configs.excludes(path)

    def mates_of(self, source: Source) -> list[Source]:
        """The files of the same operator."""
        return self._mates.get(source, [source])

    def _find_users(self, header: Source) -> list[Source]:
        """The file itself, and each that includes it by any way."""
        found, seen = [header], {header}
        for source in found:
            new = [user for user in dict.fromkeys(self._includers[source]) if user not in seen]
            seen.update(new)
            found += new
        return found

    def _implementations(self, sources: Iterable[Source]) -> Iterator[Source]:
        for header in sources:
            if header.is_header and header.real_path not in self._foreign:
                for path in self._search.implementations(header.real_path):
                    source = self._read(path)
                    if source and header in self._included_by(source):
                        yield source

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
                walk = Walk(self._configs, self._repositories)
                sources += self._read_new(real for _, real in walk.files([folder]))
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
                self._unreadable[path] = unreadable(short_path(str(path)), error)
                return None
        return self._sources[path]

    def _find_marked_folder(self, folder: Path) -> Path | None:
        for above in (folder, *folder.parents):
            if self._is_operator(above):
                return above
            if os.path.lexists(f"{above}/.git"):
                break
        return None

    def _included_by(self, source: Source) -> list[Source]:
        if source not in self._includes:
            forced = [(name, 0) for name in self._search.forced_into(source.real_path)]
            written = [(source.text[start:end], start) for start, end in source.lexed.includes]
            headers = (self._header(source, *include) for include in (*forced, *written))
            self._includes[source] = [header for header in headers if header]
        return self._includes[source]

    def _header(self, source: Source, name: str, offset: int) -> Source | None:
        if not is_followed(name):
            return None
        found = self._search.find(source.real_path, name)
        if not found:
            if not is_known_elsewhere(name):
                line, _ = source.position(offset)
                self._missing[source].append(MissingHeader(name, source.path, line))
            return None
        is_foreign = found.is_foreign or source.real_path in self._foreign
        if is_foreign and found.path not in self._sources:
            self._foreign.add(found.path)
        return self._read(found.path)


def _is_operator(folder: Path) -> bool:
    if os.path.lexists(f"{folder}/op_kernel") or os.path.lexists(f"{folder}/op_host"):
        return True
    return is_file(f"{folder}/spec.py") and any(map(_is_cpp_file, folder.glob("*")))


def _is_cpp_file(path: Path) -> bool:
    return language_of(path.name) == "c++" and is_file(path)


def _above_parts(folder: Path) -> Path:
    while folder.name in _OPERATOR_PARTS:
        folder = folder.parent
    return folder
