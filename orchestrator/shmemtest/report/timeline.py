"""The model's events as a timeline for Perfetto. Time is the order of events, not seconds."""

import json
from typing import Any

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.results import Result
from shmemtest.protocol.journal import Event

MAX_EVENTS = 500_000
_STEP = 10


def _moment(event: Event) -> tuple[int, int]:
    """Hosts act between the devices' turns, side by side; their order is fixed here."""
    return event.turn, event.rank + 1 if event.core == "host" else 0


class Timeline:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._runs: list[tuple[str, Evidence, list[Event]]] = []
        self._count = 0

    def follow(self, evidence: Evidence, label: str) -> None:
        events: list[Event] = []
        self._runs.append((label, evidence, events))

        def keep(event: Event) -> None:
            self._count += 1
            if self._count <= MAX_EVENTS:
                events.append(event)
            elif self._count == MAX_EVENTS + 1:
                self._result.notes.append(f"the trace holds only the first {MAX_EVENTS} events")

        evidence.listen(Event, keep)

    def render(self, _result: Result) -> str:
        entries: list[dict[str, Any]] = []
        tracks: dict[tuple[int, str], int] = {}
        now = 0
        for label, evidence, events in self._runs:
            entries.append({"ph": "i", "s": "g", "name": label, "ts": now, "pid": 0, "tid": 0})
            starts: dict[int, dict[str, Any]] = {}
            for event in sorted(events, key=_moment):
                track = event.rank, f"{event.core} {event.pipe}".strip()
                place = {
                    "pid": track[0],
                    "tid": tracks.setdefault(track, len(tracks) + 1),
                    "ts": now,
                }
                site = event.site
                details = {
                    "line": evidence.sites.name(site) if evidence.sites.stack(site) else "",
                    "bytes": evidence.spelling.spell_out(event.bytes).rstrip("; "),
                }
                entries.append(
                    {"ph": "X", "name": event.name, "dur": _STEP - 2, "args": details} | place
                )
                if event.ends in starts:
                    arrow = {
                        "name": "put" if event.core == "UDMA" else "flag",
                        "cat": "order",
                        "id": now,
                    }
                    entries.append({"ph": "s"} | arrow | starts[event.ends])
                    entries.append({"ph": "f", "bp": "e"} | arrow | place)
                if event.starts:
                    starts[event.starts] = place
                now += _STEP
        for rank in sorted({rank for rank, _ in tracks}):
            entries.append(
                {"ph": "M", "name": "process_name", "pid": rank, "args": {"name": f"rank {rank}"}}
            )
        for (rank, name), track_id in tracks.items():
            entries.append(
                {
                    "ph": "M",
                    "name": "thread_name",
                    "pid": rank,
                    "tid": track_id,
                    "args": {"name": name},
                }
            )
        clock = "order of events on the CPU model; not a measure of time"
        return json.dumps({"traceEvents": entries, "otherData": {"clock": clock}}) + "\n"
