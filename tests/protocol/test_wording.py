"""No verdict depends on the words of a message."""

import re
import sys
from pathlib import Path

import pytest

import command
from command import REPOSITORY, run_program, shmemtest
from shmemtest.analysis.hangs import explain_hang
from shmemtest.analysis.sites import Sites
from shmemtest.analysis.spelling import Spelling
from shmemtest.protocol.journal import ActorKind, Record
from shmemtest.protocol.waits import Awaited, Hang, State, Status
from shmemtest.protocol.wire import decode

FAULTS = REPOSITORY / "tests" / "faults"
RULE_OF = {
    Awaited.PIPE_FLAG: "unset-flag",
    Awaited.QUEUE: "queue-starved",
    Awaited.CROSS_CORE_FLAG: "cross-core-wait",
    Awaited.FREE_CORE: "cores-contended",
    Awaited.OVERWRITTEN_WORD: "signal-wait",
    Awaited.PASSED_VALUE: "signal-wait",
    Awaited.SIGNAL: "signal-wait",
    Awaited.SYNC_ALL: "sync-all",
    Awaited.BARRIER: "barrier",
    Awaited.HOST_COLLECTIVE: "host-collective",
    Awaited.STREAM: "stuck",
}
MISLEADING = "its stream, a SHMEM barrier, a queue with an id to be SyncAll for the other ranks"


def waiting(rank, awaited, detail, actor=ActorKind.VECTOR_CORE):
    return Status(
        site=0,
        rank=rank,
        actor=actor,
        number=0,
        state=State.WAITING,
        awaited=awaited,
        detail=detail,
    )


def explained(*statuses):
    return explain_hang(Spelling(Sites()), Hang(statuses=list(statuses), stages={}, ranks=2))


@pytest.mark.parametrize("awaited", RULE_OF)
@pytest.mark.parametrize("detail", ["", "某个标志", MISLEADING])
def test_a_hangs_rule_and_culprit_come_from_what_is_awaited(awaited, detail):
    actor = ActorKind.HOST if awaited is Awaited.STREAM else ActorKind.VECTOR_CORE
    alone = explained(waiting(0, awaited, detail, actor))
    is_collective = awaited in (Awaited.BARRIER, Awaited.HOST_COLLECTIVE)
    assert alone.rule == RULE_OF[awaited]
    assert ("rank 1 never arrived" in alone.message) == is_collective

    beside_a_flag = explained(
        waiting(0, awaited, detail, actor), waiting(1, Awaited.PIPE_FLAG, detail)
    )
    assert beside_a_flag.rule == "unset-flag"


def test_every_record_that_the_model_writes_has_a_class():
    sources = "".join(path.read_text() for path in (REPOSITORY / "native").rglob("*.cpp"))
    tags = set(re.findall(r'\{"type":"(\w+)"', sources))
    assert len(tags) > 15
    for tag in tags:
        try:
            decode(f'{{"type": "{tag}"}}'.encode(), Record)
        except ValueError as error:
            assert "missing or unknown fields" in str(error)


def verdict(outcome):
    """All but the words."""
    findings = [
        (f["kind"], f["rule"], f["severity"], f["count"], [at["line"] for at in f["locations"]])
        for f in outcome.findings
    ]
    return outcome.code, outcome.statuses, findings


def both_ways(monkeypatch, run):
    plain = run()
    monkeypatch.setattr(
        command, "SHMEMTEST", [sys.executable, Path(__file__).with_name("reworded.py")]
    )
    reworded = run()
    assert plain.findings
    assert verdict(reworded) == verdict(plain), reworded.text
    assert reworded.findings[0]["message"] != plain.findings[0]["message"]
    return plain


def test_a_hang_gets_the_same_verdict_in_other_words(monkeypatch):
    plain = both_ways(monkeypatch, lambda: run_program(FAULTS / "hangs/payload_over_flag.cpp"))
    finding = plain.finding("signal-wait")
    assert "a write of 2048 bytes" in finding["message"]
    assert "move the flag to bytes that no payload uses" in finding["fix"]
    assert "CMP_GE" not in plain.text


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    [
        *("hangs/unset_flag", "hangs/queue_starved", "hangs/one_vector_core_sets"),
        *("hangs/missed_equality", "hangs/sync_all_without_cube", "hangs/cube_skips_barrier"),
        *("hangs/host_barrier_alone", "pipes/reversed_edge", "ranks/signal_without_quiet"),
    ],
)
def test_a_fault_gets_the_same_verdict_in_other_words(monkeypatch, name):
    both_ways(monkeypatch, lambda: run_program(FAULTS / f"{name}.cpp"))


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("way", "options", "what"),
    [
        ("stream", [], "its stream"),
        ("event", [], "an event"),
        ("memory", ["--no-check"], "device memory"),
    ],
)
def test_a_host_that_polls_is_shown_polling(monkeypatch, tmp_path, way, options, what):
    # The time is up once the program has polled for a while, however long that takes.
    start = (
        "import os, shmemtest.launch.deadline as d; "
        "d.Deadline.has_passed = lambda *_: os.path.exists('polled'); import shmemtest.__main__"
    )
    monkeypatch.setattr(command, "SHMEMTEST", [sys.executable, "-c", start])
    source = Path(__file__).with_name("polling_host.cpp")
    outcome = shmemtest(
        *("exec", source, "-I", command.GALLERY, "--ranks", 1, *options),
        *("--", *command.PLACEHOLDERS),
        cwd=tmp_path,
        env={"WAY": way},
    )
    line = command.line_of(source, f"// {way}")
    message = outcome.finding("timeout")["message"]
    assert f"rank 0, host: polling {what} at polling_host.cpp:{line}" in message
