"""`shmemtest bringup`."""

import re
from typing import Annotated

import typer

from shmemtest.cli import options as option
from shmemtest.cli import site_options as site
from shmemtest.cli.outcome import HtmlOption, JsonOption, JunitOption, command, standard_reports
from shmemtest.core.chips import DEFAULT_CHIP
from shmemtest.core.options import parse_timeout
from shmemtest.core.units import round_up

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}


def _duration(text: str) -> float | None:
    number, unit = re.findall(r"^(.*?)\s*(s|min|m|h|)$", text.strip(), re.DOTALL)[0]
    return parse_timeout(number) * _SECONDS_IN[unit]


def bringup(
    ranks: site.RankCount = None,
    link_size: Annotated[
        str, typer.Option(metavar="BYTES", help="Size of the transfers that time a link.")
    ] = "4M",
    min_bandwidth: Annotated[
        float | None,
        typer.Option(metavar="GB/S", min=0, help="Judge links by this, not by their peers."),
    ] = None,
    soak: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Then repeat the collectives for 90s, 10m or 2h."),
    ] = None,
    backend: Annotated[
        str, typer.Option(metavar="ascend|cpu", help="The CPU model is used only if asked for.")
    ] = "ascend",
    chip: option.ChipName = DEFAULT_CHIP,
    engine: option.EngineName = None,
    timeout: option.Timeout = "20",
    seed: option.Seed = None,
    no_check: option.NoCheck = False,
    mpiexec: option.Mpiexec = None,
    hosts: site.Hosts = None,
    hostfile: site.Hostfile = None,
    interface: site.Interface = None,
    devices: site.Devices = None,
    inject: site.Inject = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
) -> None:
    """Check every card and link of a machine, and name the one at fault.

    The stages are doctor, init, links, barrier, collectives and soak; the first to fail ends it.
    """
    with command("bringup", standard_reports(json, junit, html), [hostfile]) as run:
        from shmemtest.bringup.stages import Bringup, Plan
        from shmemtest.report.bringup_text import BringupReporter
        from shmemtest.suite.matrix import whole_number

        reporter = BringupReporter(run.result)
        backend = "ascend" if backend == "auto" else backend
        options = option.make_options(
            run.result,
            backend,
            chip,
            engine=engine,
            seed=seed,
            timeout=timeout,
            no_check=no_check,
            mpiexec=mpiexec,
        )
        options = site.placed(options, hosts, hostfile, interface, devices, inject)
        size = option.parsed("--link-size", link_size, whole_number(4 << 10, 256 << 20), 0)
        plan = Plan(
            ranks,
            round_up(size, 512),
            min_bandwidth,
            option.parsed("--soak", soak, _duration, None),
        )
        run.summarise = reporter.summarise
        Bringup(plan, options, run.result, reporter).run()
