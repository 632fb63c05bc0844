"""`shmemtest build`."""

from shmemtest import api
from shmemtest.cli.parameters import CaseFlags, Given, takes
from shmemtest.cli.reports import Reports


@takes("build", CaseFlags(only=("op",)), api.Settings, Reports)
def build(given: Given) -> None:
    """Compile operators for a back end and chip; by default, all. Needs no device."""
    with given.command() as run:
        api.build(settings=given.read(api.Settings), recording=run.on_terminal(), **given.axes())
