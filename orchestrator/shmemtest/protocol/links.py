"""The steps of bring-up's tests of cards and links. The launcher says who does which, and when."""

from shmemtest.core.cluster import Inventory
from shmemtest.protocol.supervision import Order, Reply
from shmemtest.protocol.wire import Message

# With all pairs at once, a rank sends at most this many times the size of one link's test.
_MOST_AT_ONCE = 8
_UNIT = 512


def share_bytes(link_bytes: int, ranks: int) -> int:
    """What a rank sends to each peer, when it sends to all at once."""
    return max(_UNIT, min(link_bytes, _MOST_AT_ONCE * link_bytes // ranks) // _UNIT * _UNIT)


def probe_window_bytes(link_bytes: int, ranks: int) -> int:
    """An inbox, an outbox, a share for each sender, and the list of peers."""
    return 2 * link_bytes + ranks * (share_bytes(link_bytes, ranks) + 4)


class TakeInventory(Order):
    """Answered with `Inventoried`."""


class Inventoried(Reply):
    inventory: Inventory


class BeginProbes(Order):
    library: str
    bytes: int
    seed: int
    timeout: float


class EndProbes(Order):
    """Free the tests' memory."""


class Step(Order):
    """Answered with an `Answer`."""


class CopyOnCard(Step):
    tries: int
    # How much device memory to use, and whether to verify all of it first.
    bytes: int
    verify: bool


class PutTo(Step):
    peer: int
    tries: int


class GetFrom(Step):
    """Check the peer's put, and then get from it."""

    peer: int
    tries: int


class SwapWith(Step):
    """Get from the peer and put to it, both at once."""

    peer: int
    tries: int


class CheckPutFrom(Step):
    peer: int


class PutToAll(Step):
    peers: list[int]
    tries: int
    # Start each try at a barrier, which needs every rank and every link.
    in_step: bool


class CheckShares(Step):
    peers: list[int]


class Damage(Message):
    peer: int
    # "put" or "get", or "memory" for the rank's own.
    test: str
    wrong_bytes: int
    of_bytes: int
    # Whether anything at all was written.
    arrived: bool


class Failure(Message):
    message: str
    hung: bool


class Answer(Reply):
    gb_s: dict[str, float]
    latency_us: dict[str, float]
    damage: list[Damage]
    failure: Failure | None = None
