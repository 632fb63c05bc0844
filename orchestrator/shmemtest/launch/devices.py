"""Gives each rank a device of its host, and refuses cards that cannot do the run."""

from collections import Counter
from collections.abc import Sequence

from shmemtest.core.chips import find_chip
from shmemtest.core.cluster import UNKNOWN, Seat
from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.units import plural
from shmemtest.protocol.orders import Device, Started

_NO_SUPER_POD = 0xFFFFFFFF
_NO_SERVER = (0x3FF, 0xFFFF)
# A 910B's cards are wired to each other in groups of this many.
_GROUP_OF_910B = 8


def check_chip(seen: Started, options: Options, device: int = 0) -> None:
    """A launch of more blocks than the card has cores would hang at its first barrier."""
    if not seen.soc.lower().startswith(f"ascend{options.chip.name}"):
        raise SetupError(
            f"{seen.host} has an {seen.soc or 'unknown chip'}, but --chip is "
            f"{options.chip.name}; pass the chip that it has"
        )
    listed = find_chip(seen.soc)
    asked = seen.devices[device].vector_cores if device < len(seen.devices) else None
    if (cores := asked or listed.vector_cores) < options.chip.vector_cores:
        own = seen.soc if cores == listed.vector_cores else f"{seen.soc}:{cores}"
        raise SetupError(
            f"{seen.host} has an {seen.soc} with {cores} vector cores, but --chip is "
            f"{options.chip.option}, with {options.chip.vector_cores}; pass --chip {own}"
        )


def _why_apart(ends: Sequence[tuple[Started, Device]], is_910b: bool) -> str | None:
    """SHMEM's own rule for the peers whose memory it maps. It leaves out the others in silence."""
    pods = [None if d.super_pod is None else d.super_pod & _NO_SUPER_POD for _, d in ends]
    servers = [
        seen.machine if device.server is None or device.server in _NO_SERVER else device.server
        for seen, device in ends
    ]
    if servers[0] == servers[1]:
        groups = {d.driver_id // _GROUP_OF_910B for _, d in ends if d.driver_id is not None}
        if is_910b and len(groups) > 1:
            return (
                f"a 910B reaches only the cards of its own group of {_GROUP_OF_910B}; "
                "run each group apart, with --devices 0-7 and --devices 8-15"
            )
        return None
    # A CANN that cannot tell a 950's super-pod may still be in one.
    if pods[0] == pods[1] != _NO_SUPER_POD and (pods[0] is not None or not is_910b):
        return None
    return (
        "they are in different servers, and not in one super-pod; "
        "run each server or super-pod apart"
    )


def _check_reach(started: Sequence[Started], seats: Sequence[Seat], options: Options) -> None:
    ends = [(s, s.devices[seat.logical_device]) for s, seat in zip(started, seats, strict=True)]
    first_on_host: dict[str, int] = {}
    for seat in seats:
        for other in {0, first_on_host.setdefault(seat.host, seat.rank)}:
            if why := _why_apart([ends[other], ends[seat.rank]], options.chip.name == "910b"):
                raise SetupError(
                    f"{seats[other]} and {seat} cannot reach each other by "
                    f"{options.engine.upper()}: {why}"
                )


def assign_devices(started: Sequence[Started], options: Options) -> list[Seat]:
    """Logical ids count from 0 through the devices in ASCEND_RT_VISIBLE_DEVICES."""
    placement = options.placement
    on_host = Counter(seen.host for seen in started)
    taken: Counter[str] = Counter()
    seats = []
    for seen in started:
        host, visible = seen.host, seen.visible if options.backend == "ascend" else None
        limit = f" with ASCEND_RT_VISIBLE_DEVICES={visible}" if visible is not None else ""
        has = f"{host} has {plural(len(seen.devices), 'device')}{limit}"
        usable = placement.devices or range(len(seen.devices))
        if len(usable) < on_host[host]:
            why = f"--devices names {len(usable)}" if placement.devices else has
            raise SetupError(
                f"{plural(on_host[host], 'rank')} on {host} need a device each, but {why}; "
                "use fewer --ranks"
            )
        logical = placement.pinned[seen.rank] if placement.pinned else usable[taken[host]]
        if logical >= len(seen.devices):
            raise SetupError(f"--devices names device {logical}, but {has}")
        check_chip(seen, options, logical)
        taken[host] += 1
        physical = seen.devices[logical].physical_id
        seats.append(
            Seat(seen.rank, host, logical, UNKNOWN if physical is None else physical, seen.soc)
        )
    if options.backend == "ascend":
        _check_reach(started, seats, options)
    return seats
