"""Gives each rank a device of its host."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from shmemtest.core.chips import find_chip
from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.units import plural
from shmemtest.protocol.orders import Started


class DeviceRow(TypedDict):
    """A rank's line in the reports."""

    rank: int
    host: str
    logical_device: int
    physical_device: int
    soc: str


def check_chip(seen: Started, options: Options) -> None:
    if not seen.soc.lower().startswith(f"ascend{options.chip.name}"):
        raise SetupError(
            f"{seen.host} has an {seen.soc or 'unknown chip'}, but --chip is "
            f"{options.chip.name}; pass the chip that it has"
        )
    if (cores := find_chip(seen.soc).vector_cores) < options.chip.vector_cores:
        raise SetupError(
            f"{seen.host} has an {seen.soc} with {cores} vector cores, but --chip is "
            f"{options.chip.option}, with {options.chip.vector_cores}; pass --chip {seen.soc}"
        )


def assign_devices(started: Sequence[Started], options: Options) -> list[DeviceRow]:
    """Logical ids count from 0 through the devices in ASCEND_RT_VISIBLE_DEVICES."""
    on_host = Counter(seen.host for seen in started)
    taken: Counter[str] = Counter()
    table: list[DeviceRow] = []
    for seen in started:
        host, visible = seen.host, seen.visible if options.backend == "ascend" else None
        limit = f" with ASCEND_RT_VISIBLE_DEVICES={visible}" if visible is not None else ""
        has = f"{host} has {plural(seen.devices, 'device')}{limit}"
        usable = options.placement.devices or range(seen.devices)
        if len(usable) < on_host[host]:
            why = f"--devices names {len(usable)}" if options.placement.devices else has
            raise SetupError(
                f"{plural(on_host[host], 'rank')} on {host} need a device each, but {why}; "
                "use fewer --ranks"
            )
        logical = usable[taken[host]]
        if logical >= seen.devices:
            raise SetupError(f"--devices names device {logical}, but {has}")
        check_chip(seen, options)
        taken[host] += 1
        ids = visible.split(",") if visible else []
        physical = (
            int(ids[logical]) if logical < len(ids) and ids[logical].strip().isdigit() else logical
        )
        table.append(
            {
                "rank": seen.rank,
                "host": host,
                "logical_device": logical,
                "physical_device": physical,
                "soc": seen.soc,
            }
        )
    return table
