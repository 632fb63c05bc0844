"""Applies the lint's HCCL rules to what is about to be built."""

from collections.abc import Sequence
from pathlib import Path

from shmemtest.chips import Chip
from shmemtest.lint.api import lint_paths
from shmemtest.results import Finding


def hccl_errors(paths: Sequence[Path], chip: Chip) -> list[Finding]:
    return [f for f in lint_paths(paths, chip, hccl_only=True) if f.severity == "error"]
