"""The lint: the ban on HCCL and the synchronisation rules, from the text of the sources."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from shmemtest.core.errors import UsageError
from shmemtest.core.flags import as_list, checked
from shmemtest.core.results import Result
from shmemtest.core.units import plural
from shmemtest.lint.options import LintOptions


def run_lint(
    paths: Iterable[str | Path] | str | Path,
    *,
    options: LintOptions | None = None,
    result: Result | None = None,
    on_baseline: Callable[[str], None] | None = None,
) -> Result:
    """Do what `shmemtest lint` does. Pass a `result` to keep what was found if the call raises.

    No file is written: with `options.write_baseline`, `on_baseline` is given the file's new text.
    """
    from shmemtest.lint import engine, summary
    from shmemtest.lint.baseline import render_baseline
    from shmemtest.lint.config import Overrides

    options, result = checked(options or LintOptions(), "lint"), result or Result("lint")
    roots, renewed = [Path(path) for path in as_list(paths)], options.write_baseline
    if renewed and not on_baseline:
        raise UsageError("write_baseline needs on_baseline, which is given the text to write")
    overrides = Overrides.of(options, roots)
    outcome = engine.run_lint(roots, overrides, baseline_everything=bool(renewed))
    summary.record(outcome, result)
    if options.strict:
        result.findings = [replace(finding, severity="error") for finding in result.findings]
    if unread := sum(finding.rule == "unreadable-file" for finding in result.findings):
        raise UsageError(f"{plural(unread, 'path')} could not be checked")
    if not outcome.checked:
        raise UsageError(f"no files to lint in {', '.join(map(str, roots))}")
    if renewed and on_baseline:
        on_baseline(render_baseline(renewed, outcome.baselined, outcome.checked))
    return result
