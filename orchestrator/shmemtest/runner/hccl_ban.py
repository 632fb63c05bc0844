"""Applies the lint's HCCL rules to what is about to be built, and to the headers it reads."""

from collections.abc import Sequence
from pathlib import Path

from shmemtest.build.builder import Builder
from shmemtest.core.chips import Chip
from shmemtest.core.resources import COLLECTIVES, NATIVE
from shmemtest.core.results import Finding
from shmemtest.core.targets import Target
from shmemtest.lint.api import lint_paths

_SYSTEM = ("/usr/include", "/usr/lib", "/usr/lib64", "/usr/local/include", "/usr/local/Ascend")


def hccl_errors(paths: Sequence[Path], chip: Chip) -> list[Finding]:
    return [f for f in lint_paths(paths, chip, hccl_only=True) if f.severity == "error"]


def hccl_errors_in_headers(
    linted: Sequence[Path], builder: Builder, target: Target
) -> list[Finding]:
    """Lint the user's files that a finished build read from outside the paths already linted."""
    toolchain = builder.toolchain
    others = (*linted, NATIVE, COLLECTIVES, *map(Path, _SYSTEM), *toolchain.vendor_folders())
    left_out = [path.resolve() for path in others]
    read = dict.fromkeys(path.resolve() for path in builder.files_read(target))
    headers = [path for path in read if not any(map(path.is_relative_to, left_out))]
    # With the sources again, because an object may be declared in one file and used in another.
    return hccl_errors([*linted, *headers], toolchain.chip) if headers else []
