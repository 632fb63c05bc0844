"""The config file. Each linted file obeys the nearest one above it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from os.path import isdir, realpath
from pathlib import Path

from shmemtest.core.chips import CHIPS, DEFAULT_CHIP, Chip, find_chip
from shmemtest.core.errors import UsageError
from shmemtest.lint.banned import Ban
from shmemtest.lint.options import LintOptions
from shmemtest.lint.rules import SELECTABLE_RULES, expand_rules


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
    include: tuple[Path, ...] = ()
    compile_commands: Path | None = None
    ban: tuple[Ban, ...] = ()

    @property
    def rules(self) -> frozenset[str]:
        return self.select - self.ignore


@dataclass(frozen=True)
class Overrides:
    """What the caller sets, over any config file."""

    config: Path | None = None
    chip: Chip | None = None
    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    exclude: tuple[Exclude, ...] = ()
    baseline: Path | None = None
    include: tuple[Path, ...] = ()
    compile_commands: Path | None = None
    respect_gitignore: bool = True
    # Before a build, the compiler will name the other headers, and whatever it builds counts.
    use_repository: bool = True

    @classmethod
    def of(cls, options: LintOptions, paths: Sequence[Path]) -> "Overrides":
        anchors = {Path(realpath(path)) for path in [Path(), *paths]}
        for folder in options.include:
            if not isdir(folder):  # noqa: PTH112
                raise UsageError(f"-I: {folder} is not a folder")
        overrides = cls(
            config=options.config,
            chip=None if options.chip is None else find_chip(options.chip),
            select=expand_rules(options.select) if options.select else None,
            ignore=expand_rules(options.ignore),
            exclude=tuple(Exclude.parse(glob, at) for glob in options.exclude for at in anchors),
            baseline=options.baseline,
            include=tuple(Path(folder).resolve() for folder in options.include),
            compile_commands=options.compile_commands,
            respect_gitignore=options.respect_gitignore,
        )
        if not (overrides.select or SELECTABLE_RULES) - overrides.ignore:
            raise UsageError("--select and --ignore leave no rule to check")
        return overrides

    def applied_to(self, settings: Settings) -> Settings:
        return Settings(
            chip=self.chip or settings.chip,
            select=self.select or settings.select,
            ignore=self.ignore if self.select else self.ignore | settings.ignore,
            exclude=settings.exclude + self.exclude,
            baseline=self.baseline or settings.baseline,
            include=self.include + settings.include,
            compile_commands=self.compile_commands or settings.compile_commands,
            ban=settings.ban,
        )
