"""Gathers what one case leaves behind: the model's records, deaths, and the ranks' output."""

import signal
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from shmemtest.analysis.causes import distil, merge
from shmemtest.analysis.hangs import explain_hang
from shmemtest.analysis.kept_output import KeptOutput
from shmemtest.analysis.sites import Sites
from shmemtest.analysis.spelling import Spelling
from shmemtest.core.results import Finding, Location, Suppression
from shmemtest.core.units import numbered
from shmemtest.protocol.journal import Crash, Failure, Found, Note, Record, Repeats, Site
from shmemtest.protocol.waits import Hang

_Record = TypeVar("_Record", bound=Record)


@dataclass
class Evidence:
    sites: Sites
    on_output: Callable[[int, str], None] | None = None
    has_death: bool = False
    # What was left unchecked, in words for the user.
    notes: list[str] = field(default_factory=list)
    accept: Callable[[Finding], Suppression | None] = lambda _: None
    on_finding: "Callable[[Evidence], None]" = lambda _: None
    # For whoever waits for the ranks to call often: findings are printed from it.
    tick: Callable[[], None] = lambda: None
    # For a caller that knows the cause of a model's finding better than the model does.
    reword: Callable[[Finding, Found], Finding] = lambda finding, _: finding

    def __post_init__(self) -> None:
        self.spelling = Spelling(self.sites)
        self._listeners: dict[type[Record], Callable[[Any], None]] = {}
        self._found: list[Finding | Found] = []
        self._counts: Counter[tuple[object, ...]] = Counter()
        self._seen: set[tuple[object, ...]] = set()
        self._crashes: list[Crash] = []
        self._outputs: dict[int, KeptOutput] = {}

    def add(self, finding: Finding, first: bool = False) -> None:
        self._found.insert(0 if first else len(self._found), finding)
        self.on_finding(self)

    def listen(self, kind: type[_Record], listener: Callable[[_Record], None]) -> None:
        """For records that are not findings, such as puts and trace events."""
        self._listeners[kind] = listener

    def record(self, record: Record) -> None:
        if listener := self._listeners.get(type(record)):
            listener(record)
        match record:
            case Site():
                self.sites.add(record)
            case Found():
                key = self._cause(record)
                # A warning must not stand for a later error at the same place.
                if (variant := (key, record.warning, *record.behind)) not in self._seen:
                    self._seen.add(variant)
                    self._found.append(record)
                    self.on_finding(self)
                self._counts[key] += not _behind(record)
                self.has_death |= record.kind == "environment"
            case Note():
                if (note := self.spelling.spell_out(record.text)) not in self.notes:
                    self.notes.append(note)
            case Repeats():
                # In place of a second site, the model counts warnings apart under 1.
                sites = (site for site in record.sites if site > 1)
                self._counts[(record.rule, *sites)] += record.count
            case Crash():
                self._crashes.append(record)
                self._add_death(record.rank, -record.signal, self.spelling.locate(record.place))
            case Failure():
                self._add_death(record.rank, record.code, [])

    def hang(self, hang: Hang) -> None:
        self.add(explain_hang(self.spelling, hang))

    def silence(self, hosts: Collection[str], ranks: Collection[int]) -> None:
        message = f"host {', '.join(hosts)} has gone silent, with {numbered('rank', list(ranks))}"
        self.add(Finding("timeout", "host-silent", message, fix="check its power and network"))

    def output(self, rank: int, text: str) -> None:
        if text:
            self._outputs.setdefault(rank, KeptOutput()).add(text)
            if self.on_output:
                self.on_output(rank, text)

    @property
    def outputs(self) -> dict[int, str]:
        return {rank: str(output) for rank, output in sorted(self._outputs.items())}

    def death(self, rank: int | None, code: int | None) -> None:
        """Note a rank's bad end, unless the model has already told of it, and in more detail."""
        told = any(crash.rank == rank for crash in self._crashes)
        gave_up = any(isinstance(f, Found) and f.kind == "environment" for f in self._found)
        if not told and not gave_up:
            self._add_death(rank, code, [])

    def _add_death(self, rank: int | None, code: int | None, locations: list[Location]) -> None:
        self.has_death = True
        who = "a rank" if rank is None else f"rank {rank}"
        if code is None:
            self.add(Finding("crash", "lost", f"{who} vanished; something outside killed it"))
        elif code >= 0:
            self.add(Finding("crash", "exit-status", f"{who} exited with status {code}"))
        else:
            name = (
                signal.Signals(-code).name if -code in list(signal.Signals) else f"signal {-code}"
            )
            fix = (
                "if nobody killed it, the machine may be out of memory"
                if name == "SIGKILL"
                else None
            )
            message = f"{who} crashed with {name} ({signal.strsignal(-code)})"
            self.add(Finding("crash", "signal", message, locations=locations, fix=fix))

    def findings(self) -> list[Finding]:
        """Each cause once, in the order of discovery, without those that the user has accepted."""
        return self.sorted_findings()[0]

    def sorted_findings(self) -> tuple[list[Finding], list[Finding]]:
        """Those that count, and those that are suppressed.

        Each is judged before any are merged or dropped, so that an accepted one hides no other.
        """
        counting, suppressed = [], []
        told: set[object] = set()
        accepted_sites: list[set[int]] = []
        for found in sorted(self._found, key=lambda found: bool(_behind(found))):
            sites = set() if isinstance(found, Finding) else set(_sites(found))
            if not isinstance(found, Finding):
                cause, front = self._cause(found), _behind(found)
                if front and (cause in told or not any(map(front.issubset, accepted_sites))):
                    continue
                told.add(cause)
            finding = found if isinstance(found, Finding) else self._finding(found)
            if suppression := self.accept(finding):
                suppressed.append(replace(finding, suppression=suppression))
                accepted_sites.append(sites)
            else:
                counting.append(finding)
        return distil(counting), merge(suppressed)

    @staticmethod
    def _cause(record: Found) -> tuple[object, ...]:
        """As the model counts repeats. A third place, such as a wait, only explains."""
        return record.rule, *_sites(record)[:2]

    def _finding(self, record: Found) -> Finding:
        finding = Finding(
            record.kind,
            record.rule,
            self.spelling.spell_out(record.message, _sites(record)),
            "warning" if record.warning else "error",
            locations=self.spelling.locate(*record.places),
            fix=self.spelling.spell_out(record.fix, _sites(record)) or None,
            count=self._counts[self._cause(record)] or 1,
        )
        return self.reword(finding, record)


def _sites(record: Found) -> list[int]:
    return [place.site for place in record.places if place.site]


def _behind(found: Finding | Found) -> set[int]:
    """The sites of the race that stands for this one, unless the user accepts that."""
    return set() if isinstance(found, Finding) else set(found.behind) - {0}
