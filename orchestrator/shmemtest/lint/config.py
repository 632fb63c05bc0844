"""The config file. Each linted file obeys the nearest one above it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from os.path import lexists
from pathlib import Path
from typing import TypeVar

import yaml

from shmemtest.core.chips import CHIPS, DEFAULT_CHIP, Chip, find_chip
from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.lint.rules import SELECTABLE_RULES, expand_rules
from shmemtest.lint.source import ReadError, read_text

CONFIG_NAMES = (".shmemtest-lint.yaml", ".shmemtest-lint.yml")
MAX_CONFIG_CHARACTERS = 1024 * 1024
# Spaces and punctuation from a web page or a Chinese keyboard, outside a comment.
_LOOK_ALIKE = re.compile(r"^[^#\n]*?([\u00a0\u3000\uff1a\uff0c])", re.MULTILINE)
_KEYS = ("chip", "select", "ignore", "exclude", "baseline")

T = TypeVar("T")


@dataclass(frozen=True)
class Exclude:
    """A glob as in .gitignore: with a slash it starts at `folder`, without one at any depth."""

    folder: Path
    parts: tuple[str, ...]

    @classmethod
    def parse(cls, pattern: str, folder: Path) -> "Exclude":
        if pattern.startswith("!") or "\\" in pattern or ".." in Path(pattern).parts:
            raise UsageError(f"exclude {pattern!r}: a pattern cannot use '!', '..' or '\\'")
        if Path(pattern).is_relative_to(folder):
            return cls(folder, Path(pattern).relative_to(folder).parts)
        parts = Path(pattern.lstrip("/")).parts
        if not parts:
            raise UsageError(f"exclude {pattern!r} would exclude everything")
        return cls(folder, parts if "/" in pattern.rstrip("/") else ("**", *parts))

    def matches(self, path: Path) -> bool:
        """Whether the path, or a folder above it, is excluded."""
        depth = len(self.folder.parts)
        if path.parts[:depth] != self.folder.parts:
            return False
        names = path.parts[depth:]
        reached: Sequence[int] = [0]
        for part in self.parts:
            if part == "**":
                reached = range(reached[0], len(names) + 1)
            else:
                reached = [i + 1 for i in reached if i < len(names) and fnmatchcase(names[i], part)]
            if not reached:
                return False
        return True


@dataclass(frozen=True)
class Settings:
    chip: Chip = CHIPS[DEFAULT_CHIP]
    select: frozenset[str] = SELECTABLE_RULES
    ignore: frozenset[str] = frozenset()
    exclude: tuple[Exclude, ...] = ()
    baseline: Path | None = None

    @property
    def rules(self) -> frozenset[str]:
        return self.select - self.ignore


@dataclass(frozen=True)
class Options:
    """What the caller sets, over any config file."""

    config: Path | None = None
    chip: Chip | None = None
    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    exclude: tuple[Exclude, ...] = ()
    baseline: Path | None = None

    def applied_to(self, settings: Settings) -> Settings:
        return Settings(
            chip=self.chip or settings.chip,
            select=self.select or settings.select,
            ignore=self.ignore if self.select else self.ignore | settings.ignore,
            exclude=settings.exclude + self.exclude,
            baseline=self.baseline or settings.baseline,
        )


class Configs:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._named = options.config and options.applied_to(load_config(options.config))
        self._by_folder: dict[Path, Settings] = {}

    def of_folder(self, folder: Path) -> Settings:
        if self._named:
            return self._named
        below = []
        while folder not in self._by_folder:
            files = [folder / name for name in CONFIG_NAMES if lexists(folder / name)]
            if len(files) > 1:
                raise UsageError(f"{folder} holds both {' and '.join(CONFIG_NAMES)}; keep one")
            if files or folder == folder.parent or lexists(folder / ".git"):
                settings = load_config(files[0]) if files else Settings()
                self._by_folder[folder] = self._options.applied_to(settings)
            else:
                below.append(folder)
                folder = folder.parent
        self._by_folder.update(dict.fromkeys(below, self._by_folder[folder]))
        return self._by_folder[folder]

    def excludes(self, path: Path) -> bool:
        return any(pattern.matches(path) for pattern in self.of_folder(path.parent).exclude)


def load_config(path: Path) -> Settings:
    try:
        text = read_text(path, MAX_CONFIG_CHARACTERS)
        root = yaml.compose(text, Loader=yaml.SafeLoader)
    except ReadError as error:
        raise UsageError(f"cannot read {path}: {error}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "; quote a pattern that starts with *" if "alias" in str(error) else ""
        complaint = f"{path}:{line}: not valid YAML: {error.problem}{hint}"
        raise UsageError(complaint + _look_alike_hint(text)) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UsageError(f"{path}:{line}: not valid YAML: {error.reason}") from error
    except RecursionError as error:
        raise UsageError(f"{path}: nested too deeply; a value is a word or a list") from error
    return Settings() if root is None else _ConfigReader(path).settings(root)


def _look_alike_hint(text: str) -> str:
    match = _LOOK_ALIKE.search(text)
    if not match:
        return ""
    line = text.count("\n", 0, match.start()) + 1
    return f"; line {line} has a {unicodedata.name(match[1]).lower()} where YAML needs ASCII"


@dataclass
class _ConfigReader:
    """Works on YAML nodes, which keep their lines and do not turn `950` into a number."""

    path: Path

    def settings(self, root: yaml.Node) -> Settings:
        if root.tag.endswith(":null"):
            return Settings()
        if not isinstance(root, yaml.MappingNode):
            raise self._error(root, f"expected 'key: value' lines with keys {', '.join(_KEYS)}")
        folder = self.path.parent.resolve()
        settings, seen = Settings(), set()
        for key_node, node in root.value:
            key = self._word(key_node, str)
            if key not in _KEYS:
                raise self._error(key_node, unknown_name("key", key, _KEYS))
            if key in seen:
                raise self._error(key_node, f"{key!r} is given twice")
            seen.add(key)
            if key == "chip":
                settings = replace(settings, chip=self._word(node, find_chip))
            elif key == "baseline":
                settings = replace(settings, baseline=self._word(node, folder.joinpath))
            elif key == "exclude":
                patterns = self._list(node, lambda pattern: Exclude.parse(pattern, folder))
                settings = replace(settings, exclude=tuple(patterns))
            elif key == "select":
                settings = replace(settings, select=self._rules(node))
            else:
                settings = replace(settings, ignore=self._rules(node))
        if not settings.rules:
            raise self._error(root, "'select' and 'ignore' leave no rule to check")
        return settings

    def _error(self, node: yaml.Node, message: str) -> UsageError:
        return UsageError(f"{self.path}:{node.start_mark.line + 1}: {message}")

    def _word(self, node: yaml.Node, convert: Callable[[str], T]) -> T:
        if not isinstance(node.value, str) or not node.value.strip():
            raise self._error(node, "expected one word here, not a list or nothing")
        if "\ufffd" in node.value or "\0" in node.value:
            raise self._error(node, "this value is not UTF-8 text; save the file as UTF-8")
        try:
            return convert(node.value.strip())
        except UsageError as error:
            raise self._error(node, str(error)) from error

    def _list(self, node: yaml.Node, convert: Callable[[str], T]) -> list[T]:
        if node.tag.endswith(":null"):
            return []
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        return [self._word(item, convert) for item in items]

    def _rules(self, node: yaml.Node) -> frozenset[str]:
        return frozenset().union(*self._list(node, lambda names: expand_rules([names])))
