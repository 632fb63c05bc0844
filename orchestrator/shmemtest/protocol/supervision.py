"""What the launcher and a supervisor, or the keeper of a wrapped command, say to each other."""

from enum import Enum, auto

from shmemtest.protocol.wire import Message


class Order(Message):
    """From the launcher."""


class Reply(Message):
    """To the launcher."""


class Role(Enum):
    SUPERVISOR = auto()
    RANK = auto()


class Hello(Reply):
    """Opens every connection. One without the run's secret is dropped unheard."""

    secret: str
    role: Role
    # None if MPI's launcher did not say.
    rank: int | None
    # Of MPI's world. A supervisor is not part of it.
    size: int | None
    host: str
    # Equal for processes that can open each other's memory.
    memory_domain: str


class Start(Order):
    """Run a command, and answer with `Exit`."""

    command: list[str]
    environment: dict[str, str]
    folder: str
    # For another host: the base64 of each file that the command needs, by its path.
    files: dict[str, str]


class Ping(Order):
    """Pass on all output so far, and answer with `Pong`."""


class Interrupt(Order):
    """Send SIGINT to the command."""


class Pong(Reply):
    # A free port on this host, where SHMEM's ranks could meet.
    bootstrap: str


class Output(Reply):
    text: str


class Exit(Reply):
    # Negative for a signal.
    code: int


class Unstartable(Reply):
    reason: str


class Abandoned(Reply):
    """From a rank whose call has failed: it has given its device back."""


class Disconnected(Reply):
    """Never sent: the launcher puts it where a connection ends."""

    # The other end did not hang up, but stopped answering.
    silent: bool
