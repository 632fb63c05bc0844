"""The format of a suite file."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationInfo

from shmemtest.core.axes import key_name, one_of, whole_number
from shmemtest.core.chips import find_chip
from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.paths import is_there
from shmemtest.core.resources import CONFIGS
from shmemtest.core.settings import DEFAULT_SEED, DEFAULT_TIMEOUT, parse_seed, parse_timeout
from shmemtest.core.yaml_file import Many, Misread, Section, as_list, line_of, parsed_by, read_yaml
from shmemtest.suite.axes import GENERAL_AXES
from shmemtest.suite.matrix import MAX_CASES, Matrix, Typed

FORMAT = 1
MAX_EXCLUSIONS = 100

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
    "inplace": "in_place",
}


@dataclass
class Suite:
    matrices: list[Matrix] = field(default_factory=list)
    seed: int = DEFAULT_SEED
    timeout: float = DEFAULT_TIMEOUT
    chip: str | None = None
    engine: str | None = None
    schedules: int | None = None


def _known_format(text: str) -> int:
    if text != str(FORMAT):
        raise ValueError(f"this release reads format {FORMAT}, not {text!r}")
    return FORMAT


def _reason(text: str) -> str:
    if text.lower() in ("true", "false", "yes", "no", "on", "off"):
        raise ValueError(f"give the reason in words, not {text!r}")
    return text


def _read_axis(name: str, given: Any, folder: Path) -> list[Any]:
    if not as_list(given):
        raise Misread(given, f"{name} is empty")
    values = []
    for item in as_list(given):
        if not isinstance(item, str):
            quotes = "; quote a name that starts with {rank}" if isinstance(item, tuple) else ""
            raise Misread(item, f"{name} must be a plain value{quotes}")
        # A list typed without its brackets. With no space, a comma could be part of a number.
        for text in re.split(r",\s+", item):
            if name not in GENERAL_AXES:
                values.append((text, line_of(item)))
                continue
            try:
                values.append(GENERAL_AXES[name].read(text, folder))
            except ValueError as error:
                raise Misread(item, f"{name}: {error}") from error
    return values


def _read_axes(given: dict[str, Any], info: ValidationInfo) -> dict[str, list[Any]]:
    if "count" in given and "size" in given:
        raise Misread(given["size"], "give count or size, not both")
    return {
        name: _read_axis(name, value, Path(info.context or "")) for name, value in given.items()
    }


class _Axes(Section):
    """Any key that is not a field is an axis. Which of those exist depends on the operators."""

    model_config = ConfigDict(extra="allow")

    line_: int
    axes_: Annotated[dict[str, Any], AfterValidator(_read_axes)]

    @classmethod
    def key_name(cls, typed: str) -> str:
        return _KEY_ALIASES.get(key_name(typed), key_name(typed))

    @classmethod
    def key_names(cls) -> list[str]:
        return [*GENERAL_AXES, *(name for name in cls.model_fields if not name.endswith("_"))]

    @classmethod
    def arranged(cls, values: dict[str, Any], line: int) -> dict[str, Any]:
        own = {
            key: values[key] for key in cls.key_names() if key in values and key not in GENERAL_AXES
        }
        for key in own.keys() & {"cases", "exclude"}:
            if not as_list(own[key]):
                raise Misread(own[key], f"{key} is empty")
        return own | {"line_": line, "axes_": {k: v for k, v in values.items() if k not in own}}

    def matrix(self, path: Path) -> Matrix:
        axes = {
            name: values
            if name in GENERAL_AXES
            else [Typed(text, path.parent, f"{path}:{line}: ", name) for text, line in values]
            for name, values in self.axes_.items()
        }
        return Matrix(axes, f"{path}:{self.line_}: ")


class _Matrix(_Axes):
    name: Any = None
    skip: Annotated[str | None, parsed_by(_reason)] = None
    xfail: Annotated[str | None, parsed_by(_reason)] = None
    exclude: Annotated[Many[_Axes], Field(max_length=MAX_EXCLUSIONS)] = []  # noqa: RUF012

    def matrix(self, path: Path) -> Matrix:
        excluded = tuple(each.matrix(path) for each in self.exclude)
        return replace(super().matrix(path), excluded=excluded, skip=self.skip, xfail=self.xfail)


class _Suite(_Matrix):
    format: Annotated[int, parsed_by(_known_format)] = FORMAT
    description: Any = None
    seed: Annotated[int, parsed_by(parse_seed)] = DEFAULT_SEED
    timeout: Annotated[float, parsed_by(parse_timeout)] = DEFAULT_TIMEOUT
    chip: Annotated[str | None, parsed_by(lambda text: find_chip(text).option)] = None
    engine: Annotated[str | None, parsed_by(one_of("udma", "mte"))] = None
    schedules: Annotated[int | None, parsed_by(whole_number(1, 10**6))] = None
    cases: Many[_Matrix] = []  # noqa: RUF012


SUITE_KEYS = tuple(key for key in _Suite.key_names() if key not in GENERAL_AXES)


def find_suite(name: str) -> Path:
    shipped = {path.stem: path for path in sorted(CONFIGS.glob("*.yaml"))}
    path = Path(name)
    if is_there(path) and not path.is_dir():
        return path
    if name in shipped:
        return shipped[name]
    if path.is_dir():
        raise UsageError(f"{name} is a folder, not a suite; to run an operator, use --op {name}")
    if path.suffix or "/" in name:
        raise UsageError(f"there is no suite file {name}")
    raise UsageError(unknown_name("suite", name, shipped))


def read_suite(path: Path) -> Suite:
    file = read_yaml(path, _Suite, "suite", f"; it may not have more than {MAX_CASES} cases")
    if file is None:
        raise UsageError(f"{path}: the suite is empty")
    shared = file.matrix(path)
    matrices = [shared.overridden_by(each.matrix(path)) for each in file.cases] or [shared]
    return Suite(matrices, file.seed, file.timeout, file.chip, file.engine, file.schedules)
