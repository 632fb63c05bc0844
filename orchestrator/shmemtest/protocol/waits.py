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


class Awaited(Enum):
    """What is waited for or polled. The one that says most about a hang comes first."""

    PIPE_FLAG = auto()
    QUEUE = auto()
    CROSS_CORE_FLAG = auto()
    FREE_CORE = auto()
    # A signal, in a word that holds data from a larger write.
    OVERWRITTEN_WORD = auto()
    # A signal's value, which the word has been counted past.
    PASSED_VALUE = auto()
    SIGNAL = auto()
    SYNC_ALL = auto()
    BARRIER = auto()
    HOST_COLLECTIVE = auto()
    STREAM = auto()
    MEMORY = auto()
    NOTHING = auto()


class Status(AtPlace, tag="status"):
    state: State
    awaited: Awaited
    # The same, in words for the user.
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
