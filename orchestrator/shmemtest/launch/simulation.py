"""The launcher's side of the CPU model: the memory that its ranks share, and its journal.

Both are anonymous files that only this user can open and that vanish with their last process.
"""

import fcntl
import os
import struct
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict

from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options
from shmemtest.core.units import parse_amount
from shmemtest.protocol import layout
from shmemtest.protocol.journal import Record
from shmemtest.protocol.layout import Control
from shmemtest.protocol.waits import Status
from shmemtest.protocol.wire import Lines, decode

# A program's host may wait outside the model for a peer's kernel, as ours never does.
PROGRAM_PATIENCE_SECONDS = 0.5

_WORD_BYTES = 8
_DEFAULT_CHECKER_BYTES = 4 << 30
_MAX_CHECKER_BYTES = 512 << 30


def _checker_bytes() -> int:
    try:
        size = parse_amount(
            os.environ.get("SHMEMTEST_CHECKER_MEMORY") or str(_DEFAULT_CHECKER_BYTES)
        )
    except ValueError as error:
        raise UsageError(f"SHMEMTEST_CHECKER_MEMORY: {error}") from error
    return min(size, _MAX_CHECKER_BYTES)


class Simulation:
    def __init__(
        self,
        options: Options,
        ranks: int,
        patience: float,
        log_puts: bool,
        whole_program: bool = False,
        wrapped: bool = False,
    ) -> None:
        """`ranks` is 0 for a program that forks its own, and for a wrapped command."""
        self.whole_program = whole_program
        checker_kib = _checker_bytes() >> 10
        self._memory = os.memfd_create("shmemtest-simulation")
        os.fchmod(self._memory, 0o600)
        self.journal, self._journal_writer = os.pipe2(os.O_CLOEXEC)
        os.set_blocking(self.journal, False)
        with suppress(OSError):
            fcntl.fcntl(self.journal, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._lines = Lines(Record)
        self._cases = 0
        facts = {k: v for k, v in asdict(options.chip).items() if not isinstance(v, tuple)}
        self._settings: dict[str, str | int] = facts | {
            "simulation": f"/proc/{os.getpid()}/fd/{self._memory}",
            "journal": f"/proc/{os.getpid()}/fd/{self._journal_writer}",
            "faults": " ".join(options.faults),
            "checks": options.checks,
            "auto_sync": options.auto_sync,
            "zero_heap": options.zero_heap,
            "log_puts": log_puts and options.checks,
            "coverage": str(options.counters or ""),
            "trace": options.trace and options.checks,
            "whole_program": whole_program,
            "wrapped": wrapped,
            "launched_ranks": ranks,
            "patience_ms": round(patience * 1000),
            "checker_kib": checker_kib,
        }

    def environment(self, rank: int) -> dict[str, str]:
        return {
            f"SHMEMTEST_MODEL_{name.upper()}": value if isinstance(value, str) else str(int(value))
            for name, value in (self._settings | {"launched_as": rank}).items()
        }

    def begin_case(self, seed: int, removed_sites: Sequence[int] = ()) -> None:
        """Restart the schedule from the seed. Call only while no kernel runs."""
        self._cases += 1
        unused = [0] * (layout.MAX_REMOVED_SITES - len(removed_sites))
        self._write(Control.removed_sites.offset, *removed_sites, *unused)
        self._write(Control.seed.offset, seed)
        self._write(Control.case_number.offset, self._cases)

    def note_departure(self, rank: int) -> None:
        self._write(Control.has_departed.offset + rank * _WORD_BYTES, 1)

    def _write(self, offset: int, *words: int) -> None:
        os.pwrite(self._memory, struct.pack(f"={len(words)}Q", *words), offset)

    def progress(self) -> bytes:
        """Changes whenever a host or a core gets further. Polling leaves it alone."""
        return os.pread(self._memory, Control.progress.size, Control.progress.offset)

    def read_journal(self) -> list[Record]:
        """Return all that has been written so far, which the pipe's size bounds."""
        try:
            return self._lines.feed(os.read(self.journal, 1 << 20))
        except BlockingIOError:
            return []

    def statuses(self, slots: Iterable[int] = range(layout.SLOTS)) -> list[Status]:
        """What each host, and each core of a running kernel, is doing."""
        found = []
        for slot in slots:
            for entry in range(layout.STATUSES_PER_SLOT):
                if not self._entry(slot, entry):
                    break
                if status := self._status(slot, entry):
                    found.append(status)
        return found

    def _entry(self, slot: int, entry: int) -> bytes:
        offset = layout.status_offset(slot, entry)
        return os.pread(self._memory, layout.STATUS_BYTES, offset).partition(b"\0")[0]

    def _status(self, slot: int, entry: int) -> Status | None:
        # A core that is still running may be half-way through rewriting its entry.
        for _ in range(100):
            if (text := self._entry(slot, entry)) == layout.UNUSED_STATUS.encode():
                break
            with suppress(ValueError):
                return decode(text, Status)
        return None

    def close(self) -> None:
        for descriptor in (self._memory, self.journal, self._journal_writer):
            os.close(descriptor)
