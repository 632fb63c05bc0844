"""The puts that a layout plans, and how much of each has been seen."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from shmemtest.operators.contract import Put
from shmemtest.protocol.journal import Place

_BUFFERS: tuple[Literal["input", "output", "window"], ...] = ("input", "output", "window")
# A buffer and an offset in it make one number, as do two ranks.
_BUFFER_SPAN = 1 << 56
_RANK_SPAN = 1 << 20


@dataclass(slots=True)
class SeenPut:
    rank: int
    peer: int
    offset: int
    bytes: int
    source_buffer: str
    source_offset: int
    place: Place
    # What `offset` is counted from: a buffer of the rank that puts.
    target: str = "window"


@dataclass(slots=True)
class Planned:
    put: Put
    peer: int
    round_index: int
    target: str
    bytes_seen: int = 0
    last_place: Place | None = None

    def target_of(self, seen: SeenPut) -> int:
        return self.put.offset + seen.source_offset - self.put.source_offset

    def expects_start_of(self, seen: SeenPut) -> bool:
        return (self.target, self.target_of(seen)) == (seen.target, seen.offset)


def _position(buffer: str, offset: int) -> int:
    return _BUFFERS.index(buffer) * _BUFFER_SPAN + offset


def _buffer_and_offset(position: int) -> tuple[Literal["input", "output", "window"], int]:
    index = round(position / _BUFFER_SPAN)
    return _BUFFERS[index], position - index * _BUFFER_SPAN


class PlannedPuts:
    """A case may plan millions, so they are rows of numbers, sorted by the first four columns."""

    def __init__(self, plan: Iterable[Planned]) -> None:
        labels: dict[str, int] = {}
        numbers = array("q")
        for planned in plan:
            put = planned.put
            numbers.extend(
                (
                    put.source_rank * _RANK_SPAN + planned.peer,
                    _position(put.source_buffer, put.source_offset),
                    _position(planned.target, put.offset),
                    put.bytes,
                    planned.round_index,
                    labels.setdefault(put.label, len(labels)),
                )
            )
        columns = np.asarray(numbers).reshape(-1, 6).T
        order = np.lexsort(columns[3::-1])
        for column in columns:
            column[:] = column[order]
        self._link, self._source, self._target, self._bytes, self._round, self._label = (
            column.data for column in columns
        )
        self._place_in_plan = order.data
        self._labels = list(labels)
        self._seen = array("q", [0]) * len(order)
        self._last_place: list[Place | None] = [None] * len(order)

    def tick_off(self, seen: SeenPut) -> bool:
        """Count the put towards the least complete of those that cover it, if there is one."""
        source = _position(seen.source_buffer, seen.source_offset)
        target = _position(seen.target, seen.offset)
        rows = self._nearest(seen, source)
        for row in rows if len(rows) == 1 else self._most_due_first(rows):
            skipped = source - self._source[row]
            if self._target[row] + skipped == target and skipped + seen.bytes <= self._bytes[row]:
                self._seen[row] += seen.bytes
                self._last_place[row] = seen.place
                return True
        return False

    def _most_due_first(self, rows: range) -> list[int]:
        """One row for each target and length."""
        due, row = [], rows.start
        while row < rows.stop:
            end = bisect_right(self._target, self._target[row], row, rows.stop)
            end = bisect_right(self._bytes, self._bytes[row], row, end)
            due.append(self._first_due(row, end))
            row = end
        return sorted(due, key=lambda row: (self._times_sent(row), self._place_in_plan[row]))

    def between(self, rank: int, peer: int) -> list[Planned]:
        """In the order of the plan."""
        return self._in_order(self._rows(rank, peer))

    def reading(self, seen: SeenPut) -> list[Planned]:
        """Those to the same peer that read the first byte that this one read."""
        source = _position(seen.source_buffer, seen.source_offset)
        rows = self._nearest(seen, source)
        return self._in_order(row for row in rows if source < self._source[row] + self._bytes[row])

    def first_short(self, calls: int) -> tuple[Planned, int] | None:
        """The first that was not sent whole in every call, and how many such there are."""
        short = np.flatnonzero(np.asarray(self._seen) < calls * np.asarray(self._bytes))
        if not len(short):
            return None
        rows = self._rows(*divmod(self._link[short[0]], _RANK_SPAN))
        return self._in_order(short[short < rows.stop].tolist())[0], len(short)

    def _rows(self, rank: int, peer: int) -> range:
        link = rank * _RANK_SPAN + peer
        return range(bisect_left(self._link, link), bisect_right(self._link, link))

    def _nearest(self, seen: SeenPut, source: int) -> range:
        """The rows whose source starts nearest before the put's."""
        rows = self._rows(seen.rank, seen.peer)
        end = bisect_right(self._source, source, rows.start, rows.stop)
        if end == rows.start:
            return range(0)
        return range(bisect_left(self._source, self._source[end - 1], rows.start, end), end)

    def _times_sent(self, row: int) -> int:
        return int(self._seen[row] // self._bytes[row])

    def _first_due(self, begin: int, end: int) -> int:
        """Puts that differ only in their round are ticked off in turn, so the last is behind."""
        least = self._times_sent(end - 1)
        return bisect_left(range(end), -least, begin, key=lambda row: -self._times_sent(row))

    def _in_order(self, rows: Iterable[int]) -> list[Planned]:
        found = []
        for row in sorted(rows, key=self._place_in_plan.__getitem__):
            rank, peer = divmod(self._link[row], _RANK_SPAN)
            buffer, start = _buffer_and_offset(self._source[row])
            target, offset = _buffer_and_offset(self._target[row])
            label = self._labels[self._label[row]]
            put = Put(offset, self._bytes[row], rank, start, buffer, label)
            place = self._last_place[row]
            found.append(Planned(put, peer, self._round[row], target, self._seen[row], place))
        return found
