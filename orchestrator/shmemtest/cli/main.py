"""The `shmemtest` command."""

import typer

from shmemtest.cli import lint

app = typer.Typer(
    help="Test SHMEM collective kernels for Ascend NPUs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("lint")(lint.lint)


@app.callback()
def _options() -> None:
    pass


def main() -> None:
    app(prog_name="shmemtest")
