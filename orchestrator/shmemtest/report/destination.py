"""Where an output option points, and whether writing there would destroy something."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TextIO

from shmemtest.core.errors import SetupError, UsageError
from shmemtest.core.files import replace_file
from shmemtest.core.languages import language_of
from shmemtest.report.kinds import Kind

PathName = str | os.PathLike[str]

_LARGEST_OUTPUT = 1 << 30
# A rank that has nothing to send has an empty one.
_DATA_SUFFIXES = (".bin", ".npy")


def same_file(first: PathName, second: PathName) -> bool:
    """By any link, and whether or not it exists yet."""
    with suppress(OSError, ValueError):
        return os.path.realpath(first) == os.path.realpath(second) or Path(first).samefile(second)
    return False


@dataclass(frozen=True)
class Destination:
    path: Path
    kind: Kind

    def refuse(self, why: str) -> NoReturn:
        raise UsageError(f"{self.kind.option}: cannot write {self.path}: {why}")

    def _standard_stream(self) -> TextIO | None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                if os.path.samestat(self.path.stat(), os.fstat(stream.fileno())):
                    return stream
        return None

    @property
    def is_stream(self) -> bool:
        """A pipe, a terminal or the like, which is added to and so loses nothing."""
        try:
            status = self.path.stat()
        except OSError:
            return False
        nameless = stat.S_ISREG(status.st_mode) and status.st_nlink == 0
        flows = stat.S_ISFIFO(status.st_mode) or stat.S_ISCHR(status.st_mode)
        return flows or nameless or self._standard_stream() is not None

    def check(self, inputs: Iterable[PathName] = ()) -> None:
        """Raise `UsageError` unless it can be written, and nothing else be lost."""
        try:
            if self.path.is_file() and any(same_file(self.path, other) for other in inputs):
                self.refuse("it is an input of this command; name another file")
            if not self.is_stream:
                self._check_file()
            elif not self._standard_stream() and not os.access(self.path, os.W_OK):
                self.refuse("permission denied")
        except OSError as error:
            self.refuse(str(error.strerror).lower())

    def _check_file(self) -> None:
        target = Path(os.path.realpath(self.path))
        with suppress(FileNotFoundError):
            self._check_existing(target, target.stat())
        folder = next(parent for parent in target.parents if parent.exists())
        if not os.access(folder, os.W_OK | os.X_OK):
            self.refuse(f"permission denied in {folder}")

    def _check_existing(self, target: Path, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            self.refuse("it is a folder" if target.is_dir() else "it is not a regular file")
        if not os.access(target, os.W_OK):
            self.refuse("permission denied")
        if status.st_size == 0:
            # mktemp leaves an empty file to be filled; an empty header is still an input.
            if language_of(target.name) != "text":
                self.refuse("it is a source file; name another file")
            if target.suffix.lower() in _DATA_SUFFIXES:
                self.refuse("it is a data file; name another file")
        elif status.st_size > _LARGEST_OUTPUT or not self.kind.recognises(target.read_bytes()):
            raise UsageError(
                f"{self.kind.option}: {self.path} exists and is not an earlier {self.kind.name} "
                "of shmemtest; name another file, or remove it"
            )

    def write(self, content: bytes) -> None:
        # Checked again, because the program under test may have written a file of that name.
        self.check()
        try:
            if stream := self._standard_stream():
                stream.flush()
                stream.buffer.write(content)
                stream.flush()
            elif self.is_stream:
                with self.path.open("ab") as file:
                    file.write(content)
            else:
                replace_file(self.path, content)
        except OSError as error:
            raise SetupError(f"cannot write {self.path}: {error.strerror}") from error
