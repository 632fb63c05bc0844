"""A wrapped command as the launcher sees it: its output, its end, and its processes."""

import codecs
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from shmemtest.core.errors import UsageError
from shmemtest.launch.outputs import Outputs, readable
from shmemtest.protocol.supervision import Exit, Reply, Start, Unstartable
from shmemtest.protocol.wire import Lines, encode

# Work outside the model is progress while it keeps this share of a core busy.
_BUSY_SHARE = 0.05


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _awaits_a_child(process: psutil.Process) -> bool:
    try:
        blocked_in = Path(f"/proc/{process.pid}/wchan").read_text()
        return blocked_in == "do_wait" and process.num_threads() == 1
    except (OSError, psutil.Error):
        return False


def _hint(name: str) -> str:
    """What is wrong with a script that is there, but that the system would not start."""
    try:
        with Path(name).open("rb") as script:
            first_line = script.readline(256)
    except OSError:
        return ""
    if first_line.startswith(codecs.BOM_UTF8):
        return "; it starts with a byte order mark, so save it without one"
    if first_line.endswith(b"\r\n"):
        return "; its lines end in CRLF, so save it with LF"
    return f"; name its interpreter, as in `-- bash {name}`"


class Command:
    def __init__(
        self,
        words: Sequence[str],
        environment: dict[str, str],
        settings: dict[str, str],
        on_output: Callable[[int | None, str], None],
    ) -> None:
        """The keeper has the model's `settings` too, for a process that loses its environment."""
        self._name, self._outputs = words[0], Outputs(on_output)
        settings = settings | self._outputs.settings
        # The command's exit status, once it has one. What it started may outlive it.
        self.code: int | None = None
        self.all_ended = False
        self._lines = Lines(Reply)
        self._work: tuple[float, object] = (0, None)
        self._socket, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, so that Ctrl-C reaches only us.
            self._keeper = subprocess.Popen(
                [sys.executable, "-m", "shmemtest.launch.keeper", str(theirs.fileno())],
                env=os.environ | settings | {"PYTHONSAFEPATH": "1"},
                stdout=self._outputs.writer,
                stderr=self._outputs.writer,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        order = Start(command=list(words), environment=environment | settings, folder=".", files={})
        self._socket.sendall(encode(order))

    def poll(self, seconds: float, others: Sequence[int] = ()) -> None:
        """Take what has arrived. Returns early if one of the other descriptors can be read."""
        ready = readable([self._socket.fileno(), *self._outputs.descriptors, *others], seconds)
        if self._socket.fileno() in ready:
            self._hear_keeper()
        self.read_output()

    def read_output(self) -> None:
        self._outputs.read()

    def _hear_keeper(self) -> None:
        data = b""
        with suppress(ConnectionError):
            data = self._socket.recv(1 << 16)
        self.all_ended = not data
        for message in self._lines.feed(data):
            if isinstance(message, Unstartable):
                raise UsageError(f"cannot run {self._name}: {message.reason}{_hint(self._name)}")
            if isinstance(message, Exit):
                self.code = message.code

    def processes(self, apart_from: Collection[int] = ()) -> list[psutil.Process]:
        with suppress(psutil.Error):
            everyone = psutil.Process(self._keeper.pid).children(recursive=True)
            return [p for p in everyone if p.pid not in apart_from and is_alive(p)]
        return []

    def names(self) -> str:
        names = set()
        for process in self.processes():
            with suppress(psutil.Error):
                names.add(process.name())
        return ", ".join(sorted(names))

    def only_waits_for(self, pids: Collection[int]) -> bool:
        """Whether all the other processes are blocked until a child ends, so can start nothing."""
        return all(map(_awaits_a_child, self.processes(pids)))

    def has_worked(self, seconds: float, apart_from: Collection[int]) -> bool:
        """Whether a build or a script has got on, since this last returned True.

        One that polls either sleeps, and so is not busy, or spins, and its memory stands still.
        """
        used, memory = 0.0, set()
        with suppress(psutil.Error):
            for process in [psutil.Process(self._keeper.pid), *self.processes(apart_from)]:
                with suppress(psutil.Error):
                    used += sum(process.cpu_times()[:4])
                    memory.add((process.pid, process.memory_info().rss))
        before, memory_before = self._work
        worked = abs(used - before) >= seconds * _BUSY_SHARE and memory != memory_before
        if worked:
            self._work = used, memory
        return worked

    def stop(self) -> None:
        """Hanging up tells the keeper to kill whatever is left."""
        self._socket.close()
        self._keeper.wait()
        self.all_ended = True

    def close(self) -> None:
        self.stop()
        self._outputs.close()
