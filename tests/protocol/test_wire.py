"""Messages arrive as they were sent, and nothing else is taken for one."""

import pytest

from shmemtest.core.cases import Case
from shmemtest.core.errors import ExitCode
from shmemtest.protocol.orders import (
    CaseDone,
    Measured,
    Reached,
    Refused,
    RunCase,
    Stage,
    Timing,
    WrongOutput,
)
from shmemtest.protocol.supervision import Exit, Order, Output, Ping, Reply, Start
from shmemtest.protocol.wire import Lines, Message, decode, encode

MESSAGES = [
    Ping(),
    Start(command=["a b"], environment={"名": "值"}, folder="/", files={}),
    Output(text="a line\nand a byte that is no UTF-8: \udcff"),
    Refused(message="no", code=ExitCode.USAGE),
    RunCase(
        case=Case("folder", 2, "fp16", 8),
        library="library",
        seed=2**63 - 1,
        timeout=1,
        batch=1,
        model_checks=True,
        timing=Timing(warmup=1, calls=2, checks=0, vs_mpi=False),
    ),
    CaseDone(mismatch=None, measured=Measured(times_us=(1.5, 2.0))),
    CaseDone(
        mismatch=WrongOutput(kind="wrong-value", rule="r", message="m", wrong_elements=3),
        measured=Measured(),
    ),
]


def test_messages_survive_a_stream_that_is_cut_anywhere():
    stream, lines = b"".join(map(encode, MESSAGES)), Lines(Message)
    pieces = [stream[start : start + 7] for start in range(0, len(stream), 7)]
    assert [message for piece in pieces for message in lines.feed(piece)] == MESSAGES
    assert not lines.unfinished


def test_the_wording_of_a_stage_does_not_travel():
    line = encode(Reached(stage=Stage.IN_KERNEL))
    assert Stage.IN_KERNEL.value.encode() not in line
    assert decode(line, Reply).stage is Stage.IN_KERNEL


@pytest.mark.parametrize(
    "line",
    [
        b"GET / HTTP/1.1",
        b"[]",
        b"[" * 100_000,
        b'{"type": "Ping"}',
        b'{"type": "Exit"}',
        b'{"type": "Exit", "code": "0"}',
        b'{"type": "Exit", "code": 0, "more": 1}',
        b'{"type": "Reached", "stage": "in the kernel"}',
    ],
    ids=lambda line: line[:45].decode(),
)
def test_what_is_no_reply_is_refused(line):
    with pytest.raises(ValueError, match="not a Reply"):
        decode(line, Reply)


def test_a_message_is_whole_and_frozen():
    with pytest.raises(TypeError, match="code"):
        Exit()
    with pytest.raises(AttributeError):
        Exit(code=0).code = 1
    assert decode(encode(Ping()), Order) != Exit(code=0)
