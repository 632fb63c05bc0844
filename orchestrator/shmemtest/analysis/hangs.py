"""Words a hang as a chain: who waits for what, and what those who could end the wait are doing."""

from collections import defaultdict

from shmemtest.analysis.spelling import Spelling, sites_in
from shmemtest.core.results import Finding, Location
from shmemtest.core.units import numbered, plural
from shmemtest.protocol.journal import ActorKind, Place
from shmemtest.protocol.waits import Awaited, Hang, State, Status

_SHOWN_LINES = 24
_CHECK_THE_WRITER = "check that the writer runs, and sends the value that is waited for"
# The rule, and the fix.
_DEADLOCKS = {
    Awaited.PIPE_FLAG: (
        "unset-flag",
        "set the flag before waiting for it, with the same edge and id",
    ),
    Awaited.QUEUE: (
        "queue-starved",
        "pair each AllocTensor with a FreeTensor, and each DeQue with an EnQue",
    ),
    Awaited.CROSS_CORE_FLAG: (
        "cross-core-wait",
        "use the same id and mode on both sides, and as many sets as waits",
    ),
    Awaited.FREE_CORE: (
        "cores-contended",
        "a block keeps its core until it returns: launch few enough blocks for all that wait for "
        "each other to fit the card at once",
    ),
    Awaited.OVERWRITTEN_WORD: (
        "signal-wait",
        "if the write that covered the flag is payload, move the flag to bytes that no payload "
        "uses, or zero it again and meet in a barrier before it is signalled\n"
        f"if that write is meant for the flag, {_CHECK_THE_WRITER}",
    ),
    Awaited.PASSED_VALUE: (
        "signal-wait",
        "wait with ACLSHMEM_CMP_GE or, if an earlier round left the value, for this round's own",
    ),
    Awaited.SIGNAL: ("signal-wait", _CHECK_THE_WRITER),
    Awaited.SYNC_ALL: (
        "sync-all",
        "make every core of the kernel call it, the same number of times",
    ),
    Awaited.BARRIER: ("barrier", "make every core of every rank call it, the same number of times"),
    Awaited.HOST_COLLECTIVE: ("host-collective", "make every rank make the same collective calls"),
}
_OTHER = ("stuck", None)
_MOVING = (State.RUNNING, State.POLLING)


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


def _who(actors: tuple[tuple[ActorKind, int], ...]) -> str:
    kinds: dict[ActorKind, list[int]] = defaultdict(list)
    for kind, number in actors:
        kinds[kind].append(number)
    return " and ".join(
        numbered(kind.value, numbers) if kind.is_core else kind.value
        for kind, numbers in kinds.items()
    )


def _chain(spelling: Spelling, statuses: list[Status]) -> list[str]:
    show_barriers = any(status.awaited is Awaited.BARRIER for status in statuses)
    actors: dict[tuple[str, int], list[tuple[ActorKind, int]]] = defaultdict(list)
    for status in statuses:
        doing = _doing(spelling, status, show_barriers)
        actors[doing, status.rank].append((status.actor, status.number))
    ranks: dict[tuple[str, tuple[tuple[ActorKind, int], ...]], list[int]] = defaultdict(list)
    for (doing, rank), names in actors.items():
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
    for shared_wait in (Awaited.BARRIER, Awaited.HOST_COLLECTIVE):
        there = {s.rank for s in statuses if s.awaited is shared_wait}
        if there:
            cores = (
                s
                for s in statuses
                if s.actor is ActorKind.VECTOR_CORE and s.awaited is not shared_wait
            )
            everyone = {s.rank for s in statuses} | set(range(ranks))
            return sorted(everyone - there | {s.rank for s in cores})
    # A host that polls its stream only waits for its kernel.
    busy = {s.rank for s in statuses if s.state in _MOVING and s.awaited is not Awaited.STREAM}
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
    with_cores = {status.rank for status in statuses if status.actor.is_core}
    # A host that is blocked on its own kernel adds nothing to the kernel's story.
    shown = [
        s
        for s in statuses
        if (s.state, s.awaited) != (State.WAITING, Awaited.STREAM) or s.rank not in with_cores
    ]
    waiting = sorted((s for s in shown if s.state is State.WAITING), key=lambda s: s.awaited.value)
    # Those who are not waiting come first: they are why the others are.
    moving = [s for s in shown if s.state in _MOVING and s.awaited is not Awaited.STREAM]
    waiting += [s for s in shown if s.state in _MOVING and s.awaited is Awaited.STREAM]
    stopped = [s for s in shown if s.state not in (State.WAITING, *_MOVING)]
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
    rule, advice = _DEADLOCKS.get(waiting[0].awaited, _OTHER) if waiting else _OTHER
    headline = f"everything waits and nothing is pending{blame}"
    return Finding("deadlock", rule, "\n".join([headline, *lines]), locations=locations, fix=advice)
