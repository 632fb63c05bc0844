"""One rank: joins SHMEM, runs the cases that the launcher sends, and tears down in order."""

import math
import os
import socket
import sys
from contextlib import suppress

from shmemtest.core.errors import CommandError, ExitCode, SetupError
from shmemtest.launch.channel import Channel, Message
from shmemtest.launch.shipping import local_copy
from shmemtest.rank.case_run import CaseRun
from shmemtest.rank.link_probe import serve_links
from shmemtest.rank.session import NativeError, Session
from shmemtest.rank.timed_run import TimedRun
from shmemtest.rank.world import World


def _start(session: Session, world: World, channel: Channel) -> None:
    channel.send(
        "started",
        host=socket.gethostname(),
        devices=session.start_runtime(),
        visible=os.environ.get("ASCEND_RT_VISIBLE_DEVICES"),
        soc=session.soc_name(),
        mpi=world.mpi.Get_library_version().partition("\n")[0].strip("\0"),
    )


def _join(session: Session, world: World, channel: Channel, order: Message) -> None:
    session.call("open_device", order["devices"][world.rank], math.ceil(order["timeout"]))
    channel.send("stage", stage="joining SHMEM")
    seconds = math.ceil(order["join_timeout"])
    address, udma = order["address"].encode(), order["engine"] == "udma"
    session.call("join", world.rank, world.size, address, order["heap"], seconds, udma)
    channel.send("ready")


def _serve(world: World, channel: Channel) -> None:
    library = local_copy(channel.receive()["library"])
    try:
        session = Session(library)
    except OSError as error:
        raise SetupError(f"cannot load the native library: {error}") from error
    try:
        _start(session, world, channel)
        _join(session, world, channel, channel.receive())
        while (order := channel.receive())["type"] != "stop":
            if order["type"] == "links":
                serve_links(session, world.rank, channel, order)
            else:
                (TimedRun if "timing" in order else CaseRun)(session, world, channel, order).run()
        session.call("close")
    except NativeError as error:
        channel.send("failed", message=str(error), call=error.call, timeout=error.is_timeout)
        with suppress(NativeError):
            session.call("abandon")
        channel.send("abandoned")
        channel.receive()
    channel.send("closed")


def main() -> None:
    try:
        world = World()
    except (ImportError, RuntimeError) as error:
        sys.exit(f"cannot start MPI: {error}")
    with suppress(ConnectionError, TimeoutError):
        channel = Channel("rank", world.rank, size=world.size)
        world.drop_files()
        try:
            _serve(world, channel)
            world.barrier()
            return
        except CommandError as error:
            channel.send("error", message=str(error), code=error.exit_code)
        except MemoryError:
            channel.send("error", message="out of memory", code=ExitCode.ENVIRONMENT)
        channel.receive()
    # The launcher has hung up, and the other ranks will never join MPI's finalisation.
    os._exit(1)


main()
