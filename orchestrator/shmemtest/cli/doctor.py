"""`shmemtest doctor`."""

from shmemtest import api
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports


@takes("doctor", api.Plan, api.Settings, Reports)
def doctor(given: Given) -> None:
    """Check that this machine has what a run needs, and say how to get what it lacks."""
    with given.command() as run:
        plan, settings = given.read(api.Plan), given.read(api.Settings)
        api.run_doctor(plan, settings=settings, recording=run.on_terminal())
