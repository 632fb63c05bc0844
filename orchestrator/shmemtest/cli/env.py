"""`shmemtest env`."""

import sys

import typer

from shmemtest import api
from shmemtest.api.programs import environment_script
from shmemtest.cli.parameters import Given, takes


class _OnStandardError(api.Reporter):
    def building(self, what: str, done: int, total: int) -> None:
        if done == 0:
            print(f"building {what}", file=sys.stderr)


@takes("env", api.Settings)
def env(given: Given) -> None:
    """Print what set_env.sh would set, for a stand-in CANN that builds for the CPU model.

    Use it as: eval "$(shmemtest env --chip 950)"
    """
    try:
        recording = api.Recording(api.Result("env"), _OnStandardError())
        script = environment_script(given.read(api.Settings), recording)
    except api.CommandError as error:
        print(f"error: {error}", file=sys.stderr)
        # The shell sees only what is printed, and `eval` of nothing would succeed.
        print("false")
        raise typer.Exit(int(error.exit_code)) from error
    print(script, end="")
