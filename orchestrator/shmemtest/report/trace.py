"""The model's events as a timeline for Perfetto. Time is the order of events, not seconds."""

import json

from shmemtest.core.results import Result

_STEP = 10
_CLOCK = "order of events on the CPU model; not a measure of time"

_Entry = dict[str, object]


def _names(tracks: dict[tuple[int, str], int]) -> list[_Entry]:
    processes: list[_Entry] = [
        {"ph": "M", "name": "process_name", "pid": rank, "args": {"name": f"rank {rank}"}}
        for rank in sorted({rank for rank, _ in tracks})
    ]
    return processes + [
        {"ph": "M", "name": "thread_name", "pid": rank, "tid": number, "args": {"name": name}}
        for (rank, name), number in tracks.items()
    ]


def render_trace(result: Result) -> str:
    entries: list[_Entry] = []
    tracks: dict[tuple[int, str], int] = {}
    now = 0
    for run in result.trace:
        entries.append({"ph": "i", "s": "g", "name": run.label, "ts": now, "pid": 0, "tid": 0})
        starts: dict[int, _Entry] = {}
        for event in run.events:
            track = event.rank, f"{event.core} {event.pipe}".strip()
            number = tracks.setdefault(track, len(tracks) + 1)
            at: _Entry = {"pid": event.rank, "tid": number, "ts": now}
            details = {"line": event.line, "bytes": event.bytes}
            entries.append({"ph": "X", "name": event.name, "dur": _STEP - 2, "args": details, **at})
            if event.ends in starts:
                name = "put" if event.is_transfer else "flag"
                arrow = {"name": name, "cat": "order", "id": now}
                entries.append({"ph": "s", **arrow, **starts[event.ends]})
                entries.append({"ph": "f", "bp": "e", **arrow, **at})
            if event.starts:
                starts[event.starts] = at
            now += _STEP
    document = {"traceEvents": entries + _names(tracks), "otherData": {"clock": _CLOCK}}
    return json.dumps(document) + "\n"
