"""`shmemtest lint`."""

from pathlib import Path
from typing import Annotated

import typer

from shmemtest import api
from shmemtest.cli.outcome import Output, command
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports
from shmemtest.report import kinds
from shmemtest.report.lint_text import lint_lines


@takes("lint", api.LintOptions, Reports)
def lint(
    given: Given,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files and folders.", readable=False)
    ],
) -> None:
    """Ban HCCL and check synchronisation in source files. Needs no compiler, MPI or NPU."""
    options, reports = given.read(api.LintOptions), given.read(Reports)
    renewed = Output(options.write_baseline, kinds.LINT_BASELINE, baseline=options.write_baseline)
    inputs = [*paths, options.config, options.baseline, options.compile_commands]
    with command("lint", [*reports.outputs(), renewed], inputs) as run:

        def provide(text: str) -> None:
            run.provide(kinds.LINT_BASELINE, lambda _: text)

        try:
            api.run_lint(paths, options=options, result=run.result, on_baseline=provide)
        finally:
            # A file that could not be read does not hide the findings in the others.
            if run.result.figures:
                print(*lint_lines(run.result, reports.github), sep="\n", flush=True)
