"""Finds what a run has left behind. Its processes are known by a mark in their environment."""

import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from command import SHMEMTEST


class MarkedRun:
    def __init__(self, *words, env=None, under=()):
        self._mark = uuid.uuid4().hex
        environment = psutil.Process().environ() | (env or {}) | {"TEST_MARK": self._mark}
        # A shell starts background jobs, such as a CI step, with SIGINT ignored.
        command = ["env", "--default-signal=INT", *under, *SHMEMTEST, *map(str, words)]
        self.cli = subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self._files = set()

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get("TEST_MARK") == self._mark:
                    found.append(process)
                    maps = Path(f"/proc/{process.pid}/maps").read_text().split()
                    self._files |= {Path(word) for word in maps if word.startswith("/dev/shm/")}
        return found

    def await_line(self, text):
        seen = ""
        for line in self.cli.stdout:
            seen += line
            if text in line:
                return
        raise AssertionError(f"{text!r} never came:\n{seen}")

    def leftovers(self, patience=15, apart_from=None):
        """`apart_from` names an MPI's own daemon, which a cut network leaves waiting."""

        def ours():
            names = []
            for process in self.processes():
                with suppress(psutil.Error):
                    names.append(" ".join(process.cmdline()))
            return [name for name in names if not apart_from or apart_from not in name]

        deadline = time.monotonic() + patience
        while ours() and time.monotonic() < deadline:
            time.sleep(0.05)
        left = ours()
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        return left + [file for file in self._files if file.exists()]
