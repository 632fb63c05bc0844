"""Reads a suite file. It works on YAML's nodes, which keep lines and the text as typed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.resources import CONFIGS
from shmemtest.core.settings import DEFAULT_SEED, DEFAULT_TIMEOUT, parse_seed, parse_timeout
from shmemtest.suite.matrix import AXES, Matrix, parse_value

FORMAT = 1
MAX_FILE_BYTES = 1 << 20

_SUITE_KEYS = ("format", "name", "description", "seed", "timeout", "cases")
_KEY_ALIASES = {
    "ops": "op",
    "operator": "op",
    "operators": "op",
    "dtypes": "dtype",
    "type": "dtype",
    "types": "dtype",
    "counts": "count",
    "sizes": "size",
    "reduction": "reduce",
    "reductions": "reduce",
    "shapes": "shape",
    "out-dtype": "out_dtype",
}

T = TypeVar("T")


@dataclass
class Suite:
    matrices: list[Matrix] = field(default_factory=list)
    seed: int = DEFAULT_SEED
    timeout: float = DEFAULT_TIMEOUT


def find_suite(name: str) -> Path:
    shipped = {path.stem: path for path in sorted(CONFIGS.glob("*.yaml"))}
    path = Path(name)
    if path.exists() and not path.is_dir():
        return path
    if name in shipped:
        return shipped[name]
    if path.is_dir():
        raise UsageError(f"{name} is a folder, not a suite; to run an operator, use --op {name}")
    if path.suffix or "/" in name:
        raise UsageError(f"there is no suite file {name}")
    raise UsageError(unknown_name("suite", name, shipped))


def read_suite(path: Path) -> Suite:
    return _Reader(path).suite()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path

    def suite(self) -> Suite:
        root = self._compose()
        keys = self._mapping(root, (*_SUITE_KEYS, *AXES))
        if "format" in keys:
            self._scalar("format", keys["format"], _known_format)
        shared = self._matrix(root, keys)
        suite = Suite([shared])
        if "cases" in keys:
            items = self._items("cases", keys["cases"])
            matrices = (self._matrix(item, self._mapping(item, ("name", *AXES))) for item in items)
            suite.matrices = [shared.overridden_by(matrix) for matrix in matrices]
        if "seed" in keys:
            suite.seed = self._scalar("seed", keys["seed"], parse_seed)
        if "timeout" in keys:
            suite.timeout = self._scalar("timeout", keys["timeout"], parse_timeout)
        return suite

    def _compose(self) -> yaml.Node:
        try:
            with self._path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
            if len(content) > MAX_FILE_BYTES:
                raise UsageError(f"{self._path}: a suite file may be at most 1 MiB")
            root = yaml.compose(content.decode("utf-8-sig", "replace"), yaml.SafeLoader)
        except OSError as error:
            raise UsageError(f"cannot read {self._path}: {error.strerror}") from error
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = ", ".join(filter(None, (error.context, error.problem)))
            hint = "; YAML takes spaces, not tabs" if "'\\t'" in problem else ""
            raise UsageError(f"{self._path}:{line}: {problem}{hint}") from error
        except yaml.YAMLError as error:
            raise UsageError(f"{self._path}: it is not plain text; save it as UTF-8") from error
        except RecursionError as error:
            raise UsageError(f"{self._path}: it is nested too deeply") from error
        if root is None:
            raise UsageError(f"{self._path}: the suite is empty")
        node: yaml.Node = root
        return node

    def _origin(self, node: yaml.Node) -> str:
        return f"{self._path}:{node.start_mark.line + 1}: "

    def _error(self, node: yaml.Node, problem: str) -> UsageError:
        return UsageError(self._origin(node) + problem)

    def _mapping(self, node: yaml.Node, valid: tuple[str, ...]) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self._error(
                node, "expected keys such as `op: all_reduce`, with a space after the colon"
            )
        found: dict[str, yaml.Node] = {}
        for key, value in node.value:
            typed = self._scalar("a key", key, str)
            name = _KEY_ALIASES.get(typed.lower(), typed.lower())
            if typed == "<<":
                raise self._error(
                    key, "merge keys are not read; put shared settings at the top level"
                )
            if name not in valid:
                raise self._error(key, unknown_name("key", typed, valid))
            if name in found:
                first = found[name].start_mark.line + 1
                raise self._error(
                    key, f"duplicate key {typed!r}; it is already set at line {first}"
                )
            found[name] = value
        return found

    def _items(self, key: str, node: yaml.Node) -> list[yaml.Node]:
        if not node.value:
            raise self._error(node, f"{key} is empty")
        return node.value if isinstance(node, yaml.SequenceNode) else [node]

    def _scalar(self, key: str, node: yaml.Node, parse: Callable[[str], T]) -> T:
        if not isinstance(node, yaml.ScalarNode):
            raise self._error(node, f"{key} must be a plain value")
        try:
            return parse(node.value.strip())
        except ValueError as error:
            raise self._error(node, f"{key}: {error}") from error

    def _values(self, axis: str, node: yaml.Node) -> Iterator[Any]:
        def parse_all(text: str) -> list[Any]:
            # A list typed without its brackets. With no space, a comma could be part of a number.
            return [parse_value(axis, part, self._path.parent) for part in re.split(r",\s+", text)]

        for item in self._items(axis, node):
            yield from self._scalar(axis, item, parse_all)

    def _matrix(self, node: yaml.Node, keys: dict[str, yaml.Node]) -> Matrix:
        if "count" in keys and "size" in keys:
            raise self._error(keys["size"], "give count or size, not both")
        axes = {axis: list(self._values(axis, keys[axis])) for axis in AXES if axis in keys}
        return Matrix(axes, self._origin(node))


def _known_format(text: str) -> None:
    if text != str(FORMAT):
        raise ValueError(f"this release reads format {FORMAT}, not {text!r}")
