"""What each host and core is doing, which the launcher reads when nothing moves."""

from enum import Enum, auto

from shmemtest.protocol.journal import AtPlace
from shmemtest.protocol.wire import Message


class State(Enum):
    QUEUED = auto()
    RUNNING = auto()
    WAITING = auto()
    POLLING = auto()
    RETURNED = auto()
    # Of a host: it is in no call of the model.
    OUTSIDE = auto()
    EXITED = auto()


class Status(AtPlace, tag="status"):
    state: State
    # What it waits for or polls, in words for the user.
    detail: str
    # Of a core: the SHMEM barriers that it has passed, and a bit for each cross-core flag it set.
    barriers: int | None = None
    flags_set: int = 0


class Limit(Message):
    """A deadline that has passed."""

    seconds: float
    # What it was a deadline on, in words for the user.
    phase: str
    # It bounded the whole phase, and not a time without progress.
    whole: bool


class Hang(Message):
    statuses: list[Status]
    # For each rank that is not done: how far it has got, in words for the user.
    stages: dict[int, str]
    ranks: int
    # Without one, the model has proved a deadlock.
    limit: Limit | None = None
