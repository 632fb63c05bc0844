"""The one result object that every report is drawn from."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from shmemtest.core.cluster import Card, Inventory, Link, Seat
from shmemtest.core.coverage import Coverage
from shmemtest.core.errors import ExitCode
from shmemtest.core.legible import recode

Kind = Literal[
    "wrong-value",
    "wrong-offset",
    "out-of-bounds",
    "uninitialized",
    "race",
    "deadlock",
    "timeout",
    "crash",
    "capacity",
    "misuse",
    "hardware",
    "performance",
    "environment",
    "lint",
]
Severity = Literal["error", "warning"]
CaseStatus = Literal["passed", "failed", "skipped", "not-run"]

_EXIT_BY_KIND: dict[Kind, ExitCode] = {
    "deadlock": ExitCode.HANG,
    "timeout": ExitCode.HANG,
    "environment": ExitCode.ENVIRONMENT,
}


@dataclass(frozen=True)
class Location:
    """A line of the user's source, and who was executing it."""

    file: str
    line: int
    column: int | None = None
    rank: int | None = None
    core: str | None = None
    pipe: str | None = None
    action: str | None = None
    # As "file:line", each going away from this line: out to the kernel, and in to the access.
    callers: tuple[str, ...] = ()
    callees: tuple[str, ...] = ()
    # The lines around it, by number, so that a report needs no source tree.
    excerpt: dict[int, str] = field(default_factory=dict, compare=False)

    def chain(self) -> list[tuple[str, int]]:
        """Every file and line on the way, innermost first."""
        texts = (*reversed(self.callees), f"{self.file}:{self.line}", *self.callers)
        return [(file, int(line)) for file, _, line in (text.rpartition(":") for text in texts)]


@dataclass(frozen=True)
class Suppression:
    """Why a finding does not count."""

    reason: str
    # The file and line that say so.
    origin: str
    # By a comment, and not by a suppressions file.
    in_source: bool
    # What a suppressions file knows the finding by: a fingerprint for each way to reach it.
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class WindowPicture:
    """One rank's window in one round, as (source rank, offset, bytes)."""

    rank: int
    bytes: int
    expected: list[tuple[int, int, int]]
    actual: list[tuple[int, int, int]]


@dataclass
class Finding:
    kind: Kind
    rule: str
    message: str
    severity: Severity = "error"
    case: str | None = None
    locations: list[Location] = field(default_factory=list)
    fix: str | None = None
    count: int = 1
    # With --schedules: under how many of them it was found.
    schedules: int | None = None
    # The ranks that are at fault; for one direction of a link, its source and then its target.
    culprits: list[int] | None = None
    window: WindowPicture | None = None
    suppression: Suppression | None = None


@dataclass
class CaseResult:
    id: str
    op: str
    ranks: int
    status: CaseStatus = "not-run"
    bytes: int = 0
    time_us: float | None = None
    # What bench measures besides the time.
    figures: dict[str, float] = field(default_factory=dict)
    # Of bench: the columns that say what was run, and by rank, a call's mean time and the time of
    # a put that the rank did alone.
    labels: dict[str, str] = field(default_factory=dict)
    rank_times_us: tuple[float, ...] = ()
    own_put_us: tuple[float, ...] = ()
    wall_seconds: float = 0.0
    rerun: str | None = None
    reason: str | None = None
    output: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class TraceEvent:
    rank: int
    core: str
    pipe: str
    name: str
    # As "file:line", or empty.
    line: str
    bytes: str
    # The arrow that leaves this event and the one that arrives, by number; 0 for none.
    starts: int
    ends: int
    # UDMA did it, and not a core or a host.
    is_transfer: bool


@dataclass(frozen=True)
class TracedRun:
    """One case under one seed."""

    label: str
    events: list[TraceEvent]


@dataclass(frozen=True)
class Cure:
    """The barriers that bisect found, as a patch, and the folder to apply it in."""

    patch: bytes
    root: Path


@dataclass(frozen=True, order=True)
class MissingHeader:
    """An #include that the lint could not follow."""

    name: str
    file: str
    line: int


@dataclass(frozen=True)
class StaleEntry:
    """Findings that the lint's baseline accepts, but that are gone."""

    file: str
    rule: str
    count: int


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@dataclass
class Result:
    command: str
    backend: str | None = None
    chip: str | None = None
    seed: int | None = None
    # In ISO 8601, with the offset from UTC. The first release's reports do not have it.
    started: str | None = field(default_factory=_now)
    # As it was typed. A call of the API has none.
    command_line: str | None = None
    cases: list[CaseResult] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # Run-time findings that the user has accepted. They do not affect the status.
    suppressed_findings: list[Finding] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    # What was left unchecked, in words for the user.
    notes: list[str] = field(default_factory=list)
    # Counts that only one command has, such as the files that lint scanned.
    figures: dict[str, int] = field(default_factory=dict)
    ranks: list[Seat] = field(default_factory=list)
    # Of bring-up: each stage's status, whether speed was held to more than the peers', and the
    # tables, of which the first two go by rank.
    stages: dict[str, CaseStatus] = field(default_factory=dict)
    speed: Literal["judged", "partly judged", "not judged"] | None = None
    inventory: list[Inventory] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    # Of the lint.
    unresolved_includes: list[MissingHeader] = field(default_factory=list)
    stale_baseline_entries: list[StaleEntry] = field(default_factory=list)
    trace: list[TracedRun] = field(default_factory=list)
    coverage: Coverage | None = None
    # With coverage: how often each kernel line ran, by file and line.
    line_counts: dict[str, dict[int, int]] = field(default_factory=dict)
    cure: Cure | None = None
    # Things checked and found good that are not cases: files linted, libraries built.
    other_checks: int = 0
    # The cases were only listed.
    listing: bool = False
    error: str | None = None
    error_code: ExitCode = ExitCode.PASSED

    def stop(self, message: str, code: ExitCode) -> None:
        """Record why the command ended early, or what else went wrong after that."""
        message = recode(message)
        self.error = f"{self.error}\n{message}" if self.error else message
        self.error_code = max(self.error_code, code)

    @property
    def suppressed(self) -> int:
        """How many findings a comment, a suppressions file or the lint's baseline accepted."""
        return self.figures.get("suppressed", 0) + self.figures.get("baselined", 0)

    def count(self, status: CaseStatus) -> int:
        return sum(case.status == status for case in self.cases)

    @property
    def exit_code(self) -> ExitCode:
        errors = (finding for finding in self.findings if finding.severity == "error")
        worst = max(
            [self.error_code, *(_EXIT_BY_KIND.get(f.kind, ExitCode.FAILED) for f in errors)]
        )
        if worst != ExitCode.PASSED or self.listing:
            return worst
        if self.count("failed") or self.count("not-run"):
            return ExitCode.FAILED
        return ExitCode.PASSED if self.count("passed") or self.other_checks else ExitCode.USAGE

    @property
    def status(self) -> Literal["passed", "failed", "error", "interrupted", "listed"]:
        match self.exit_code:
            case ExitCode.PASSED:
                return "listed" if self.listing else "passed"
            case ExitCode.FAILED | ExitCode.HANG:
                return "failed"
            case ExitCode.USAGE | ExitCode.ENVIRONMENT:
                return "error"
            case _:
                return "interrupted"
