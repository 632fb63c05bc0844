"""The `shmemtest` command."""

import sys
from functools import partial
from typing import Annotated

import typer

from shmemtest.cli import (
    bench,
    bisect,
    bringup,
    build,
    doctor,
    env,
    exec,
    explain,
    lint,
    new,
    plan,
    report,
    run,
    wrap,
)
from shmemtest.cli.help import GroupedCommand
from shmemtest.cli.streams import guarded_streams
from shmemtest.core.startup import collect_garbage_rarely

app = typer.Typer(
    help="Test SHMEM collective kernels for Ascend NPUs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_command = partial(app.command, cls=GroupedCommand)
_command("run")(run.run)
_command("exec", cls=exec.ExecCommand)(exec.execute)
# What follows the command's name is the command's, with or without --.
_command("wrap", context_settings={"allow_interspersed_args": False})(wrap.wrap)
_command("env")(env.env)
_command("new")(new.new)
_command("bisect", cls=bisect.BisectCommand)(bisect.bisect)
_command("bench")(bench.bench)
_command("bringup")(bringup.bringup)
_command("doctor")(doctor.doctor)
_command("report")(report.report)
_command("build")(build.build)
_command("lint")(lint.lint)
_command("explain")(explain.explain)
app.add_typer(plan.app, name="plan")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"shmemtest {version('shmemtest')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    collect_garbage_rarely()
    # Typer would prepare the options of every command.
    if chosen := [each for each in app.registered_commands if [each.name] == sys.argv[1:2]]:
        app.registered_commands, app.registered_groups = chosen, []
    with guarded_streams():
        app(prog_name="shmemtest")
