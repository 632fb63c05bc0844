"""The lint as other commands call it."""

from collections.abc import Sequence
from pathlib import Path

from shmemtest.core.chips import Chip
from shmemtest.core.errors import UsageError
from shmemtest.core.results import Finding
from shmemtest.lint.config import Overrides
from shmemtest.lint.engine import run_lint
from shmemtest.lint.rules import HCCL_RULES, SELECTABLE_RULES


def lint_paths(
    paths: Sequence[Path], chip: Chip, *, hccl_only: bool = False, include: Sequence[Path] = ()
) -> list[Finding]:
    """Lint files and folders, obeying the project's config file, baseline and suppressions.

    `hccl_only` is the ban before a build: it does not ask what git ignores, and looks for headers
    only near the files and in the `include` folders.

    Raises `UsageError` for a missing path, a bad config file, or paths that hold no file.
    Paths that the project has opted out of give no findings.
    """
    within = HCCL_RULES if hccl_only else SELECTABLE_RULES
    options = Overrides(chip=chip, include=tuple(include), use_repository=not hccl_only)
    outcome = run_lint(paths, options, within=within)
    opted_out = outcome.skipped["excluded"] or outcome.skipped["no selected rule applies"]
    if not (outcome.checked or outcome.findings or opted_out):
        raise UsageError(f"no files to lint in {', '.join(map(str, paths))}")
    return outcome.findings
