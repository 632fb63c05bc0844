"""Standard output and error that may be full or closed, without a traceback or a lost report."""

import errno
import io
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from shmemtest.core.errors import CommandError, SetupError, UsageError


class Guard(io.FileIO):
    """Keeps the first error, and drops what is written after it."""

    _failure: OSError | None = None
    _told = False
    # While set, a reader that has left ends the command, as it would end `cat`.
    stops = False

    def write(self, data: Any) -> int:
        try:
            while not self._failure:
                if (written := super().write(data)) is not None:
                    return written
                select.select([], [self], [])
        except OSError as error:
            self._failure = error
            if self.stops and isinstance(error, BrokenPipeError):
                self.raise_failure()
        return len(data)

    def raise_failure(self) -> None:
        """Raise the error, if there is one that has not been raised yet."""
        if self._failure and not self._told:
            self._told = True
            if isinstance(self._failure, BrokenPipeError):
                raise UsageError("the output was closed")
            raise SetupError(f"cannot write to standard output: {self._failure.strerror}")


def _guarded(stream: TextIO | None, descriptor: int) -> tuple[TextIO, Guard]:
    if stream is None:
        # Else the next file that is opened would get this number, and the text with it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        os.set_inheritable(descriptor, True)
    guard = Guard(descriptor, "w", closefd=False)
    if stream is None:
        guard._failure = OSError(errno.EBADF, "it is closed")
    text = io.TextIOWrapper(
        io.BufferedWriter(guard),
        stream.encoding if stream else "utf-8",
        "backslashreplace",
        line_buffering=descriptor == 2 or guard.isatty(),
    )
    return text, guard


def guard_streams() -> Guard:
    """Replace both streams, once. Return the guard of standard output."""
    guard = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if not isinstance(guard, Guard):
        sys.stdout, guard = _guarded(sys.stdout, 1)
        sys.stderr, _ = _guarded(sys.stderr, 2)
    return guard


@contextmanager
def guarded_streams() -> Iterator[None]:
    """For what is printed outside any command, such as the help."""
    guard = guard_streams()
    try:
        yield
    finally:
        sys.stdout.flush()
        try:
            guard.raise_failure()
        except CommandError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(error.exit_code)
