"""Finds the header that an #include names, without a compiler."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shmemtest.core.errors import UsageError
from shmemtest.core.languages import SOURCE_ENDINGS
from shmemtest.core.resources import COLLECTIVES, NATIVE
from shmemtest.lint.config_search import Configs
from shmemtest.lint.repository import Repositories, Repository

if TYPE_CHECKING:
    from shmemtest.lint.compile_commands import Command

# A copy of the SDK is not part of any operator: its own quiets and waits are nobody's partner.
_SDK_HEADERS = ("kernel_operator.h", "shmem.h", "acl.h")
# How many folders above a file stand in for the compiler's -I paths.
_SEARCH_DEPTH = 3
_SHIPPED = (NATIVE / "include", NATIVE / "model" / "include", COLLECTIVES, COLLECTIVES / "common")
_SYSTEM_HEADER = re.compile(
    r"(?:(?:sys|bits|linux|arpa|net|netinet|asm)/.*|std[a-z]+|assert|ctype|cxxabi|dirent|dlfcn|elf"
    r"|endian|errno|execinfo|fcntl|fenv|float|getopt|glob|ifaddrs|inttypes|libgen|limits|link"
    r"|locale|malloc|math|memory|mpi|netdb|omp|poll|pthread|pwd|regex|sched|semaphore|setjmp|signal"
    r"|strings?|syslog|termios|time|unistd"
    r"|threads|ucontext|unwind|fnmatch|wchar|arm_neon|\w*intrin)\.h"
)
_DATABASES = ("compile_commands.json", "build/compile_commands.json")


class Found(NamedTuple):
    path: Path
    # Another project's header: it tells what names mean, but is not the user's to change.
    is_foreign: bool = False


def is_file(path: str | Path) -> bool:
    # Path.is_file raises for a forbidden folder or an overlong name.
    return os.path.isfile(path)  # noqa: PTH113


def is_followed(name: str) -> bool:
    file_name = name.rpartition("/")[2]
    return file_name not in _SDK_HEADERS and "hccl" not in name.split("/") and "." in file_name


def is_known_elsewhere(name: str) -> bool:
    """Whether the system or shmemtest provides it, so that nobody need look for it."""
    folders = (*_SHIPPED, Path("/usr/include"))
    return bool(_SYSTEM_HEADER.fullmatch(name)) or any(is_file(f / name) for f in folders)


class _Candidates:
    """Files of one name. Many operators may each have one, so they are indexed by folder."""

    def __init__(self, files: Iterable[Path]) -> None:
        # The file below each folder, or None if there are several.
        self._below: dict[Path, Path | None] = {}
        for file in files:
            for folder in file.parents:
                self._below[folder] = None if folder in self._below else file

    def nearest(self, folder: Path) -> Path | None:
        """The one that shares the most folders with `folder`. None if several do."""
        upwards = (folder, *folder.parents) if self._below else ()
        return next((self._below[above] for above in upwards if above in self._below), None)


class HeaderSearch:
    """`repositories` is None where only what the user has named is to be searched."""

    def __init__(
        self,
        known: Iterable[Path],
        configs: Configs,
        repositories: Repositories | None,
        notes: list[str],
    ) -> None:
        self._configs, self._repositories, self._notes = configs, repositories, notes
        self._known: dict[str, list[Path]] = defaultdict(list)
        for path in known:
            self._known[path.name].append(path)
        self._database = cache(self._load_database)
        self._database_of = cache(self._find_database)
        self._search = cache(self._look_for)
        self._holders = cache(self._folders_holding)
        self._all_folders = cache(self._folders_of_all)
        self._ending_in = cache(self._files_ending_in)
        self._listing = cache(_listing)

    def forced_into(self, source: Path) -> tuple[str, ...]:
        command = self._commands(source.parent).get(source)
        return command.forced if command else ()

    def find(self, source: Path, name: str) -> Found | None:
        command = self._commands(source.parent).get(source)
        return self._search(source.parent, name, command.folders if command else ())

    def implementations(self, header: Path) -> list[Path]:
        """The sources that are named like a header, and so may define what it declares."""
        names = [header.stem + ending for ending in SOURCE_ENDINGS]
        beside = [header.with_name(name) for name in names if name in self._listing(header.parent)]
        repository = self._repository(header.parent)
        nearest = (self._ending_in(repository, name).nearest(header.parent) for name in names)
        return beside or [file for file in nearest if file]

    def _look_for(self, folder: Path, name: str, own_folders: tuple[Path, ...]) -> Found | None:
        if is_file(beside := folder / name):
            return Found(beside.resolve())
        for given in (*self._configs.of_folder(folder).include, *own_folders):
            if is_file(given / name):
                return self._in_folder(folder, given / name)
        if _SYSTEM_HEADER.fullmatch(name) and not self._known.get(name):
            return None
        if not name.startswith("."):
            for above in folder.parents[:_SEARCH_DEPTH]:
                if is_file(above / name):
                    return Found((above / name).resolve())
        # A header has no compile command of its own, so any source's folders may apply.
        if nearest := self._holders(self._database_of(folder), name).nearest(folder):
            return self._in_folder(folder, nearest)
        # If the repository has several, one may be among the files that the user has named.
        for repository in (self._repository(folder), None):
            if nearest := self._ending_in(repository, name).nearest(folder):
                return Found(nearest.resolve())
        return None

    def _in_folder(self, includer: Path, header: Path) -> Found:
        if not self._repositories:
            # An #if may keep the compiler from it, so only the build can say that it counts.
            return Found(header.resolve(), is_foreign=True)
        repository = self._repositories.of_folder(includer)
        home = repository.root if repository else Path.cwd()
        return Found(header.resolve(), not header.resolve().is_relative_to(home))

    def _repository(self, folder: Path) -> Repository | None:
        return self._repositories.of_folder(folder) if self._repositories else None

    def _files_ending_in(self, repository: Repository | None, name: str) -> _Candidates:
        file_name = name.rpartition("/")[2]
        files = repository.files_by_name.get(file_name, []) if repository else []
        named = dict.fromkeys([*self._known.get(file_name, []), *files])
        return _Candidates(file for file in named if str(file).endswith(f"/{name}"))

    def _commands(self, folder: Path) -> "dict[Path, Command]":
        return self._database(self._database_of(folder))

    def _find_database(self, folder: Path) -> tuple[Path, bool] | None:
        """The file, and whether the user has named it."""
        if not self._repositories:
            return None
        if named := self._configs.of_folder(folder).compile_commands:
            return named, True
        repository = self._repositories.of_folder(folder)
        usual = [repository.root / name for name in _DATABASES] if repository else []
        return next(((path, False) for path in usual if is_file(path)), None)

    def _load_database(self, database: tuple[Path, bool] | None) -> "dict[Path, Command]":
        if not database:
            return {}
        from shmemtest.lint.compile_commands import load_compile_commands

        path, is_named = database
        try:
            return load_compile_commands(path)
        except UsageError as error:
            if is_named:
                raise
            self._notes.append(f"{error}; it was not used")
            return {}

    def _folders_holding(self, database: tuple[Path, bool] | None, name: str) -> _Candidates:
        first = name.partition("/")[0]
        folders = self._all_folders(database)
        found = (f / name for f in folders if first == ".." or first in self._listing(f))
        return _Candidates(dict.fromkeys(file.resolve() for file in found if is_file(file)))

    def _folders_of_all(self, database: tuple[Path, bool] | None) -> list[Path]:
        commands = self._database(database).values()
        return list(dict.fromkeys(folder for command in commands for folder in command.folders))


def _listing(folder: Path) -> frozenset[str]:
    try:
        return frozenset(child.name for child in folder.iterdir())
    except OSError:
        return frozenset()
