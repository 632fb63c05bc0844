"""What a binary was built from. It carries that itself, so it may be built now and run later."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

from shmemtest.build.cache import digest_contents
from shmemtest.core.resources import NATIVE
from shmemtest.core.tools import ToolFailed, run_tool

_SECTION = ".shmemtest.origin"
_ENTRY = re.compile(r"origin:(\S+)")


@dataclass(frozen=True)
class Origin:
    source: str
    # The user's headers that it read.
    headers: tuple[str, ...]
    # The chip that its device code is for, if it was compiled as Ascend C.
    chip: str | None
    # The model's headers hold code, which must match the model that runs.
    model: str | None


@cache
def model_version() -> str:
    return digest_contents(sorted((NATIVE / "model" / "include").rglob("*.h")))


def record_origin(objcopy: str, binary: Path, origin: Origin) -> None:
    """The linker joins the sections of all the objects."""
    text = quote(json.dumps(astuple(origin)))
    with tempfile.NamedTemporaryFile("w") as entry:
        entry.write(f"origin:{text}\0")
        entry.flush()
        run_tool([objcopy, f"--add-section={_SECTION}={entry.name}", binary])


def read_origins(binaries: Iterable[Path]) -> Iterator[Origin]:
    try:
        listing = run_tool(["readelf", f"--string-dump={_SECTION}", *binaries])
    except ToolFailed as failure:
        # A script may have deleted one of them by now.
        listing = failure.output
    for entry in dict.fromkeys(_ENTRY.findall(listing)):
        source, headers, chip, model = json.loads(unquote(entry))
        yield Origin(source, tuple(headers), chip, model)
