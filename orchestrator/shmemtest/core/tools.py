"""Running compilers and their kin."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from shmemtest.core.errors import SetupError, UsageError

# Each word is a string or a path.
Command = Sequence[object]

_SHOWN_LINES = 60


class ToolFailed(Exception):
    """A tool exited with an error. Whether that is the user's fault is for the caller to say."""

    def __init__(self, output: str, is_shown_whole: bool = False) -> None:
        self.output = output
        lines = output.strip().splitlines()
        shown = len(lines) if is_shown_whole else _SHOWN_LINES
        more = [f"... and {len(lines) - shown} more lines"] * (len(lines) > shown)
        super().__init__("\n".join(lines[:shown] + more))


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
            errors="surrogateescape",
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


def prerequisites(depfile: Path) -> list[Path]:
    """The files in a Make rule that a compiler wrote."""
    rule = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\.|\S)+", rule)
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]


def list_prerequisites(compiler: Command, source: Path) -> list[Path]:
    """What a build would read now. If that cannot be said, a build will say why."""
    with tempfile.TemporaryDirectory(prefix="shmemtest-") as scratch:
        depfile = Path(scratch) / "read.d"
        with suppress(ToolFailed):
            run_tool([*compiler, "-w", "-M", "-MF", depfile, source])
        return prerequisites(depfile) if depfile.exists() else []
