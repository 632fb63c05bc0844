"""`shmemtest wrap`."""

from typing import Annotated

import typer

from shmemtest.cli import options as option
from shmemtest.cli.env import ModelledChip
from shmemtest.cli.exec import ProgramTimeout
from shmemtest.cli.outcome import (
    GithubOption,
    HtmlOption,
    JsonOption,
    JunitOption,
    SarifOption,
    command,
    run_reports,
)
from shmemtest.core.chips import DEFAULT_CHIP


def wrap(
    words: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", show_default=False)],
    chip: ModelledChip = DEFAULT_CHIP,
    timeout: ProgramTimeout = None,
    seed: option.Seed = None,
    schedules: option.Schedules = 1,
    no_check: option.NoCheck = False,
    no_auto_sync: option.NoAutoSync = False,
    trace: option.Trace = None,
    suppressions: option.Suppressions = None,
    write_baseline: option.WriteBaseline = None,
    strict: option.Strict = False,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
    sarif: SarifOption = None,
    github: GithubOption = False,
) -> None:
    """Run a command, such as a project's own run.sh, and check all that uses the CPU model.

    The command gets the environment of `shmemtest env`, so it may build too. Each SHMEM job, or
    program without SHMEM, is one case.
    """
    reports = run_reports(json, junit, html, sarif, trace, write_baseline)
    with command("wrap", reports, inputs=words) as run:
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.runner.command_run import WrappedCommand
        from shmemtest.runner.pipeline import Pipeline

        result, reporter = run.result, TerminalReporter(github)
        options = option.make_options(
            result,
            "cpu",
            chip,
            seed=seed,
            timeout=timeout,
            no_check=no_check,
            no_auto_sync=no_auto_sync,
            schedules=schedules,
            trace=trace,
            suppressions=suppressions,
            write_baseline=write_baseline,
            strict=strict,
        )
        run.summarise = reporter.summarise
        Pipeline(options, result, reporter).run(WrappedCommand(words))
