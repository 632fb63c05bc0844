"""Reads a YAML file into a pydantic model, and reports each mistake with its file and line.

Every scalar reaches the model as the text that was typed, so `950` and `no` stay words.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.files import read_limited
from shmemtest.core.legible import name_of

MAX_FILE_BYTES = 1 << 20
# With every alias written out.
MAX_VALUES = 300_000

# Spaces and punctuation from a web page or a Chinese keyboard, outside a comment.
_LOOK_ALIKE = re.compile(
    "^[^#\n]*?([\u00a0\u2007\u202f\u200b\u3000\uff1a\uff0c\u3001\uff0d\u2013"
    "\uff3b\uff3d\u3010\u3011\uff5b\uff5d\u201c\u201d\u2018\u2019])"
)
_PROSE = re.compile(r"[\s-]*(name|description|skip|xfail): ")

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)


class Text(str):
    """A scalar as typed. An empty value is an empty text."""

    line: int


class _List(list[Any]):
    line: int


class _Pairs(tuple[tuple[Any, Any], ...]):
    """A mapping that may still have a key twice."""

    line: int


class Misread(Exception):
    """A validator raises it to word the whole complaint, and to place it at a value of the file."""

    def __init__(self, at: Any, problem: str) -> None:
        super().__init__(problem)
        self.line = line_of(at)


def line_of(value: Any) -> int:
    return getattr(value, "line", 1)


def parsed_by(parse: Callable[..., Any], with_folder: bool = False) -> PlainValidator:
    """For a field of one scalar. `parse` gets its text and, if asked for, the file's folder."""

    def validate(value: Any, info: ValidationInfo) -> Any:
        key = info.field_name
        if not isinstance(value, str):
            raise Misread(value, f"{key} must be a plain value")
        if not value:
            raise Misread(value, f"{key} is empty")
        if "\ufffd" in value or "\0" in value:
            raise Misread(value, f"{key}: this value is not UTF-8 text; save the file as UTF-8")
        try:
            return parse(value, info.context) if with_folder else parse(value)
        except (ValueError, UsageError) as error:
            raise Misread(value, f"{key}: {error}") from error

    return PlainValidator(validate)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value == "" else [value]


# One value or a list of them. An empty value is an empty list.
Many = Annotated[list[T], BeforeValidator(as_list)]


class Section(BaseModel):
    """A mapping. It refuses a key that is given twice and, unless extras are allowed, a new one."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    @classmethod
    def key_name(cls, typed: str) -> str:
        """The field that a key stands for."""
        return typed

    @classmethod
    def key_names(cls) -> list[str]:
        """What a message offers."""
        return list(cls.model_fields)

    @classmethod
    def arranged(cls, values: dict[str, Any], line: int) -> dict[str, Any]:
        """A last chance to regroup the keys before they are validated."""
        return values

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, pairs: Any) -> Any:
        if isinstance(pairs, dict):
            return pairs
        if not isinstance(pairs, _Pairs):
            raise Misread(pairs, "expected `key: value` lines, with a space after the colon")
        values: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key, value in pairs:
            if not isinstance(key, str):
                raise Misread(key, "a key must be a plain value")
            if key == "<<":
                raise Misread(key, "merge keys are not read; put shared settings at the top level")
            name = cls.key_name(key)
            is_open = cls.model_config.get("extra") == "allow" and name.isidentifier()
            if name not in cls.model_fields and not is_open:
                raise Misread(key, unknown_name("key", key, cls.key_names()))
            if name in values:
                raise Misread(
                    key, f"duplicate key {key!r}; it is already set at line {lines[name]}"
                )
            values[name], lines[name] = value, line_of(key)
        return cls.arranged(values, pairs.line)


def _plain(node: yaml.Node, seen: dict[int, tuple[Any, int]]) -> tuple[Any, int]:
    """Return the node's value and its size. An alias costs nothing until it is validated."""
    if id(node) not in seen:
        value: Text | _List | _Pairs
        if isinstance(node, yaml.ScalarNode):
            value, size = Text("" if node.tag.endswith(":null") else node.value.strip()), 1
        elif isinstance(node, yaml.SequenceNode):
            items = [_plain(item, seen) for item in node.value]
            value, size = _List(item for item, _ in items), 1 + sum(size for _, size in items)
        else:
            for key, _ in node.value:
                # YAML takes such a space for part of the key, which then joins an outer mapping.
                if isinstance(key.value, str) and key.value[:1].isspace():
                    raise Misread(_plain(key, seen)[0], "this key is not indented by spaces")
            pairs = [(_plain(key, seen), _plain(item, seen)) for key, item in node.value]
            value = _Pairs((key, item) for (key, _), (item, _) in pairs)
            size = 1 + sum(size for _, (_, size) in pairs)
        value.line = node.start_mark.line + 1
        seen[id(node)] = value, size
    return seen[id(node)]


def _look_alike(text: str, near: int) -> str:
    """Name the character that is the likely cause of a mistake at this line."""
    lines = text.split("\n")
    # YAML may notice such a character only on the line after it.
    for number in (near, *range(near - 1, max(0, near - 3), -1), near + 1):
        line = lines[number - 1] if number <= len(lines) else ""
        if not _PROSE.match(line) and (match := _LOOK_ALIKE.match(line)):
            return f"; line {number} has {name_of(match[1])}: type it in ASCII"
    return ""


def read_yaml(path: Path, model: type[Model], what: str, limit: str = "") -> Model | None:
    """Return None for an empty file. `limit` ends the complaint about one that is too large."""
    text = read_limited(path, MAX_FILE_BYTES).decode("utf-8-sig", "replace")
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        value, size = _plain(root, {}) if root else ("", 0)
        if size > MAX_VALUES:
            raise UsageError(
                f"{path}: with its aliases written out, the {what} has more than "
                f"{MAX_VALUES} values{limit}"
            )
        return None if value == "" else model.model_validate(value, context=path.parent)
    except Misread as error:
        line, problem = error.line, str(error)
    except ValidationError as error:
        first = error.errors()[0]
        keys = [f"{key}: " for key in first["loc"] if isinstance(key, str)]
        line = line_of(first["input"] if keys else value)
        problem = "".join(keys[-1:]) + first["msg"].removeprefix("Value error, ")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in problem:
            problem += "; YAML takes spaces, not tabs"
        elif "alias" in problem:
            problem += "; quote a value that starts with *"
    except yaml.YAMLError as error:
        raise UsageError(f"{path}: it is not plain text; save it as UTF-8") from error
    except RecursionError as error:
        raise UsageError(f"{path}: it is nested too deeply") from error
    raise UsageError(f"{path}:{line}: {problem}{_look_alike(text, line)}")
