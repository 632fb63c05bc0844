"""One rank: joins SHMEM, runs the cases that the launcher sends, and tears down in order."""

import ctypes
import importlib
import math
import os
import socket
import sys
from contextlib import suppress

import numpy as np

from shmemtest.core.errors import CommandError, ExitCode, SetupError
from shmemtest.protocol.channel import Channel, memory_domain
from shmemtest.protocol.links import BeginProbes
from shmemtest.protocol.orders import (
    CallFailed,
    Closed,
    Join,
    Load,
    Reached,
    Ready,
    Refused,
    RunCase,
    Stage,
    Started,
    Stop,
)
from shmemtest.protocol.shipping import local_copy
from shmemtest.protocol.supervision import Abandoned, Role
from shmemtest.protocol.wire import prepare_readers
from shmemtest.rank.case_run import CaseRun
from shmemtest.rank.link_probe import serve_probes
from shmemtest.rank.session import NativeError, Session
from shmemtest.rank.timed_run import TimedRun
from shmemtest.rank.world import World, load_mpi

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _start(session: Session, world: World, channel: Channel) -> None:
    started = Started(
        rank=world.rank,
        host=socket.gethostname(),
        machine=memory_domain().split()[0],
        devices=session.start_runtime(),
        visible=os.environ.get("ASCEND_RT_VISIBLE_DEVICES"),
        soc=session.soc_name(),
        mpi=world.mpi.Get_library_version().partition("\n")[0].strip("\0"),
    )
    channel.send(started)


def _join(session: Session, world: World, channel: Channel, order: Join) -> None:
    session.open_device(order.devices[world.rank], order.timeout)
    channel.send(Reached(stage=Stage.JOINING))
    seconds = math.ceil(order.join_timeout)
    address, udma = order.address.encode(), order.udma
    session.call("join", world.rank, world.size, address, order.heap, seconds, udma)
    channel.send(Ready())


def _serve(world: World, channel: Channel) -> None:
    library = local_copy(channel.expect(Load).library)
    try:
        session = Session(library)
    except OSError as error:
        raise SetupError(f"cannot load the native library: {error}") from error
    try:
        _start(session, world, channel)
        _join(session, world, channel, channel.expect(Join))
        while not isinstance(order := channel.receive(), Stop):
            if isinstance(order, BeginProbes):
                serve_probes(session, world, channel, order)
            elif isinstance(order, RunCase):
                (TimedRun if order.timing else CaseRun)(session, world, channel, order).run()
        session.call("close")
    except NativeError as error:
        channel.send(
            CallFailed(message=str(error), is_timeout=error.is_timeout, in_launch=error.in_launch)
        )
        with suppress(NativeError):
            session.call("abandon")
        channel.send(Abandoned())
        channel.receive()
    channel.send(Closed())


def preload() -> None:
    """For a process that will fork the ranks: do once what each of them would."""
    for used_by_specs in ("pkgutil", "shmemtest.spec"):
        importlib.import_module(used_by_specs)
    prepare_readers()
    # Or every rank would draw the same numbers from NumPy's global generator.
    os.register_at_fork(after_in_child=np.random.seed)
    # Each rank tries again, and reports the failure.
    with suppress(ImportError, RuntimeError):
        load_mpi()


def _keep_freed_memory() -> None:
    """Or NumPy's temporaries would go back to the system, and be faulted in again."""
    mallopt = ctypes.CDLL(None).mallopt
    # The most that glibc would reach by itself. Less would slow MPI's large reductions.
    mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def main() -> None:
    _keep_freed_memory()
    try:
        world = World()
    except (ImportError, RuntimeError) as error:
        sys.exit(f"cannot start MPI: {error}")
    with suppress(ConnectionError, TimeoutError):
        channel = Channel(Role.RANK, world.rank, size=world.size)
        world.drop_files()
        try:
            _serve(world, channel)
            world.leave()
            return
        except CommandError as error:
            channel.send(Refused(message=str(error), code=error.exit_code))
        except MemoryError:
            channel.send(Refused(message="out of memory", code=ExitCode.ENVIRONMENT))
        channel.receive()
    # The launcher has hung up, and the other ranks will never join MPI's finalisation.
    os._exit(1)
