"""Finding and reading the files under the given paths."""

import difflib
import errno
import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from shmemtest.core.errors import UsageError
from shmemtest.core.languages import language_of
from shmemtest.lint.config_search import Configs
from shmemtest.lint.repository import VERSION_CONTROL, Repositories
from shmemtest.lint.source import BinaryFileError, Hit, ReadError, Source, read_text


def unreadable(path: str, reason: object) -> Hit:
    return Hit(Source(path, Path(path), "", "text"), 0, "unreadable-file", f"not checked: {reason}")


def _require(path: Path) -> None:
    try:
        mode = path.stat().st_mode
    except OSError as error:
        hint = ""
        if error.errno == errno.ENOENT and os.access(path.parent, os.R_OK | os.X_OK):
            nearest = difflib.get_close_matches(path.name, [p.name for p in path.parent.iterdir()])
            if nearest and nearest[0] != path.name:
                hint = f"; did you mean {path.parent / nearest[0]}?"
        raise UsageError(f"cannot lint {path}: {str(error.strerror).lower()}{hint}") from error
    if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
        raise UsageError(f"cannot lint {path}: it is neither a file nor a folder")


class Walk:
    """Visits each file once, however many paths or links lead to it."""

    def __init__(self, configs: Configs, ignoring: Repositories | None = None) -> None:
        self._configs, self._ignoring = configs, ignoring
        self._seen: set[Path] = set()
        self._named: set[Path] = set()
        self.problems: list[Hit] = []
        # How many paths were left out, by reason.
        self.skipped: Counter[str] = Counter()

    def sources(self, paths: Sequence[Path]) -> Iterator[Source]:
        for shown, real in self.files(paths):
            try:
                text = read_text(real)
            except ReadError as error:
                if isinstance(error, BinaryFileError) and language_of(shown) == "text":
                    self.skipped["binary"] += 1
                else:
                    self.problems.append(unreadable(shown, error))
            else:
                yield Source(shown, real, text, language_of(shown, text))

    def files(self, paths: Sequence[Path]) -> Iterator[tuple[str, Path]]:
        """Yield each file's path as the user would write it, and its real path."""
        for path in paths:
            _require(path)
        pending = [(path, path.resolve()) for path in reversed(paths)]
        self._named = {real for _, real in pending}
        # Links go last, so that a file is reported under its own name where it has one.
        links: list[tuple[Path, Path]] = []
        while pending or links:
            shown, real = (pending or links).pop()
            if real in self._seen:
                continue
            self._seen.add(real)
            if self._configs.excludes(real):
                self.skipped["excluded"] += 1
                continue
            try:
                mode = real.lstat().st_mode
                if stat.S_ISREG(mode):
                    yield str(shown), real
                elif stat.S_ISLNK(mode):
                    links += self._follow(shown, real)
                elif stat.S_ISDIR(mode):
                    pending += self._children(shown, real)
                else:
                    self.skipped["not a regular file"] += 1
            except OSError as error:
                self.problems.append(unreadable(str(shown), str(error.strerror).lower()))

    def _children(self, shown: Path, real: Path) -> list[tuple[Path, Path]]:
        names = sorted((child.name for child in real.iterdir()), reverse=True)
        if "pyvenv.cfg" in names:
            self.skipped["virtual environment"] += 1
            return []
        names = [name for name in names if name not in VERSION_CONTROL]
        ignored = self._ignoring.ignored_in(real) if self._ignoring else ()
        kept = [name for name in names if real / name not in ignored or real / name in self._named]
        if len(kept) < len(names):
            self.skipped["ignored by git"] += len(names) - len(kept)
        return [(shown / name, real / name) for name in kept]

    def _follow(self, shown: Path, link: Path) -> list[tuple[Path, Path]]:
        try:
            target = Path(os.path.realpath(link, strict=True))
        except OSError as error:
            if error.errno == errno.ELOOP:
                self.skipped["link loop"] += 1
            elif error.errno == errno.ENOENT and language_of(link.name) == "text":
                self.skipped["broken link"] += 1
            else:
                raise
            return []
        if link.is_relative_to(target):
            self.skipped["link loop"] += 1
            return []
        return [(shown, target)]
