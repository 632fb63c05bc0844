"""The include folders of each source, from a compile_commands.json."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from shmemtest.core.errors import UsageError
from shmemtest.lint.source import ReadError, read_text

_OPTION = re.compile(r"(-I|-iquote|-isystem|-idirafter|-include(?!-))(.*)", re.DOTALL)


class _Entry(BaseModel):
    directory: str
    file: str
    arguments: list[str] = []
    command: str = ""


class Command(NamedTuple):
    folders: tuple[Path, ...]
    # The headers of its -include options.
    forced: tuple[str, ...]


def _options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        if option := _OPTION.fullmatch(word):
            yield option[1], option[2] or next(rest, "")


def _words(command: str) -> list[str]:
    # shlex takes a microsecond a character, and most commands quote nothing.
    return shlex.split(command) if re.search(r"""["'\\]""", command) else command.split()


def load_compile_commands(path: Path) -> dict[Path, Command]:
    """By the real path of each source."""
    commands = {}
    try:
        for entry in TypeAdapter(list[_Entry]).validate_json(read_text(path)):
            base = path.parent.resolve() / entry.directory
            options = list(_options(entry.arguments or _words(entry.command)))
            folders = [Path(os.path.normpath(base / v)) for k, v in options if k != "-include"]
            forced = [value for option, value in options if option == "-include"]
            commands[(base / entry.file).resolve()] = Command((*folders, base), tuple(forced))
    except ReadError as error:
        raise UsageError(f"cannot read {path}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = [f"entry {at + 1}" if isinstance(at, int) else at for at in first["loc"][:2]]
        problem = ": ".join([*where, first["msg"]])
        raise UsageError(f"{path}: not a list of compile commands: {problem}") from error
    except ValueError as error:
        raise UsageError(f"{path}: a command cannot be read: {error}") from error
    return commands
