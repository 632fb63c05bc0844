"""`shmemtest build`."""

from pathlib import Path

from shmemtest.cli import options as option
from shmemtest.cli.outcome import JsonOption, JunitOption, command, standard_reports
from shmemtest.core.chips import DEFAULT_CHIP


def build(
    op: option.Op = None,
    backend: option.BackendName = "auto",
    chip: option.ChipName = DEFAULT_CHIP,
    engine: option.EngineName = None,
    no_auto_sync: option.NoAutoSync = False,
    json: JsonOption = None,
    junit: JunitOption = None,
) -> None:
    """Compile the operators for a back end and chip. Needs no device."""
    with command("build", standard_reports(json, junit)) as run:
        from shmemtest.operators.loader import shipped_operators
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.runner.build_only import BuildOnly
        from shmemtest.runner.pipeline import Pipeline
        from shmemtest.suite.selection import matrix_from_options

        result, reporter = run.result, TerminalReporter()
        run.summarise = reporter.summarise
        options = option.make_options(
            result, backend, chip, engine=engine, no_auto_sync=no_auto_sync
        )
        chosen = matrix_from_options({"op": op}).axes.get("op", shipped_operators().values())
        Pipeline(options, result, reporter).run(BuildOnly([Path(folder) for folder in chosen]))
