"""The steps of the link test. The launcher orders each, so only two ranks are ever busy."""

from shmemtest.protocol.supervision import Order, Reply
from shmemtest.protocol.wire import Message


class BeginLinks(Order):
    library: str
    bytes: int
    seed: int
    timeout: float


class EndLinks(Order):
    """Free the test's memory."""


class LinkStep(Order):
    """Answered with a `LinkAnswer`."""


class ExpectPut(LinkStep):
    """Poison the memory that a put is about to fill."""


class PutTo(LinkStep):
    peer: int
    tries: int


class CheckPutFrom(LinkStep):
    peer: int


class GetFrom(LinkStep):
    peer: int
    tries: int


class Speed(Message):
    latency_us: float
    gb_s: float


class Arrival(Message):
    wrong_bytes: int
    # Whether anything at all was written.
    arrived: bool


class LinkFailure(Message):
    message: str
    hung: bool


class LinkAnswer(Reply):
    speed: Speed | None = None
    arrival: Arrival | None = None
    failure: LinkFailure | None = None
