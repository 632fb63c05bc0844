"""Typed messages, and their form between processes: JSON objects, one on each line.

Every rank and supervisor imports this. It does without dataclasses or a validation library,
because importing one would add a quarter or more to a supervisor's start.
"""

import json
import os
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    NoReturn,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Message:
    """Declare the fields of a subclass as for a frozen, keyword-only dataclass.

    A field may hold JSON's plain types, an enum, a message, a dataclass, a collection of those,
    or None. An enum travels by its member's name, so its values are free for wording.
    """

    def __init_subclass__(cls, tag: str = "") -> None:
        """`tag` is the message's "type" on the wire; by default, the name of its class."""
        _TAGS[cls] = tag or cls.__name__
        for family in cls.__mro__[:-1]:
            _MEMBERS.setdefault(family, {})[_TAGS[cls]] = cls

    def __init__(self, **fields: object) -> None:
        cls: type = type(self)
        names, defaults = _declared(cls)
        vars(self).update(defaults, **fields)
        if vars(self).keys() != names:
            wrong = ", ".join(sorted(vars(self).keys() ^ names))
            raise TypeError(f"{type(self).__name__} has missing or unknown fields: {wrong}")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((type(self), frozenset(vars(self).items())))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


M = TypeVar("M", bound=Message)
_Reader = Callable[[Any], Any]

_PLAIN = frozenset({str, int, float, bool, NoneType})
_TAGS: dict[type, str] = {}
_MEMBERS: dict[type, dict[str, type]] = {}


@cache
def _declared(cls: type) -> tuple[frozenset[str], dict[str, object]]:
    """The names of the fields, and the defaults."""
    names = frozenset(_readers(cls))
    return names, {name: getattr(cls, name) for name in names if hasattr(cls, name)}


@cache
def _readers(cls: type) -> dict[str, _Reader]:
    hints = get_type_hints(cls).items()
    return {name: _reader(hint) for name, hint in hints if get_origin(hint) is not ClassVar}


@cache
def _plain_types(cls: type) -> dict[str, frozenset[object]]:
    """For each field, the types whose values need no reader. Most values have one of them."""
    return {
        name: _PLAIN.intersection(get_args(hint) if isinstance(hint, UnionType) else [hint])
        for name, hint in get_type_hints(cls).items()
    }


def prepare_readers() -> None:
    """Read every message's type hints now, and not at its first use."""
    for cls in _TAGS:
        _declared(cls)
        _plain_types(cls)


def _read_fields(cls: Any, fields: dict[str, Any]) -> Any:
    readers, plain = _readers(cls), _plain_types(cls)
    read = {
        name: value if type(value) in plain[name] else readers[name](value)
        for name, value in fields.items()
        if name != "type"
    }
    return cls(**read)


def _reader(hint: Any) -> _Reader:
    """Makes a value of the type from what JSON gave, or raises."""
    origin, parts = get_origin(hint), get_args(hint)
    if hint is bool:  # The model writes 0 and 1.
        return lambda value: bool(value) if value in (0, 1) else _refuse(value, hint)
    if hint in (int, str, float, NoneType):
        accepted = (int, float) if hint is float else hint
        return lambda value: value if isinstance(value, accepted) else _refuse(value, hint)
    if origin in (Union, UnionType):
        choices = [_reader(part) for part in parts]
        return lambda value: value if type(value) in parts else _read_one_of(choices, value, hint)
    if origin in (dict, Mapping):
        entry = _reader(parts[1])
        return lambda value: {parts[0](key): entry(each) for key, each in value.items()}
    if origin is tuple and parts[-1] is not ...:
        items = [_reader(part) for part in parts]
        return lambda value: tuple(read(each) for read, each in zip(items, value, strict=True))
    if origin in (tuple, list):
        item = _reader(parts[0])
        return lambda value: origin(map(item, value))
    if origin:  # A Literal.
        return lambda value: value if value in parts else _refuse(value, hint)
    if issubclass(hint, Enum):
        return dict(hint.__members__).__getitem__
    return lambda value: _read_fields(hint, value)


def _read_one_of(choices: list[_Reader], value: object, hint: object) -> object:
    for read in choices:
        try:
            return read(value)
        except (AttributeError, KeyError, TypeError):
            continue
    _refuse(value, hint)


def _refuse(value: object, hint: object) -> NoReturn:
    raise TypeError(f"{value!r} is not {hint}")


def _plain(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, Message) or hasattr(value, "__dataclass_fields__"):
        cls: type = type(value)
        return {name: _plain(getattr(value, name)) for name in _readers(cls)}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return value


def encode(message: Message) -> bytes:
    return json.dumps({"type": _TAGS[type(message)]} | _plain(message)).encode() + b"\n"


def decode(line: bytes, family: type[M]) -> M:
    """Raises ValueError unless the line is a message of that class, or of a subclass."""
    try:
        fields = json.loads(os.fsdecode(line))
        message: M = _read_fields(_MEMBERS[family][fields["type"]], fields)
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"not a {family.__name__} ({error!r}): {line[:200]!r}") from error
    return message


class Lines(Generic[M]):
    """Reassembles messages from whatever pieces a stream delivers."""

    def __init__(self, family: type[M]) -> None:
        self._family = family
        self.unfinished = bytearray()

    def feed(self, data: bytes) -> list[M]:
        self.unfinished += data
        if b"\n" not in data:
            return []
        *lines, rest = bytes(self.unfinished).split(b"\n")
        self.unfinished = bytearray(rest)
        return [decode(line, self._family) for line in lines]
