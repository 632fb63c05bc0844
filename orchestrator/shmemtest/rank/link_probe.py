"""One rank's part in bring-up's tests of its card and its links."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_void_p

import numpy as np

from shmemtest.core.dtypes import Array
from shmemtest.protocol import links
from shmemtest.protocol.channel import Channel
from shmemtest.protocol.links import Answer, Damage
from shmemtest.protocol.orders import Reached, Ready, Stage
from shmemtest.protocol.shipping import local_copy
from shmemtest.rank.memory_probe import gb_s, probe_memory
from shmemtest.rank.session import NativeError, Session
from shmemtest.rank.world import World
from shmemtest.verify.inputs import POISON, random_bits

_PING_BYTES = 8
_PINGS = 20
# The `ways` of collectives/probes/link/kernel.cpp.
_PUT, _GET = 1, 2


class _Probe:
    """Memory that is to receive is poisoned, at the start and again after each check."""

    def __init__(self, session: Session, world: World, order: links.BeginProbes) -> None:
        self._session, self._rank = session, world.rank
        self._size, self._timeout = order.bytes, order.timeout
        self._share = links.share_bytes(self._size, world.size)
        self._kernels = ctypes.CDLL(local_copy(order.library))
        self._noise = random_bits(str(order.seed), 0, self._size // 8, 8)
        window_bytes = links.probe_window_bytes(self._size, world.size)
        self._inbox = session.allocate(window_bytes, symmetric=True)
        self._outbox = self._inbox + self._size
        self._shares = self._outbox + self._size
        self._peers = self._shares + world.size * self._share
        self._fetched = session.allocate(self._size)
        session.call("fill", self._inbox, POISON, window_bytes)
        session.call("fill", self._fetched, POISON, self._size)
        session.upload(self._outbox, self._pattern(world.rank, self._size))

    def close(self) -> None:
        self._session.call("free_window", self._inbox)
        self._session.call("free", self._fetched)

    def take(self, step: links.Step, heartbeat: Callable[[], None]) -> Answer:
        answer = Answer(gb_s={}, latency_us={}, damage=[])
        match step:
            case links.CopyOnCard():
                return probe_memory(self._session, self._rank, step, self._timeout, heartbeat)
            case links.PutTo():
                self._time_link(answer, "put", _PUT, step.peer, step.tries)
            case links.GetFrom():
                self._check(answer, "put", self._inbox, self._size, step.peer)
                self._time_link(answer, "get", _GET, step.peer, step.tries)
                self._check(answer, "get", self._fetched, self._size, step.peer)
            case links.SwapWith():
                swap = self._transfer(_PUT | _GET, step.peer, self._size, 1)
                answer.gb_s["both"] = gb_s(self._size, self._best(step.tries, swap)[0])
                self._check(answer, "get", self._fetched, self._size, step.peer)
            case links.CheckPutFrom():
                self._check(answer, "put", self._inbox, self._size, step.peer)
            case links.PutToAll():
                answer.gb_s["all_pairs"] = self._put_to_all(step)
            case links.CheckShares():
                for peer in step.peers:
                    self._check(answer, "put", self._shares + peer * self._share, self._share, peer)
        return answer

    def _pattern(self, rank: int, size: int) -> Array:
        # Each rank has its own, so that data from the wrong one is wrong.
        own = np.uint64((rank + 1) * 0x9E3779B97F4A7C15 % 2**64)
        pattern: Array = self._noise[: size // 8] + own
        return pattern.view(np.uint8)

    def _check(self, answer: Answer, test: str, address: int, size: int, peer: int) -> None:
        data = self._session.download(address, size)
        self._session.call("fill", address, POISON, size)
        if wrong := int(np.count_nonzero(data != self._pattern(peer, size))):
            arrived = bool((data != POISON).any())
            answer.damage.append(
                Damage(peer=peer, test=test, wrong_bytes=wrong, of_bytes=size, arrived=arrived)
            )

    def _pointers(self, *addresses: int) -> list[c_void_p]:
        session = self._session
        return [c_void_p(session.stream), *(c_void_p(session.pointer(at)) for at in addresses)]

    def _transfer(self, ways: int, peer: int, size: int, repeats: int) -> Callable[[], object]:
        pointers = self._pointers(self._inbox, self._outbox, self._fetched)
        return lambda: self._kernels.shmemtest_probe(*pointers, size, peer, ways, repeats)

    def _best(self, tries: int, *launches: Callable[[], object]) -> list[float]:
        """The fewest microseconds that each launch took."""
        self._session.call("mark")
        for launch in launches * tries:
            launch()
            self._session.call("mark")
        times = self._session.synchronise(self._timeout, len(launches) * tries)
        return [min(times[number :: len(launches)]) for number in range(len(launches))]

    def _time_link(self, answer: Answer, test: str, way: int, peer: int, tries: int) -> None:
        pings = self._transfer(way, peer, _PING_BYTES, _PINGS)
        pinging, moving = self._best(tries, pings, self._transfer(way, peer, self._size, 1))
        answer.latency_us[test] = round(pinging / _PINGS, 3)
        answer.gb_s[test] = gb_s(self._size, moving)

    def _put_to_all(self, step: links.PutToAll) -> float:
        # Each rank starts with the next one, or all would begin with the same receiver.
        peers = sorted(step.peers, key=lambda peer: peer < self._rank)
        self._session.upload(self._peers, np.array(peers, np.int32))
        share = self._shares + self._rank * self._share
        pointers = self._pointers(share, self._outbox, self._peers)
        cores = min(len(peers), self._session.chip().vector_cores)

        def line_up() -> None:
            if step.in_step:
                self._session.call("enqueue_barrier")

        def send() -> None:
            self._kernels.shmemtest_probe_all(*pointers, self._share, len(peers), cores)

        return gb_s(self._share * len(peers), self._best(step.tries, line_up, send)[1])


def serve_probes(
    session: Session, world: World, channel: Channel, order: links.BeginProbes
) -> None:
    def heartbeat() -> None:
        channel.send(Reached(stage=Stage.TESTING_CARD))

    probe = _Probe(session, world, order)
    channel.send(Ready())
    while not isinstance(step := channel.receive(), links.EndProbes):
        if not isinstance(step, links.Step):
            channel.send(links.Inventoried(inventory=session.inventory(world.rank)))
            continue
        try:
            answer = probe.take(step, heartbeat)
        except NativeError as error:
            # The rank is alive to say so, which is what tells a bad link from a bad rank.
            with suppress(NativeError):
                session.call("abandon")
            failure = links.Failure(message=str(error), hung=error.is_timeout)
            answer = Answer(gb_s={}, latency_us={}, damage=[], failure=failure)
        channel.send(answer)
    probe.close()
    channel.send(Ready())
