"""Options, each defined once: as a field of a frozen dataclass, which is called a record here.

The field's name is the keyword in Python. The flag, its help, the check of its value and its
words in a rerun line all come from what `option` is given.
"""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.units import parse_amount

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T")
Record = TypeVar("Record", bound="DataclassInstance")
# Takes text as it was typed, or a value from Python. Raises `ValueError` with words for the user.
Reader = Callable[[Any], T]


class Variant(TypedDict, total=False):
    """What differs about an option in one command."""

    flags: tuple[str, ...]
    help: str
    default_text: str
    envvar: str
    hidden: bool


@dataclass(frozen=True)
class Option:
    flags: tuple[str, ...]
    help: str
    # None for a switch, whose flag turns the default round.
    read: Reader[object] | None = None
    metavar: str | None = None
    group: str | None = None
    default: object = None
    # For the help, where the default is not a plain value.
    default_text: str | None = None
    envvar: str | None = None
    hidden: bool = False
    # Empty: every command that takes the record.
    commands: tuple[str, ...] = ()
    variants: Mapping[str, Variant] = field(default_factory=dict)
    # It names files that the command reads, which no output may replace.
    is_input: bool = False
    # Only an option that cannot change a case's verdict may stay out of its rerun line.
    in_rerun: bool = True
    # As a rule, "" is a shell variable that was not set, and the default would test something else.
    may_be_empty: bool = False

    @property
    def repeats(self) -> bool:
        return self.default == ()

    def value_of(self, given: object) -> object:
        if given is None and self.envvar:
            given = os.environ.get(self.envvar) or None
        if given is None:
            return self.default
        if self.read is None:
            return bool(given)
        if not self.may_be_empty and any(
            isinstance(v, str) and not v.strip() for v in as_list(given)
        ):
            raise UsageError(f"{self.flags[0]} is given an empty value; give one, or leave it out")
        try:
            return tuple(map(self.read, as_list(given))) if self.repeats else self.read(given)
        except (ValueError, TypeError) as error:
            raise UsageError(f"{self.flags[0]}: {error}") from error

    def words(self, value: object) -> list[str]:
        if value == self.default:
            return []
        if self.read is None:
            return [self.flags[0]]
        return [word for item in as_list(value) for word in (self.flags[0], as_text(item))]


def option(default: T, *flags: str, help: str, **details: Any) -> T:
    """Declare a field as an option. `details` are fields of `Option`; a default of () repeats."""
    declared = Option(flags, help, default=default, **details)
    return field(default=default, metadata={"option": declared})


def options_of(record: type[Record], command: str) -> dict[str, Option]:
    """The record's options that the command takes, by field."""
    declared = {f.name: f.metadata["option"] for f in fields(record) if f.metadata}
    return {
        name: replace(found, **found.variants.get(command, {}))
        for name, found in declared.items()
        if command in found.commands or not found.commands
    }


def read_record(record: type[Record], command: str, given: Mapping[str, object]) -> Record:
    """Raises `UsageError` for a bad value. What the command does not take keeps its default."""
    taken = options_of(record, command)
    return record(**{name: found.value_of(given.get(name)) for name, found in taken.items()})


def checked(record: Record, command: str) -> Record:
    """Hold a record that was made in Python to the same limits as a command line."""
    return read_record(type(record), command, vars(record))


def rerun_words(record: Record, command: str) -> list[str]:
    """What to write after `shmemtest COMMAND` to give this record again."""
    return [
        word
        for name, found in options_of(type(record), command).items()
        if found.in_rerun
        for word in found.words(getattr(record, name))
    ]


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def as_text(value: object) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def read_as(flag: str, given: object, read: Reader[T]) -> T:
    """For a value that is not a record's."""
    try:
        return read(given)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}") from error


def whole(low: int, high: int) -> Reader[int]:
    """Also reads amounts such as 4K and 1e6."""

    def read(given: object) -> int:
        if isinstance(given, Integral) or (isinstance(given, float) and given.is_integer()):
            value = int(given)
        elif isinstance(given, str):
            value = parse_amount(given)
        else:
            raise ValueError(f"{given!r} is not a whole number")
        if not low <= value <= high:
            raise ValueError(f"{given} is not between {low} and {high}")
        return value

    return read


def real(low: float) -> Reader[float]:
    def read(given: str | float) -> float:
        try:
            value = float(given)
        except ValueError:
            value = math.nan
        if not low <= value < math.inf:
            raise ValueError(f"{given!r} is not a number from {low:g} up")
        return value

    return read


def one_of(what: str, *names: str) -> Reader[str]:
    def read(given: object) -> str:
        if (name := str(given).strip().lower()) not in names:
            raise ValueError(unknown_name(what, str(given), names))
        return name

    return read
