"""The records that the model writes to the launcher.

A site stands for a call stack. In a text, the placeholders of `analysis/spelling.py` stand for
lines and buffers.
"""

from enum import Enum
from functools import lru_cache

from shmemtest.core.results import Kind
from shmemtest.protocol.wire import Message

# The `call` of the site at which a kernel is launched.
LAUNCH_CALL = "launch"


class ActorKind(Enum):
    """The value is what reports call it."""

    HOST = "host"
    COPIER = "asynchronous copy"
    UDMA = "UDMA"
    VECTOR_CORE = "vector core"
    CUBE_CORE = "cube core"

    @property
    def is_core(self) -> bool:
        return self in (ActorKind.VECTOR_CORE, ActorKind.CUBE_CORE)

    def named(self, number: int) -> str:
        """The number is a core's, or that of a host's thread."""
        if self.is_core:
            return f"{self.value} {number}"
        return f"{self.value} thread {number}" if number else self.value


class Record(Message):
    # The writer. Only a whole program's processes give it.
    pid: int = 0


class Site(Record, tag="site"):
    """One part of a call stack: the frames that lie in one module."""

    site: int
    call: str
    part: int
    module: str
    offsets: list[int]


class Place(Message):
    """A site, and who was there."""

    site: int
    rank: int | None = None
    actor: ActorKind | None = None
    number: int = 0
    pipe: str = ""
    # By default, the name of the call.
    action: str = ""

    @property
    def core(self) -> str | None:
        return self.actor.named(self.number) if self.actor else None


@lru_cache(maxsize=4096)
def _place(site: int, rank: int, actor: ActorKind, number: int) -> Place:
    """Millions of puts come from a few places, and share them."""
    return Place(site=site, rank=rank, actor=actor, number=number)


class AtPlace(Record):
    site: int
    rank: int
    actor: ActorKind
    number: int

    @property
    def core(self) -> str:
        return self.actor.named(self.number)

    @property
    def place(self) -> Place:
        return _place(self.site, self.rank, self.actor, self.number)


class Found(Record, tag="finding"):
    kind: Kind
    rule: str
    warning: bool
    message: str
    fix: str
    places: list[Place]
    # The sites of the race that stands for this one, unless the user accepts that; or zeros.
    behind: tuple[int, int]


class Repeats(Record, tag="repeats"):
    """How much more often a finding's cause came up."""

    rule: str
    sites: tuple[int, int]
    count: int


class Note(Record, tag="note"):
    """What the model assumed, or could not decide."""

    text: str


class Put(AtPlace, tag="put"):
    peer: int
    target: int
    source: int
    bytes: int


class Event(AtPlace, tag="event"):
    """For the trace. One event `starts` an arrow, and another `ends` it, by the same number."""

    turn: int
    pipe: str
    name: str
    starts: int
    ends: int
    bytes: str


class Launched(AtPlace, tag="launched"):
    launch: str
    kernel: str


class Finished(Record, tag="finished"):
    launch: str


class Halt(Record):
    """The simulation has stopped for good."""


class Deadlock(Halt, tag="deadlock"):
    """Everything waits, and nothing is pending."""


class Broken(Halt, tag="halted"):
    """A process died half-way through a change to the shared state."""


class Cleared(Record, tag="cleared"):
    """All earlier processes are gone, and the simulation starts afresh."""


class Crash(AtPlace, tag="crash"):
    signal: int


class Failure(Record, tag="exit"):
    """A process that no supervisor watches has ended badly."""

    # None before it has set a device.
    rank: int | None
    code: int
    program: str


class Arrived(Record, tag="arrived"):
    """A process is setting its first device."""

    program: str
    forked: bool


class Loaded(Record, tag="module"):
    """The program itself, or one of its libraries."""

    path: str


class Argument(Record, tag="argument"):
    """A file that is named on the command line."""

    path: str


class Seated(Record, tag="seated"):
    slot: int


class Joining(Record, tag="joining"):
    job: int
    rank: int
    ranks: int
    # The meeting point.
    at: str


class Joined(Record, tag="joined"):
    ranks: int


class Left(Record, tag="left"):
    """The process is ending of its own accord."""


class RefusedSource(Record, tag="refused"):
    """From the stand-in compiler: the source uses HCCL."""

    path: str
