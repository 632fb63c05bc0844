"""Runs cases and programs from Python. docs/python.md is the guide."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from shmemtest.cli.options import make_options
from shmemtest.cli.site_options import placed
from shmemtest.core.chips import DEFAULT_CHIP
from shmemtest.core.errors import CommandError, SetupError, UsageError, unknown_name
from shmemtest.core.legible import for_terminal
from shmemtest.core.options import Engine, Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Location, Result, Suppression
from shmemtest.operators.loader import find_operator, forget_operators
from shmemtest.report.context import complete
from shmemtest.report.json_report import render_json
from shmemtest.report.text import finding_lines, finding_title, suppressed_count, suppressed_line
from shmemtest.runner.pipeline import Pipeline
from shmemtest.runner.program import make_program
from shmemtest.runner.program_run import WholeProgram
from shmemtest.runner.suite_run import Cases
from shmemtest.suite.document import Suite, find_suite, read_suite
from shmemtest.suite.matrix import AXES, Matrix
from shmemtest.suite.selection import expand, matrix_from_options, select

__all__ = [
    "CaseResult",
    "CommandError",
    "Finding",
    "Location",
    "Result",
    "Settings",
    "SetupError",
    "Suppression",
    "UsageError",
    "as_json",
    "explain",
    "run",
    "run_program",
]

PathName = str | os.PathLike[str]
Values = int | PathName | Iterable[int | PathName]

_OUTPUT_LINES_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to run. The fields are the command's options; None takes the suite's or the default."""

    backend: Literal["auto", "cpu", "ascend"] = "auto"
    chip: str = DEFAULT_CHIP
    engine: Engine | None = None
    seed: int | None = None
    timeout: float | None = None
    schedules: int = 1
    checks: bool = True
    auto_sync: bool = True
    mpiexec: str | None = None
    hosts: str | None = None
    interface: str | None = None
    devices: str | None = None
    strict: bool = False
    suppressions: PathName | Sequence[PathName] = ()

    def options(self, result: Result, suite: Suite | None = None) -> Options:
        if self.schedules < 1:
            raise UsageError(f"schedules is {self.schedules}; it must be at least 1")
        options = make_options(
            result,
            self.backend,
            self.chip,
            engine=self.engine,
            seed=None if self.seed is None else str(self.seed),
            timeout=None if self.timeout is None else str(self.timeout),
            suite=suite,
            no_check=not self.checks,
            no_auto_sync=not self.auto_sync,
            schedules=self.schedules,
            mpiexec=self.mpiexec or os.environ.get("SHMEMTEST_MPIEXEC"),
            suppressions=[Path(name) for name in _texts(self.suppressions)],
            strict=self.strict,
        )
        return placed(options, self.hosts, None, self.interface, self.devices)


def _texts(values: Values) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [str(value) for value in values]
    return [str(values)]


def _matrix(axes: dict[str, Values]) -> Matrix:
    texts = {axis: _texts(values) for axis, values in axes.items()}
    for axis, values in texts.items():
        if axis not in AXES:
            raise UsageError(unknown_name("argument", axis, AXES))
        if not values:
            raise UsageError(f"{axis} is empty")
    try:
        # Not by way of the command's parser, for which a comma in a path would make a list.
        folders = [str(find_operator(text, Path.cwd())) for text in texts.pop("op", ())]
    except ValueError as error:
        raise UsageError(f"op: {error}") from error
    return Matrix(matrix_from_options(texts).axes | ({"op": folders} if folders else {}))


def run(
    suite: PathName | None = None,
    *,
    keyword: str | None = None,
    shard: str | None = None,
    settings: Settings | None = None,
    **axes: Values,
) -> Result:
    """Do what `shmemtest run` does. `axes` are op, ranks, dtype, count and a suite's other keys.

    A failed case is in the result. Raises `UsageError` or `SetupError` if the run cannot go on.
    """
    forget_operators()
    overrides = _matrix(axes)
    if suite is None and "op" in axes:
        loaded = Suite([Matrix()])
    else:
        loaded = read_suite(find_suite(os.fspath(suite or "smoke")))
    result = Result("run")
    options = (settings or Settings()).options(result, loaded)
    Pipeline(options, result, Reporter()).run(
        Cases(select(expand(loaded, overrides), keyword, shard))
    )
    complete(result)
    return result


def run_program(
    *sources: PathName,
    ranks: int = 2,
    arguments: Sequence[str] = (),
    include: PathName | Sequence[PathName] = (),
    define: str | Sequence[str] = (),
    library_folders: PathName | Sequence[PathName] = (),
    libraries: str | Sequence[str] = (),
    settings: Settings | None = None,
) -> Result:
    """Do what `shmemtest exec` does. Raises as `run` does."""
    result = Result("exec")
    options = (settings or Settings()).options(result)
    if settings and settings.devices:
        raise UsageError("a program chooses its own devices; `devices` is for operators")
    program = make_program(
        _texts(sources),
        ranks,
        _texts(arguments),
        [Path(folder) for folder in _texts(include)],
        _texts(define),
        [Path(folder) for folder in _texts(library_folders)],
        _texts(libraries),
    )
    Pipeline(options, result, Reporter()).run(WholeProgram(program))
    complete(result)
    return result


def as_json(result: Result) -> dict[str, Any]:
    """Return what `--json` would hold."""
    document: dict[str, Any] = json.loads(render_json(result))
    return document


def explain(result: Result) -> str:
    """Return the findings as text, errors first, with a command that reruns each case."""
    lines = []
    for case in [*result.cases, None]:
        found = [f for f in result.findings if f.case == (case and case.id)]
        for finding in sorted(found, key=lambda finding: finding.severity != "error"):
            lines.append(f"{finding.case or 'outside any case'}  {finding_title(finding)}")
            lines += [f"  {line}" for line in finding_lines(finding)]
        if case and found:
            for rank, text in case.output.items():
                last = text.splitlines()[-_OUTPUT_LINES_SHOWN:]
                lines += [f"  [rank {rank}] {line}" for line in last]
            lines.append(f"  rerun: {case.rerun}")
        elif case and case.status != "passed":
            lines.append(f"{case.id}  {case.status} {case.reason or ''}".rstrip())
    if result.suppressed:
        lines.append(suppressed_count(result))
        lines += [f"  {suppressed_line(finding)}" for finding in result.suppressed_findings]
    lines += [f"note: {note}" for note in result.notes] if lines else []
    return for_terminal("\n".join(lines))
