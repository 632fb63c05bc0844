"""Running compilers and their kin."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from shmemtest.errors import SetupError, UsageError

# Each word is a string or a path.
Command = Sequence[object]

_SHOWN_LINES = 60


class ToolFailed(Exception):
    """A tool exited with an error. Whether that is the user's fault is for the caller to say."""

    def __init__(self, output: str) -> None:
        self.output = output
        lines = output.strip().splitlines()
        more = [f"... and {len(lines) - _SHOWN_LINES} more lines"] * (len(lines) > _SHOWN_LINES)
        super().__init__("\n".join(lines[:_SHOWN_LINES] + more))


class CompileError(UsageError):
    pass


def require(name: str, fix: str) -> str:
    found = shutil.which(name)
    if not found:
        raise SetupError(f"{name} was not found; {fix}")
    return found


@contextmanager
def started(command: Command) -> Iterator[subprocess.Popen[str]]:
    """Run a tool in its own process group, which ends if we are interrupted."""
    try:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            env=os.environ | {"LC_ALL": "C"},
            start_new_session=True,
        )
    except OSError as error:
        raise SetupError(f"cannot run {command[0]}: {error.strerror}") from error
    with process:
        try:
            yield process
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            raise


def run_tool(command: Command) -> str:
    with started(command) as process:
        output, _ = process.communicate()
    if process.returncode:
        raise ToolFailed(output or f"{command[0]} ended with status {process.returncode}")
    return output
