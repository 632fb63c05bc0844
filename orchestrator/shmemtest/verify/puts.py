"""Holds each put that the model saw against the operator's layout."""

from dataclasses import dataclass, replace
from typing import TypeVar

from shmemtest.core.cases import Case
from shmemtest.core.results import WindowPicture
from shmemtest.operators.contract import Operator, Put
from shmemtest.protocol.journal import Place
from shmemtest.verify.layout import declared_layouts
from shmemtest.verify.planned_puts import Planned, PlannedPuts, SeenPut

_AnyPut = TypeVar("_AnyPut", Put, SeenPut)


@dataclass
class PutFault:
    rule: str
    message: str
    fix: str
    place: Place | None
    count: int = 1
    window: WindowPicture | None = None


def _block(put: Put, peer: int) -> str:
    return f"rank {put.source_rank}'s {put.label} for rank {peer}"


class PutAudit:
    def __init__(self, operator: Operator, case: Case, rounds: int) -> None:
        self._ranks = case.ranks
        self._window_bytes = operator.window_bytes(case)
        # For the first stray put of each call site: its round, and the put.
        self._strays: dict[int, tuple[int, SeenPut]] = {}
        self._faults: dict[int, PutFault] = {}
        # In place, a byte of the output is also one of the input, and is known by that name.
        offsets = [operator.in_place_offsets(case, r) for r in range(case.ranks * case.in_place)]
        self._in_place_offsets = offsets
        self._output_starts = [output - start for start, output in offsets]
        self._plan = PlannedPuts(
            Planned(self._one_name(put, put.source_rank), peer, index, target)
            for index, target, peer, regions in declared_layouts(operator, case, range(rounds))
            for put in regions
            if isinstance(put, Put) and put.bytes
        )

    def _one_name(self, put: _AnyPut, source: int) -> _AnyPut:
        if not self._output_starts or put.source_buffer != "output":
            return put
        offset = put.source_offset + self._output_starts[source]
        return replace(put, source_buffer="input", source_offset=offset)

    def _as_the_peer_sees(self, seen: SeenPut) -> SeenPut:
        """In place, the shared buffer is symmetric, but the output may start anywhere in it."""
        offsets = self._in_place_offsets
        if not offsets or seen.target == "window":
            return seen
        in_buffer = seen.offset + offsets[seen.rank][seen.target == "output"]
        return replace(seen, target="output", offset=in_buffer - offsets[seen.peer][1])

    def see(self, seen: SeenPut) -> None:
        seen = self._as_the_peer_sees(self._one_name(seen, seen.rank))
        if self._plan.tick_off(seen):
            return
        if seen.place.site in self._faults:
            self._faults[seen.place.site].count += 1
        else:
            to_peer = self._plan.between(seen.rank, seen.peer)
            due = min(to_peer, key=lambda p: p.bytes_seen // p.put.bytes, default=None)
            self._strays[seen.place.site] = due.round_index if due else 0, seen
            self._faults[seen.place.site] = PutFault(*self._explain(seen, due), seen.place)

    def faults(self, completed_calls: int) -> list[PutFault]:
        """The puts that broke the layout or, if there are none, the first bytes never sent."""
        if self._faults:
            return [
                replace(fault, window=self._picture(*self._strays[site]))
                for site, fault in self._faults.items()
            ]
        short = self._plan.first_short(completed_calls)
        if not short:
            return []
        planned, count = short
        put, sent = planned.put, planned.bytes_seen // completed_calls
        what = f"{_block(put, planned.peer)} has {put.bytes} bytes"
        if planned.target == "window":
            what += f" in round {planned.round_index}"
        if planned.last_place:
            message = f"{what}, but only {sent} are put; {put.bytes - sent} are dropped"
            fix, place = "send the tail too", planned.last_place
        else:
            message = f"{what}, for {planned.target}+{put.offset:#06x}, but they are never put"
            fix, place = "check that some core owns each peer, and every round is run", None
        return [PutFault("put-missing", message, fix, place, count)]

    def _picture(self, round_index: int, stray: SeenPut) -> WindowPicture | None:
        """The window that the put went to: what it should hold, and what was seen to reach it."""
        if stray.target != "window":
            return None
        planned = [
            planned
            for rank in range(self._ranks)
            for planned in self._plan.between(rank, stray.peer)
            if (planned.target, planned.round_index) == ("window", round_index)
        ]
        expected = [(p.put.source_rank, p.put.offset, p.put.bytes) for p in planned]
        arrived = [block for block, p in zip(expected, planned, strict=True) if p.bytes_seen]
        actual = dict.fromkeys([*arrived, (stray.rank, stray.offset, stray.bytes)])
        return WindowPicture(stray.peer, self._window_bytes, expected, list(actual))

    def _explain(self, seen: SeenPut, due: Planned | None) -> tuple[str, str, str]:
        source = f"{seen.source_buffer}{seen.source_offset:+#07x}"
        reading = self._plan.reading(seen)
        planned = due if due in reading else next(iter(reading), None)
        if planned and planned.expects_start_of(seen):
            room = planned.put.offset + planned.put.bytes - seen.offset
            block = _block(planned.put, seen.peer)
            message = f"{block} is put with {seen.bytes} bytes; the layout has {room}"
            trampled = self._owner(seen, planned.round_index, seen.offset + room)
            if trampled is not None:
                message += f"\nit runs on into rank {trampled.source_rank}'s {trampled.label}"
            return "put-length", message, "correct the length"
        if due and (due.target, due.put.offset) == (seen.target, seen.offset):
            wanted = f"{due.put.source_buffer}+{due.put.source_offset:#06x}"
            message = f"{_block(due.put, seen.peer)} was read from {source}; it lies at {wanted}"
            others = [p for p in range(self._ranks) if self._plan.reading(replace(seen, peer=p))]
            if others and seen.peer not in others:
                meant = self._plan.reading(replace(seen, peer=others[0]))[0].put
                message += f"\nthose bytes are {_block(meant, others[0])}"
            return "put-source", message, "correct the source offset"
        if planned:
            message = (
                f"{_block(planned.put, seen.peer)} landed at {seen.target}{seen.offset:+#07x}; "
                f"it belongs at {planned.target}+{planned.target_of(seen):#06x}"
            )
            owner = self._owner(seen, planned.round_index, seen.offset)
            if owner and owner != planned.put:
                message += f"\nit overwrote rank {owner.source_rank}'s {owner.label}"
            if owner and owner.source_rank != seen.rank:
                message += f" (the offset fits source rank {owner.source_rank}, not {seen.rank})"
            return "put-destination", message, "correct the destination offset"
        message = (
            f"rank {seen.rank} puts {seen.bytes} bytes from {source} to rank {seen.peer}'s "
            f"{seen.target}{seen.offset:+#07x}, which the layout does not have"
        )
        method = "layout" if seen.target == "window" else "output_layout"
        return "put-unplanned", message, f"correct the put, or {method}() in spec.py"

    def _owner(self, seen: SeenPut, round_index: int, offset: int) -> Put | None:
        """The put that belongs at this offset of the buffer that `seen` went to."""
        for rank in range(self._ranks):
            for planned in self._plan.between(rank, seen.peer):
                if (planned.target, planned.round_index) == (
                    seen.target,
                    round_index,
                ) and 0 <= offset - planned.put.offset < planned.put.bytes:
                    return planned.put
        return None
