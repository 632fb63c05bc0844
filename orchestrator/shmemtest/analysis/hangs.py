"""Words a hang as a chain: who waits for what, and what those who could end the wait are doing."""

import re
from collections import defaultdict

from shmemtest.analysis.evidence import Evidence
from shmemtest.core.results import Finding, Location
from shmemtest.core.units import numbered, plural
from shmemtest.launch.channel import Message
from shmemtest.launch.deadline import Deadline

_SHOWN_LINES = 24
_SITE = re.compile(r"<site (\d+)>")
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


def _telling(status: Message) -> int:
    """Those who are not waiting come first: they are why the others are."""
    if status["state"] != "waiting":
        return -1
    return next((i for i, wait in enumerate(_WAITS) if wait[0] in status["detail"]), len(_WAITS))


def _doing(evidence: Evidence, status: Message, show_barriers: bool) -> str:
    has_line = evidence.sites.stack(status["site"])
    at = f" at {evidence.sites.name(status['site'])}" if has_line else ""
    detail = evidence.spell_out(status["detail"])
    doing = {
        "waiting": f"waiting for {detail}{at}",
        "polling": f"polling {detail}{at}",
        "running": f"still running{at and ', last seen' + at}",
        "queued": "not started yet",
        "returned": "returned",
        "outside": "busy outside ACL and SHMEM",
        "exited": "exited",
    }[status["state"]]
    if show_barriers and "barriers" in status:
        doing += f", after {plural(status['barriers'], 'barrier')}"
    if ids := [bit for bit in range(32) if status.get("flags_set", 0) >> bit & 1]:
        doing += f", having set cross-core {numbered('flag', ids)}"
    return doing


def _who(cores: tuple[str, ...]) -> str:
    kinds: dict[str, list[int]] = defaultdict(list)
    for core in cores:
        kind, _, number = core.rpartition(" ")
        if kind:
            kinds[kind].append(int(number))
    return " and ".join(numbered(kind, numbers) for kind, numbers in kinds.items()) or "host"


def _chain(evidence: Evidence, statuses: list[Message]) -> list[str]:
    show_barriers = any("SHMEM barrier" in status["detail"] for status in statuses)
    cores: dict[tuple[str, int], list[str]] = defaultdict(list)
    for status in statuses:
        cores[_doing(evidence, status, show_barriers), status["rank"]].append(status["core"])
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


def _absentees(statuses: list[Message], stages: dict[int, str], ranks: int) -> list[int]:
    """The ranks that the others are waiting for."""
    if not statuses:
        return list(stages)
    for shared_wait in ("SHMEM barrier", "the other ranks"):
        there = {s["rank"] for s in statuses if shared_wait in s["detail"]}
        if there:
            cores = (
                s for s in statuses if "vector" in s["core"] and shared_wait not in s["detail"]
            )
            everyone = {s["rank"] for s in statuses} | set(range(ranks))
            return sorted(everyone - there | {s["rank"] for s in cores})
    busy = {status["rank"] for status in statuses if status["state"] in ("running", "polling")}
    outside = {status["rank"] for status in statuses if status["state"] == "outside"}
    # A rank that has done its part is outside too. Those that a program forks have no stage.
    return sorted(busy | {rank for rank in outside if rank in stages or rank >= ranks})


def _named_writes(evidence: Evidence, statuses: list[Message]) -> list[Location]:
    """A wait's detail names the write that left the value which it sees."""
    sites = dict.fromkeys(int(n) for status in statuses for n in _SITE.findall(status["detail"]))
    places = ({"site": site, "rank": None, "core": None, "action": "write"} for site in sites)
    return list({(at.file, at.line): at for at in evidence.locate(*places)}.values())


def explain_hang(
    evidence: Evidence,
    statuses: list[Message],
    stages: dict[int, str],
    ranks: int,
    limit: tuple[Deadline, str] | None = None,
) -> Finding:
    """`limit` is the deadline that passed, and on what. Without one, the model has proved it."""
    with_cores = {status["rank"] for status in statuses if not status["core"].startswith("host")}
    # A host that waits for its own kernel adds nothing to the kernel's story.
    shown = [s for s in statuses if s["detail"] != "its stream" or s["rank"] not in with_cores]
    waiting = sorted((s for s in shown if s["state"] == "waiting"), key=_telling)
    moving = [status for status in shown if status["state"] in ("running", "polling")]
    stopped = [s for s in shown if s["state"] not in ("waiting", "running", "polling")]
    lines = _chain(evidence, moving + waiting + stopped)
    if unseen := set(range(ranks)) - {status["rank"] for status in statuses}:
        by_stage: dict[str, list[int]] = defaultdict(list)
        for rank in sorted(unseen):
            by_stage[stages.get(rank, "finished")].append(rank)
        lines += [f"{numbered('rank', them)}: {stage}" for stage, them in by_stage.items()]

    absent = _absentees(statuses, stages, ranks)
    blame = f"; {numbered('rank', absent)} never arrived" if absent else ""
    located = {(at.file, at.line): at for at in reversed(evidence.locate(*moving, *waiting))}
    locations = list(reversed(located.values()))
    locations += [
        at for at in _named_writes(evidence, moving + waiting) if (at.file, at.line) not in located
    ]
    if limit:
        deadline, phase = limit
        if deadline.bound == "whole":
            headline = f"{phase} had not ended after {deadline.seconds:g} s, and was stopped here"
            fix = f"--timeout SECONDS bounds {phase.replace('the', 'the whole', 1)}; "
            fix += "if it is only slow, raise that or leave it out"
        else:
            headline = f"{phase} made no progress for {deadline.seconds:g} s{blame}"
            fix = "if it is only slow, raise --timeout"
        return Finding(
            "timeout", "timeout", "\n".join([headline, *lines]), locations=locations, fix=fix
        )
    index = _telling(waiting[0]) if waiting else len(_WAITS)
    rule, advice = _WAITS[index][1:] if index < len(_WAITS) else _OTHER
    headline = f"everything waits and nothing is pending{blame}"
    return Finding("deadlock", rule, "\n".join([headline, *lines]), locations=locations, fix=advice)
