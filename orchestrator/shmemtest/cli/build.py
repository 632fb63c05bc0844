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
        from shmemtest.build.builder import Builder
        from shmemtest.operators.loader import operator_target, shipped_operators
        from shmemtest.report.terminal import TerminalReporter
        from shmemtest.runner.hccl_ban import hccl_errors, hccl_errors_in_headers
        from shmemtest.suite.selection import matrix_from_options

        result, reporter = run.result, TerminalReporter()
        run.summarise = reporter.summarise
        options = option.make_options(
            result, backend, chip, engine=engine, no_auto_sync=no_auto_sync
        )
        chosen = matrix_from_options({"op": op}).axes.get("op", shipped_operators().values())
        folders = [Path(folder) for folder in chosen]
        result.findings = hccl_errors(folders, options.chip)
        if not result.findings:
            builder = Builder(options, reporter.building)
            targets = [operator_target(folder, options.engine) for folder in folders]
            built = builder.build(targets)
            for folder, operator in zip(folders, targets, strict=True):
                result.findings += hccl_errors_in_headers([folder], builder, operator)
        reporter.finished(None, result.findings)
        if not result.findings:
            target = f"the {options.chip.name}, back end {options.backend}"
            for folder, library in zip(folders, built, strict=True):
                reporter.line(f"built {folder.name} for {target}: {library}")
            result.other_checks = len(built)
