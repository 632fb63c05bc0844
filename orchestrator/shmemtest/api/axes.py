"""The keywords that describe cases: op, ranks, dtype and a suite's other keys."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from shmemtest.core.errors import UsageError
from shmemtest.core.settings import PathName, Settings
from shmemtest.suite.axes import case_options

if TYPE_CHECKING:
    from shmemtest.suite.document import Suite
    from shmemtest.suite.matrix import Entry, Matrix
    from shmemtest.suite.spaces import Space

__all__ = ["Values", "Words", "case_options", "fault_forms", "operator_names"]

Value = int | float | PathName
Values = Value | Iterable[Value]


class Words(list[str]):
    """An option's values as they were typed on a command line, where commas make lists."""


def matrix_of(axes: Mapping[str, Values]) -> "Matrix":
    from shmemtest.operators.loader import forget_operators
    from shmemtest.suite.matrix import Matrix
    from shmemtest.suite.selection import matrix_from_options, matrix_from_values

    # This process may have outlived an edit of a spec.py.
    forget_operators()
    typed = {name: value for name, value in axes.items() if isinstance(value, Words)}
    others = {name: value for name, value in axes.items() if name not in typed}
    return Matrix(matrix_from_values(others).axes | matrix_from_options(typed).axes)


def _load(suite: PathName | None) -> "Suite":
    from shmemtest.suite.document import Suite, find_suite, read_suite
    from shmemtest.suite.matrix import Matrix

    if suite == "":
        raise UsageError("the suite's name is empty")
    return Suite([Matrix()]) if suite is None else read_suite(find_suite(os.fspath(suite)))


def load_cases(
    suite: PathName | None, axes: Mapping[str, Values]
) -> tuple[list["Entry"], Settings]:
    """Return the cases, and the settings that their suite asks for. Without one, `axes` are all."""
    from shmemtest.suite.selection import expand

    overrides, loaded = matrix_of(axes), _load(suite)
    return expand(loaded, overrides), _settings_of(loaded)


def load_spaces(
    suite: PathName | None, axes: Mapping[str, Values]
) -> tuple[list["Space"], Settings]:
    """The same for --fuzz, which draws the cases as it goes."""
    from shmemtest.suite.spaces import spaces

    overrides, loaded = matrix_of(axes), _load(suite)
    return spaces(loaded, overrides), _settings_of(loaded)


def _settings_of(suite: "Suite") -> Settings:
    names = vars(Settings())
    return Settings(**{name: value for name, value in vars(suite).items() if name in names})


def operator_names() -> list[str]:
    from shmemtest.operators.loader import shipped_operators

    return list(shipped_operators())


def fault_forms() -> list[str]:
    """What `inject` takes."""
    from shmemtest.launch.faults import LINK_FAULTS, RANK_FAULTS

    return [f"{name}:FROM:TO" for name in LINK_FAULTS] + [f"{name}:RANK" for name in RANK_FAULTS]
