"""Exit codes, and the errors that end a command with a message instead of a traceback."""

import difflib
from collections.abc import Iterable
from enum import IntEnum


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


def unknown_name(what: str, given: str, valid: Iterable[str]) -> str:
    """Word the complaint about a misspelt name, with the nearest valid one."""
    names = list(valid)
    nearest = difflib.get_close_matches(given.lower(), names, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    return f"unknown {what} {given!r}; {hint}(valid: {', '.join(names)})"
