"""An axis is one typed setting of a case. This module loads no NumPy, since --help reads it."""

import math
import runpy
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from shmemtest.core.errors import unknown_name
from shmemtest.core.paths import is_there, real_path, typed_path
from shmemtest.core.resources import COLLECTIVES
from shmemtest.core.units import parse_amount

Value = bool | int | float | str

# In the name of a data file, it stands for each rank's number.
RANK_MARK = "{rank}"


@dataclass(frozen=True)
class NearFile:
    """A parser that also gets the folder from which a relative path starts."""

    parse: Callable[[str, Path], Any]

    def __call__(self, text: str) -> Any:
        return self.parse(text, Path.cwd())


@dataclass(frozen=True)
class Axis:
    """One definition gives a suite key, a `--set` key, an API keyword and a part of the case id."""

    name: str
    # From the text that the user typed to the value. It raises ValueError with a message.
    parse: Callable[[str], Any]
    # None leaves the choice to the operator, and stays out of the case id.
    default: Value | None = None
    _: KW_ONLY
    help: str = ""
    metavar: str = "VALUE"
    # What the help says of a default that is not one value.
    default_help: str | None = None
    # For an axis that takes the place of `count`: the elements that a value stands for.
    count: Callable[[Any], int] | None = None
    # A second attribute of the case, and the function that makes it from the value.
    view: tuple[str, Callable[[Any], Any]] | None = None
    # For --fuzz: makes a value as a user would type it, from `pick(low, high)`.
    draw: Callable[[Callable[[int, int], int]], object] | None = None

    @property
    def option(self) -> str:
        return option_name(self.name)

    @property
    def is_switch(self) -> bool:
        return self.parse is yes_or_no

    @property
    def default_text(self) -> str | None:
        return self.default_help or (None if self.default is None else as_text(self.default))

    def read(self, text: str, folder: Path) -> Any:
        parse = self.parse
        return parse.parse(text, folder) if isinstance(parse, NearFile) else parse(text)


def option_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def key_name(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class _WholeNumber:
    low: int
    high: int

    def __call__(self, text: str) -> int:
        is_negative = self.low < 0 and text.startswith("-")
        value = -parse_amount(text[1:]) if is_negative else parse_amount(text)
        if not self.low <= value <= self.high:
            raise ValueError(f"{text} is not between {self.low} and {self.high}")
        return value


def whole_number(low: int, high: int) -> Callable[[str], int]:
    return _WholeNumber(low, high)


def real_number(low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise ValueError(f"{text!r} is not a number from {low:g} to {high:g}")
        return value

    return parse


def yes_or_no(text: str) -> bool:
    words = {"true": True, "yes": True, "on": True, "1": True}
    words |= {"false": False, "no": False, "off": False, "0": False}
    if text.lower() not in words:
        raise ValueError(f"{text!r} is not true or false")
    return words[text.lower()]


@dataclass(frozen=True)
class _OneOf:
    names: tuple[str, ...]

    def __call__(self, text: str) -> str:
        for name in self.names:
            if key_name(name) == key_name(text):
                return name
        raise ValueError(unknown_name("value", text, self.names))


def one_of(*names: str) -> Callable[[str], str]:
    return _OneOf(names)


@dataclass(frozen=True)
class _FileOr(NearFile):
    names: tuple[str, ...]


def file_or(*names: str) -> Callable[[str], str]:
    """One of the names, or a file, which becomes its absolute path."""

    def parse(text: str, folder: Path) -> str:
        if names and "/" not in text and "." not in text:
            return _OneOf(names)(text)
        path = typed_path(text, folder)
        path = real_path(path.parent) / path.name
        first = Path(str(path).replace(RANK_MARK, "0"))
        if not is_there(first) or not first.is_file():
            raise ValueError(f"there is no file {first}")
        return str(path)

    return _FileOr(parse, names)


def domain(axis: Axis) -> range | tuple[Value, ...] | None:
    """The values that a fuzzer may draw, if the axis's parser tells."""
    if isinstance(axis.parse, _WholeNumber):
        return range(axis.parse.low, axis.parse.high + 1)
    if isinstance(axis.parse, _OneOf | _FileOr):
        return axis.parse.names or None
    return (False, True) if axis.is_switch else None


@cache
def shared_axes() -> dict[str, Axis]:
    """Those that the shipped operators declare. Each is an option, and any operator may name it."""
    names = runpy.run_path(str(COLLECTIVES / "common" / "axes.py"))
    return {axis.name: axis for axis in names["AXES"]}
