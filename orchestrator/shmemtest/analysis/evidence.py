"""Gathers what one case leaves behind: the model's records, deaths, and the ranks' output."""

import re
import signal
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from shmemtest.analysis.causes import distil, merge
from shmemtest.analysis.sites import Sites
from shmemtest.core.legible import recode
from shmemtest.core.results import Finding, Location, Suppression
from shmemtest.launch.channel import Message

# Of each rank's output, the report keeps this many characters from the start and from the end.
KEPT_OUTPUT = 1 << 19

_PLACEHOLDER = re.compile(r"<site (\d+)>|<buffer (\d+) (-?\d+) (\d+)>")
_BETWEEN = re.compile(r"between <site (\d+)> and <site (\d+)>")


@dataclass
class _Output:
    head: str = ""
    tail: str = ""
    length: int = 0

    def add(self, text: str) -> None:
        room = KEPT_OUTPUT - len(self.head)
        self.head += text[:room]
        self.tail = (self.tail + text[room:])[-KEPT_OUTPUT:]
        self.length += len(text)

    def __str__(self) -> str:
        cut = self.length - len(self.head) - len(self.tail)
        gap = f"\n[{cut} characters left out]\n" if cut else ""
        return recode(self.head + gap + self.tail)


@dataclass
class Evidence:
    sites: Sites
    on_output: Callable[[int, str], None] | None = None
    # For record types that are not findings, such as puts and trace events.
    listeners: dict[str, Callable[[Message], None]] = field(default_factory=dict)
    buffer_names: dict[int, str] = field(default_factory=dict)
    has_death: bool = False
    # What was left unchecked, in words for the user.
    notes: list[str] = field(default_factory=list)
    accept: Callable[[Finding], Suppression | None] = lambda _: None
    on_finding: "Callable[[Evidence], None]" = lambda _: None
    # For whoever waits for the ranks to call often: findings are printed from it.
    tick: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        self._found: list[Finding | Message] = []
        self._counts: Counter[tuple[object, ...]] = Counter()
        self._seen: set[tuple[object, ...]] = set()
        self._crashes: list[Message] = []
        self._outputs: dict[int, _Output] = {}

    def add(self, finding: Finding, first: bool = False) -> None:
        self._found.insert(0 if first else len(self._found), finding)
        self.on_finding(self)

    def record(self, record: Message) -> None:
        match record["type"]:
            case "site":
                self.sites.add(record)
            case "finding":
                key = self._cause(record)
                # A warning must not stand for a later error at the same place.
                if (variant := (key, record["warning"], *record["behind"])) not in self._seen:
                    self._seen.add(variant)
                    self._found.append(record)
                    self.on_finding(self)
                self._counts[key] += not _behind(record)
                self.has_death |= record["kind"] == "environment"
            case "note":
                if (note := self.spell_out(record["text"])) not in self.notes:
                    self.notes.append(note)
            case "repeats":
                # In place of a second site, the model counts warnings apart under 1.
                sites = (site for site in record["sites"] if site > 1)
                self._counts[(record["rule"], *sites)] += record["count"]
            case "crash":
                self._crashes.append(record)
                self._add_death(record["rank"], -record["signal"], self.locate(record))
            case "exit":
                self._add_death(record["rank"], record["code"], [])
            case other if other in self.listeners:
                self.listeners[other](record)

    def output(self, rank: int, text: str) -> None:
        if text:
            self._outputs.setdefault(rank, _Output()).add(text)
            if self.on_output:
                self.on_output(rank, text)

    @property
    def outputs(self) -> dict[int, str]:
        return {rank: str(output) for rank, output in sorted(self._outputs.items())}

    def death(self, rank: int | None, code: int | None) -> None:
        """Note a rank's bad end, unless the model has already told of it, and in more detail."""
        told = any(crash["rank"] == rank for crash in self._crashes)
        gave_up = any(isinstance(f, dict) and f["kind"] == "environment" for f in self._found)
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

    def locate(self, *places: Message) -> list[Location]:
        sites = list(dict.fromkeys(place["site"] for place in places))
        return [location for place in places if (location := self.sites.location(place, sites))]

    def spell_out(self, text: str, beside: Sequence[int] = ()) -> str:
        """Replace the model's placeholders with lines and buffer names.

        `beside` are the sites of the finding's places, from which each line is to be told apart.
        """

        def between(match: re.Match[str]) -> str:
            first, second = (self.sites.name(int(site), beside) for site in match.groups())
            return f"between the two accesses at {first}" if first == second else match[0]

        def replacement(match: re.Match[str]) -> str:
            if match[1]:
                return self.sites.name(int(match[1]), beside)
            offset = f"{int(match[3]):+#07x}"
            name = self.buffer_names.get(int(match[2]))
            return (
                name + offset
                if name
                else f"buffer{offset} (allocated at {self.sites.name(int(match[4]))})"
            )

        return recode(_PLACEHOLDER.sub(replacement, _BETWEEN.sub(between, text)))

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
    def _cause(record: Message) -> tuple[object, ...]:
        """As the model counts repeats. A third place, such as a wait, only explains."""
        return record["rule"], *_sites(record)[:2]

    def _finding(self, record: Message) -> Finding:
        return Finding(
            record["kind"],
            record["rule"],
            self.spell_out(record["message"], _sites(record)),
            "warning" if record["warning"] else "error",
            locations=self.locate(*record["places"]),
            fix=self.spell_out(record["fix"], _sites(record)) or None,
            count=self._counts[self._cause(record)] or 1,
        )


def _sites(record: Message) -> list[int]:
    return [place["site"] for place in record["places"] if place["site"]]


def _behind(found: Finding | Message) -> set[int]:
    """The sites of the race that stands for this one, unless the user accepts that."""
    return set() if isinstance(found, Finding) else set(found["behind"]) - {0}
