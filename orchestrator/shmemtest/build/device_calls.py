"""Keeps kernels from calling into another source file.

Such a call would link to that file's host pass, whose memory accesses the checker cannot see. Each
candidate is renamed to a symbol that nothing defines, so the linker objects if a kernel reaches it.
"""

import re
from pathlib import Path

from shmemtest.build.tools import ToolFailed, run_tool

_PREFIX = "shmemtest_elsewhere."
_REFERENCE = re.compile(
    rf"^(?:\S*ld: )?(.*?):? undefined reference to `{_PREFIX}(\S+)'", re.MULTILINE
)


def _symbols(nm: str, file: Path, kinds: str) -> set[str]:
    rows = (line.split() for line in run_tool([nm, "--portability", file]).splitlines())
    return {row[0] for row in rows if len(row) > 1 and row[1] in kinds}


def sever(host: list[Path], device: list[Path], nm: str, objcopy: str) -> None:
    if len(host) < 2:
        return
    functions = set().union(*(_symbols(nm, file, "TW") for file in host))
    for file in device:
        if crossing := sorted(functions & _symbols(nm, file, "U")):
            run_tool(
                [objcopy, *(f"--redefine-sym={name}={_PREFIX}{name}" for name in crossing), file]
            )


def explain(failure: ToolFailed) -> ToolFailed:
    callers = {symbol: at for at, symbol in _REFERENCE.findall(failure.output)}
    lines = [
        f"{at}: error: a kernel calls {run_tool(['c++filt', symbol]).strip()}, which another "
        "source file defines; move it to a header, as an inline function"
        for symbol, at in callers.items()
    ]
    return ToolFailed("\n".join(lines)) if lines else failure
