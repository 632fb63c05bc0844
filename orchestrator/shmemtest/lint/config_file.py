"""The keys of the config file. It is a module of its own because pydantic is slow to import."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from shmemtest.core.chips import CHIPS, DEFAULT_CHIP, Chip, find_chip
from shmemtest.core.errors import UsageError
from shmemtest.core.yaml_file import Many, Section, parsed_by, read_yaml
from shmemtest.lint.banned import Ban
from shmemtest.lint.config import Exclude, Settings
from shmemtest.lint.rules import SELECTABLE_RULES, expand_rules


def _path(text: str, folder: Path) -> Path:
    return folder.resolve() / text


def _exclude(text: str, folder: Path) -> Exclude:
    return Exclude.parse(text, folder.resolve())


_Path = Annotated[Path, parsed_by(_path, with_folder=True)]
_Rules = Annotated[frozenset[str], parsed_by(lambda names: expand_rules([names]))]


class _Config(Section):
    chip: Annotated[Chip, parsed_by(find_chip)] = CHIPS[DEFAULT_CHIP]
    select: Many[_Rules] = Field(default=[SELECTABLE_RULES])
    ignore: Many[_Rules] = Field(default=[])
    exclude: Many[Annotated[Exclude, parsed_by(_exclude, with_folder=True)]] = Field(default=[])
    baseline: _Path | None = None
    include: Many[_Path] = Field(default=[])
    compile_commands: _Path | None = None
    ban: Many[Annotated[Ban, parsed_by(Ban.parse)]] = Field(default=[])


def load_config(path: Path) -> Settings:
    config = read_yaml(path, _Config, "config") or _Config()
    settings = Settings(
        chip=config.chip,
        select=frozenset().union(*config.select),
        ignore=frozenset().union(*config.ignore),
        exclude=tuple(config.exclude),
        baseline=config.baseline,
        include=tuple(config.include),
        compile_commands=config.compile_commands,
        ban=tuple(config.ban),
    )
    if not settings.rules:
        raise UsageError(f"{path}: 'select' and 'ignore' leave no rule to check")
    return settings
