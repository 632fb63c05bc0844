"""`shmemtest bringup`."""

from shmemtest import api
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports


@takes("bringup", api.Plan, api.Settings, Reports)
def bringup(given: Given) -> None:
    """Check every card and link of a machine, and name the one at fault.

    The stages are doctor, init, links, barrier, collectives and soak; the first to fail ends it.
    """
    with given.command() as run:
        from shmemtest.report.bringup_text import BringupReporter

        plan, settings = given.read(api.Plan), given.read(api.Settings)
        recording = run.on_terminal(BringupReporter(run.result))
        api.run_bringup(plan, settings=settings, recording=recording)
