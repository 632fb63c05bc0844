"""One rank's part in the link test. The launcher orders the steps, so only two ranks are busy."""

import ctypes
from contextlib import suppress
from ctypes import c_void_p

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.protocol.channel import Channel
from shmemtest.protocol.links import (
    Arrival,
    BeginLinks,
    CheckPutFrom,
    EndLinks,
    GetFrom,
    LinkAnswer,
    LinkFailure,
    PutTo,
    Speed,
)
from shmemtest.protocol.orders import Ready
from shmemtest.protocol.shipping import local_copy
from shmemtest.protocol.supervision import Order
from shmemtest.rank.session import NativeError, Session
from shmemtest.verify.inputs import POISON, random_bits

_PING_BYTES = 8
_PINGS = 20


class _Probe:
    """The window's first half receives puts; its second half is what peers get."""

    def __init__(self, session: Session, order: BeginLinks) -> None:
        self._session, self._size, self._timeout = session, order.bytes, order.timeout
        self._launch = ctypes.CDLL(local_copy(order.library)).shmemtest_probe
        self._noise = random_bits(str(order.seed), 0, self._size // 8, 8)
        self._inbox = session.allocate(2 * self._size, symmetric=True)
        self._outbox = self._inbox + self._size
        self._received = session.allocate(self._size)

    def _pattern(self, rank: int) -> Array:
        pattern: Array = self._noise + np.uint64((rank + 1) * 0x0101010101010101)
        return pattern.view(np.uint8)

    def offer(self, rank: int) -> None:
        self._session.upload(self._outbox, self._pattern(rank))

    def take(self, step: Order) -> LinkAnswer:
        match step:
            case PutTo(peer=peer, tries=tries):
                speed = self._time(self._outbox, self._inbox, peer, tries, is_get=False)
                return LinkAnswer(speed=speed)
            case CheckPutFrom(peer=peer):
                return LinkAnswer(arrival=self._compare(self._inbox, peer))
            case GetFrom(peer=peer, tries=tries):
                self._session.call("fill", self._received, POISON, self._size)
                speed = self._time(self._received, self._outbox, peer, tries, is_get=True)
                return LinkAnswer(speed=speed, arrival=self._compare(self._received, peer))
        self._session.call("fill", self._inbox, POISON, self._size)
        return LinkAnswer()

    def close(self) -> None:
        self._session.call("free_window", self._inbox)
        self._session.call("free", self._received)

    def _time(self, local: int, remote: int, peer: int, tries: int, is_get: bool) -> Speed:
        """The best of the tries: a busy machine can slow a transfer, but never speed it up."""
        session = self._session
        session.call("mark")
        for size, repeats in [(_PING_BYTES, _PINGS), (self._size, 1)] * tries:
            pointers = map(c_void_p, (session.stream, local, remote))
            self._launch(*pointers, size, peer, is_get, repeats)
            session.call("mark")
        times = session.synchronise(self._timeout, 2 * tries)
        return Speed(
            latency_us=min(times[::2]) / _PINGS, gb_s=self._size / max(min(times[1::2]), 1e-3) / 1e3
        )

    def _compare(self, address: int, peer: int) -> Arrival:
        arrived = self._session.download(address, self._size)
        wrong = int(np.count_nonzero(arrived != self._pattern(peer)))
        return Arrival(wrong_bytes=wrong, arrived=not wrong or bool((arrived != POISON).any()))


def serve_links(session: Session, rank: int, channel: Channel, order: BeginLinks) -> None:
    probe = _Probe(session, order)
    probe.offer(rank)
    channel.send(Ready())
    while not isinstance(step := channel.receive(), EndLinks):
        try:
            answer = probe.take(step)
        except NativeError as error:
            # The rank is alive to say so, which is what tells a bad link from a bad rank.
            with suppress(NativeError):
                session.call("abandon")
            answer = LinkAnswer(failure=LinkFailure(message=str(error), hung=error.is_timeout))
        channel.send(answer)
    probe.close()
    channel.send(Ready())
