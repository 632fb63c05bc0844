"""Words a hang as a chain: who waits for what, and what those who could end the wait are doing."""

from collections import defaultdict

from shmemtest.analysis.spelling import Spelling, sites_in
from shmemtest.core.results import Finding, Location
from shmemtest.core.units import numbered, plural
from shmemtest.protocol.journal import Place
from shmemtest.protocol.waits import Hang, State, Status

_SHOWN_LINES = 24
# By what is waited for, most telling first: the rule, and the fix.
_WAITS = (
    (" id ", "unset-flag", "set the flag before waiting for it, with the same edge and id"),
    (
        "queue",
        "queue-starved",
        "pair each AllocTensor with a FreeTensor, and each DeQue with an EnQue",
    ),
    (
        "cross-core flag",
        "cross-core-wait",
        "use the same id and mode on both sides, and as many sets as waits",
    ),
    (
        "a free core",
        "cores-contended",
        "a block keeps its core until it returns: launch few enough blocks for all that wait for "
        "each other to fit the card at once",
    ),
    (
        " to be ",
        "signal-wait",
        "check that the writer runs, and sends the value that is waited for",
    ),
    ("SyncAll", "sync-all", "make every core of the kernel call it, the same number of times"),
    ("SHMEM barrier", "barrier", "make every core of every rank call it, the same number of times"),
    ("the other ranks", "host-collective", "make every rank make the same collective calls"),
)
_OTHER = ("stuck", None)


def _telling(status: Status) -> int:
    """Those who are not waiting come first: they are why the others are."""
    if status.state != State.WAITING:
        return -1
    return next((i for i, wait in enumerate(_WAITS) if wait[0] in status.detail), len(_WAITS))


def _doing(spelling: Spelling, status: Status, show_barriers: bool) -> str:
    has_line = spelling.sites.stack(status.site)
    at = f" at {spelling.sites.name(status.site)}" if has_line else ""
    detail = spelling.spell_out(status.detail)
    doing = {
        State.WAITING: f"waiting for {detail}{at}",
        State.POLLING: f"polling {detail}{at}",
        State.RUNNING: f"still running{at and ', last seen' + at}",
        State.QUEUED: "not started yet",
        State.RETURNED: "returned",
        State.OUTSIDE: "busy outside ACL and SHMEM",
        State.EXITED: "exited",
    }[status.state]
    if show_barriers and status.barriers is not None:
        doing += f", after {plural(status.barriers, 'barrier')}"
    if ids := [bit for bit in range(32) if status.flags_set >> bit & 1]:
        doing += f", having set cross-core {numbered('flag', ids)}"
    return doing


def _who(cores: tuple[str, ...]) -> str:
    kinds: dict[str, list[int]] = defaultdict(list)
    for core in cores:
        kind, _, number = core.rpartition(" ")
        if kind:
            kinds[kind].append(int(number))
    return " and ".join(numbered(kind, numbers) for kind, numbers in kinds.items()) or "host"


def _chain(spelling: Spelling, statuses: list[Status]) -> list[str]:
    show_barriers = any("SHMEM barrier" in status.detail for status in statuses)
    cores: dict[tuple[str, int], list[str]] = defaultdict(list)
    for status in statuses:
        cores[_doing(spelling, status, show_barriers), status.rank].append(status.core)
    ranks: dict[tuple[str, tuple[str, ...]], list[int]] = defaultdict(list)
    for (doing, rank), names in cores.items():
        ranks[doing, tuple(names)].append(rank)
    lines = [
        f"{numbered('rank', them)}, {_who(names)}: {doing}"
        for (doing, names), them in ranks.items()
    ]
    return lines[:_SHOWN_LINES] + [f"... and {len(lines) - _SHOWN_LINES} more"] * (
        len(lines) > _SHOWN_LINES
    )


def _absentees(statuses: list[Status], stages: dict[int, str], ranks: int) -> list[int]:
    """The ranks that the others are waiting for."""
    if not statuses:
        return list(stages)
    for shared_wait in ("SHMEM barrier", "the other ranks"):
        there = {s.rank for s in statuses if shared_wait in s.detail}
        if there:
            cores = (s for s in statuses if "vector" in s.core and shared_wait not in s.detail)
            everyone = {s.rank for s in statuses} | set(range(ranks))
            return sorted(everyone - there | {s.rank for s in cores})
    busy = {status.rank for status in statuses if status.state in (State.RUNNING, State.POLLING)}
    outside = {status.rank for status in statuses if status.state == State.OUTSIDE}
    # A rank that has done its part is outside too. Those that a program forks have no stage.
    return sorted(busy | {rank for rank in outside if rank in stages or rank >= ranks})


def _named_writes(spelling: Spelling, statuses: list[Status]) -> list[Location]:
    """A wait's detail names the write that left the value which it sees."""
    sites = dict.fromkeys(site for status in statuses for site in sites_in(status.detail))
    places = (Place(site=site, action="write") for site in sites)
    return list({(at.file, at.line): at for at in spelling.locate(*places)}.values())


def explain_hang(spelling: Spelling, hang: Hang) -> Finding:
    statuses, stages, ranks, limit = hang.statuses, hang.stages, hang.ranks, hang.limit
    with_cores = {status.rank for status in statuses if not status.core.startswith("host")}
    # A host that waits for its own kernel adds nothing to the kernel's story.
    shown = [s for s in statuses if s.detail != "its stream" or s.rank not in with_cores]
    waiting = sorted((s for s in shown if s.state == State.WAITING), key=_telling)
    moving = [status for status in shown if status.state in (State.RUNNING, State.POLLING)]
    stopped = [s for s in shown if s.state not in (State.WAITING, State.RUNNING, State.POLLING)]
    lines = _chain(spelling, moving + waiting + stopped)
    if unseen := set(range(ranks)) - {status.rank for status in statuses}:
        by_stage: dict[str, list[int]] = defaultdict(list)
        for rank in sorted(unseen):
            by_stage[stages.get(rank, "finished")].append(rank)
        lines += [f"{numbered('rank', them)}: {stage}" for stage, them in by_stage.items()]

    absent = _absentees(statuses, stages, ranks)
    blame = f"; {numbered('rank', absent)} never arrived" if absent else ""
    located = {
        (at.file, at.line): at
        for at in reversed(spelling.locate(*(s.place for s in moving + waiting)))
    }
    locations = list(reversed(located.values()))
    locations += [
        at for at in _named_writes(spelling, moving + waiting) if (at.file, at.line) not in located
    ]
    if limit:
        phase = limit.phase
        if limit.whole:
            headline = f"{phase} had not ended after {limit.seconds:g} s, and was stopped here"
            fix = f"--timeout SECONDS bounds {phase.replace('the', 'the whole', 1)}; "
            fix += "if it is only slow, raise that or leave it out"
        else:
            headline = f"{phase} made no progress for {limit.seconds:g} s{blame}"
            fix = "if it is only slow, raise --timeout"
        return Finding(
            "timeout", "timeout", "\n".join([headline, *lines]), locations=locations, fix=fix
        )
    index = _telling(waiting[0]) if waiting else len(_WAITS)
    rule, advice = _WAITS[index][1:] if index < len(_WAITS) else _OTHER
    headline = f"everything waits and nothing is pending{blame}"
    return Finding("deadlock", rule, "\n".join([headline, *lines]), locations=locations, fix=advice)
