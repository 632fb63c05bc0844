"""One rank: joins SHMEM, runs the cases that the launcher sends, and tears down in order."""

import math
import os
import sys
from contextlib import suppress

from shmemtest.errors import CommandError, ExitCode, SetupError
from shmemtest.launch.channel import Channel, Message
from shmemtest.rank.case_run import CaseRun
from shmemtest.rank.session import NativeError, Session
from shmemtest.rank.timed_run import TimedRun
from shmemtest.rank.world import World


def _join(session: Session, world: World, channel: Channel, order: Message) -> None:
    device = world.rank_on_host()
    visible = session.start_runtime()
    if device >= visible:
        limit = os.environ.get("ASCEND_RT_VISIBLE_DEVICES")
        why = f" with ASCEND_RT_VISIBLE_DEVICES={limit}" if limit else ""
        raise SetupError(f"{world.size} ranks need a device each, and {visible} are visible{why}")
    soc = session.soc_name()
    if not soc.lower().startswith(f"ascend{order['chip']}"):
        raise SetupError(
            f"the device is an {soc}, but the kernels were built for --chip {order['chip']}"
        )
    session.call("open_device", device, math.ceil(order["timeout"]))
    channel.send("stage", stage="joining SHMEM")
    seconds = math.ceil(order["join_timeout"])
    address, udma = order["address"].encode(), order["engine"] == "udma"
    session.call("join", world.rank, world.size, address, order["heap"], seconds, udma)
    channel.send("ready")


def _serve(world: World, channel: Channel) -> None:
    order = channel.receive()
    try:
        session = Session(order["library"])
    except OSError as error:
        raise SetupError(f"cannot load the native library: {error}") from error
    try:
        _join(session, world, channel, order)
        while (order := channel.receive())["type"] == "case":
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
    with suppress(ConnectionError):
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
