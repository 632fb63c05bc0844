"""`shmemtest doctor`."""

from shmemtest.cli import options as option
from shmemtest.cli import site_options as site
from shmemtest.cli.outcome import HtmlOption, JsonOption, JunitOption, command, standard_reports
from shmemtest.core.chips import DEFAULT_CHIP


def doctor(
    ranks: site.RankCount = None,
    backend: option.BackendName = "auto",
    chip: option.ChipName = DEFAULT_CHIP,
    engine: option.EngineName = None,
    mpiexec: option.Mpiexec = None,
    hosts: site.Hosts = None,
    hostfile: site.Hostfile = None,
    interface: site.Interface = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
) -> None:
    """Check that this machine has what a run needs, and say how to get what it lacks."""
    with command("doctor", standard_reports(json, junit, html), [hostfile]) as run:
        from shmemtest.bringup.doctor import Doctor
        from shmemtest.report.terminal import TerminalReporter

        reporter = TerminalReporter()
        options = option.make_options(run.result, backend, chip, engine=engine, mpiexec=mpiexec)
        options = site.placed(options, hosts, hostfile, interface)
        run.summarise = reporter.summarise
        Doctor(options, run.result, reporter, ranks).run()
