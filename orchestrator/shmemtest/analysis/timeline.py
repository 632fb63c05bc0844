"""Gathers the model's events for --trace, in the order in which they happened."""

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.results import Result, TracedRun, TraceEvent
from shmemtest.protocol.journal import ActorKind, Event

MAX_EVENTS = 500_000


def _moment(event: Event) -> tuple[int, int]:
    """Hosts act between the devices' turns, side by side; their order is fixed here."""
    return event.turn, event.rank + 1 if event.actor is ActorKind.HOST and not event.number else 0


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

    def flush(self) -> None:
        """Move the events into the result, now that every site that they name is known."""
        for label, evidence, events in self._runs:
            spelt = [_spelt_out(event, evidence) for event in sorted(events, key=_moment)]
            self._result.trace.append(TracedRun(label, spelt))
        self._runs.clear()


def _spelt_out(event: Event, evidence: Evidence) -> TraceEvent:
    return TraceEvent(
        rank=event.rank,
        core=event.core,
        pipe=event.pipe,
        name=event.name,
        line=evidence.sites.name(event.site) if evidence.sites.stack(event.site) else "",
        bytes=evidence.spelling.spell_out(event.bytes).rstrip("; "),
        starts=event.starts,
        ends=event.ends,
        is_transfer=event.actor is ActorKind.UDMA,
    )
