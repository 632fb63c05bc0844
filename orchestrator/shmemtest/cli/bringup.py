"""`shmemtest bringup`."""

from shmemtest import api
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports


@takes("bringup", api.Plan, api.Settings, Reports)
def bringup(given: Given) -> None:
    """Check every card and link of a machine, and name the one at fault.

    The cards' memory and the links are all tested, alone and under load, whatever is found. The
    collectives follow only if those are sound.
    """
    with given.command(renews=given.text(api.Plan, "baseline")) as run:
        from shmemtest.report.bringup_text import BringupReporter

        plan, settings = given.read(api.Plan), given.read(api.Settings)
        recording = run.on_terminal(BringupReporter(run.result, plan.detail))
        api.run_bringup(plan, settings=settings, recording=recording)
