"""`shmemtest lint`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shmemtest.cli.outcome import Output, command
from shmemtest.cli.parameters import Given, takes
from shmemtest.cli.reports import Reports
from shmemtest.core.chips import find_chip
from shmemtest.core.errors import UsageError
from shmemtest.core.legible import for_terminal
from shmemtest.core.results import Finding, Result
from shmemtest.core.units import plural
from shmemtest.lint.rules import SELECTABLE_RULES, expand_rules
from shmemtest.report import kinds
from shmemtest.report.github import annotation

if TYPE_CHECKING:
    from shmemtest.lint.engine import Outcome


@takes("lint", Reports)
def lint(
    given: Given,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files and folders.", readable=False)
    ],
    chip: Annotated[
        str | None, typer.Option(metavar="NAME", help="950 (the default), 910b or 310p.")
    ] = None,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULES", help="Check only these rules, or the group hccl or sync."),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="RULES", help="Leave these rules out.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave these paths out.")
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Use this, not the nearest .shmemtest-lint.yaml."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accept the findings recorded here.")
    ] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record today's findings as accepted.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Make warnings errors.")] = False,
) -> None:
    """Ban HCCL and check synchronisation in source files. Needs no compiler, MPI or NPU."""
    from shmemtest.lint import baseline as baselines
    from shmemtest.lint.config import Exclude, Options
    from shmemtest.lint.engine import run_lint

    reports = given.read(Reports)
    outputs = [
        *reports.outputs(),
        Output(write_baseline, kinds.LINT_BASELINE, baseline=write_baseline),
    ]
    with command("lint", outputs, [*paths, config, baseline]) as run:
        result = run.result
        anchors = {Path(os.path.realpath(path)) for path in [Path(), *paths]}
        options = Options(
            config=config,
            chip=None if chip is None else find_chip(chip),
            select=expand_rules(select) if select else None,
            ignore=expand_rules(ignore or []),
            exclude=tuple(Exclude.parse(glob, at) for glob in exclude or [] for at in anchors),
            baseline=baseline,
        )
        if not (options.select or SELECTABLE_RULES) - options.ignore:
            raise UsageError("--select and --ignore leave no rule to check")
        outcome = run_lint(paths, options, baseline_everything=write_baseline is not None)
        _record(outcome, result, strict)
        for finding in result.findings:
            print(annotation(finding) if reports.github else _printable(_finding_line(finding)))
        print(*result.notes, _summary(result), sep="\n", flush=True)
        if unread := sum(finding.rule == "unreadable-file" for finding in result.findings):
            raise UsageError(f"{plural(unread, 'path')} could not be checked")
        if not outcome.checked:
            raise UsageError(f"no files to lint in {', '.join(map(str, paths))}")
        if write_baseline:
            text = baselines.render_baseline(write_baseline, outcome.baselined, outcome.checked)
            run.provide(kinds.LINT_BASELINE, lambda _: text)


def _record(outcome: "Outcome", result: Result, strict: bool) -> None:
    result.findings = [replace(f, severity="error") if strict else f for f in outcome.findings]
    result.chip = ",".join(sorted(outcome.chips)) or None
    result.other_checks = len(outcome.checked)
    result.figures = {
        "files_scanned": len(outcome.checked),
        "paths_skipped": outcome.skipped.total(),
        "suppressed": outcome.suppressed,
        "baselined": outcome.baselined.total(),
    }
    if outcome.skipped:
        reasons = ", ".join(f"{why} ({count})" for why, count in sorted(outcome.skipped.items()))
        result.notes.append(f"not scanned: {reasons}")
    if stale := outcome.stale_baseline_entries:
        result.notes.append(
            f"{plural(stale, 'finding')} in the baseline can go; renew it with --write-baseline"
        )


def _finding_line(finding: Finding) -> str:
    place = finding.locations[0]
    warning = "warning: " if finding.severity == "warning" else ""
    fix = f"; fix: {finding.fix}" if finding.fix else ""
    where = f"{place.file}:{place.line}:{place.column}"
    return f"{where}: {finding.rule} {warning}{finding.message}{fix}"


def _printable(line: str) -> str:
    """Keep a file name with a line break, or with bytes that are not UTF-8, on its line."""
    return for_terminal(line if line.isprintable() else repr(line)[1:-1])


def _summary(result: Result) -> str:
    errors = sum(finding.severity == "error" for finding in result.findings)
    parts = [plural(errors, "error"), plural(len(result.findings) - errors, "warning")]
    parts += [f"{n} {name}" for name in ("suppressed", "baselined") if (n := result.figures[name])]
    return f"{plural(result.other_checks, 'file')} scanned: {', '.join(parts)}"
