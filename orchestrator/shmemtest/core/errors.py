"""Exit codes, and the errors that end a command with a message instead of a traceback."""

import difflib
from collections.abc import Iterable
from enum import IntEnum

from shmemtest.core.legible import look_alike_in


class ExitCode(IntEnum):
    """When several apply, the highest wins."""

    PASSED = 0
    FAILED = 1
    USAGE = 2
    HANG = 3
    ENVIRONMENT = 4
    SIGINT = 130
    SIGTERM = 143


class CommandError(Exception):
    """Ends a command. The message is all that the user sees."""

    exit_code: ExitCode


class UsageError(CommandError):
    """Bad arguments, a bad suite or source file, or nothing to check."""

    exit_code = ExitCode.USAGE


class SetupError(CommandError):
    """The machine lacks something: compiler, MPI, CANN, devices or memory."""

    exit_code = ExitCode.ENVIRONMENT


class Interrupted(BaseException):
    """SIGINT or SIGTERM arrived. Not an `Exception`, so that nothing swallows it."""

    def __init__(self, signal_number: int) -> None:
        super().__init__("interrupted")
        self.exit_code = ExitCode(128 + signal_number)


def nearest(given: str, valid: Iterable[str]) -> str | None:
    """Return the name that `given` is a slip for. A guess that is not close would mislead."""
    names = {name.lower(): name for name in valid}
    # One wrong letter in three leaves a likeness of two thirds.
    cutoff = 0.66 if len(given) <= 3 else 0.7
    close = difflib.get_close_matches(given.lower(), names, n=1, cutoff=cutoff)
    return names[close[0]] if close else None


def unknown_name(what: str, given: str, valid: Iterable[str]) -> str:
    """Word the complaint about a misspelt name."""
    if cause := look_alike_in(given):
        return f"unknown {what} {given!r}{cause}"
    names = list(valid)
    hint = f"did you mean {meant!r}? " if (meant := nearest(given, names)) else ""
    return f"unknown {what} {given!r}; {hint}(valid: {', '.join(names)})"
