"""Applies the lint's HCCL rules to what is about to be built, and to the headers it reads."""

import re
from collections.abc import Sequence
from pathlib import Path

from shmemtest.build.builder import Builder
from shmemtest.core.chips import Chip
from shmemtest.core.resources import COLLECTIVES, NATIVE
from shmemtest.core.results import Finding
from shmemtest.core.targets import Target
from shmemtest.lint.api import lint_paths

_SYSTEM = ("/usr/include", "/usr/lib", "/usr/lib64", "/usr/local/include", "/usr/local/Ascend")
_INCLUDE_FOLDER = re.compile(r"(?:-I|-isystem|-iquote|-idirafter)(.*)")


def hccl_errors(paths: Sequence[Path], chip: Chip, include: Sequence[Path] = ()) -> list[Finding]:
    findings = lint_paths(paths, chip, hccl_only=True, include=include)
    return [finding for finding in findings if finding.severity == "error"]


def hccl_errors_behind_includes(paths: Sequence[Path], chip: Chip, target: Target) -> list[Finding]:
    """For a build that failed: the cause may be a library on the include path that wraps HCCL."""
    flags = target.compile_flags
    pairs = zip(flags, [*flags[1:], ""], strict=False)
    options = ((_INCLUDE_FOLDER.fullmatch(flag), following) for flag, following in pairs)
    names = (found[1] or following for found, following in options if found)
    folders = [Path(name).resolve() for name in names if Path(name).is_dir()]
    return hccl_errors(paths, chip, folders) if folders else []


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
