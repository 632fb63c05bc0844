"""One point of a suite's matrix."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shmemtest.core.axes import RANK_MARK, Value, as_text, shared_axes
from shmemtest.core.chips import CHIPS
from shmemtest.core.dtypes import DType, operand_types

DEFAULT_WINDOW_BYTES = 32 << 20
DEFAULT_ITERATIONS = 3
SPECIAL_INPUTS = "special"

# What every full-size card has.
_MOST_DEFAULT_CORES = CHIPS["910b"].vector_cores
_SPEAK_FOR_THEMSELVES = ("dtype", "reduce")
_NOT_SETTINGS = ("folder", "axes", "sized_by", "members")


def _is_path(value: object) -> bool:
    return isinstance(value, str) and value.startswith("/")


@dataclass(frozen=True)
class Case:
    folder: str
    ranks: int
    dtype: str
    count: int
    reduce: str | None = None
    # A setting that has its default here stays out of the id. suite/axes.py describes each.
    cores: int | None = None
    window: int | None = None
    heap: int | None = None
    iterations: int | None = None
    in_place: bool = False
    symmetric: bool = False
    misalign: int = 0
    teams: int = 1
    skew: int = 0
    # The folders of the operators that follow this one on the window.
    sequence: tuple[str, ...] = ()
    inputs: str | None = None
    golden: str | None = None
    rtol: float | None = None
    atol: float | None = None
    cosine: float | None = None
    nrmse: float | None = None
    # The operator's own axes, and the one that `count` follows from, if any.
    axes: tuple[tuple[str, Value | None], ...] = ()
    sized_by: str | None = None
    # In one team's view of the case: the ranks of the world that the team has.
    members: tuple[int, ...] = ()

    def axis(self, name: str) -> Any:
        """The value of one of the operator's own axes. `case.topk` is `case.axis("topk")`."""
        values = dict(self.axes)
        if name in values or name in shared_axes():
            return values.get(name)
        for axis in shared_axes().values():
            if axis.view and axis.view[0] == name:
                if values.get(axis.name) is None:
                    raise ValueError(
                        f'the case has no {axis.name}; add "{axis.name}" to the operator\'s `axes`'
                    )
                return axis.view[1](values[axis.name])
        raise AttributeError(f"a case has no {name!r}; if it is an axis, add it to `axes`")

    if not TYPE_CHECKING:  # So that a slip in the package's own code is still a type error.

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            return self.axis(name)

    def with_axes(self, **values: Value | None) -> "Case":
        return replace(self, axes=tuple((dict(self.axes) | values).items()))

    @property
    def op(self) -> str:
        return Path(self.folder).name

    @cached_property
    def element(self) -> DType:
        return operand_types(self.dtype)[0]

    @property
    def bytes(self) -> int:
        """The size of `count` elements."""
        return self.count * self.element.size

    @property
    def core_count(self) -> int:
        return self.cores or min(self.ranks, _MOST_DEFAULT_CORES)

    @property
    def window_limit(self) -> int:
        return self.window or DEFAULT_WINDOW_BYTES

    @property
    def iteration_count(self) -> int:
        return self.iterations or DEFAULT_ITERATIONS

    @cached_property
    def has_tolerance(self) -> bool:
        return any(limit is not None for limit in (self.rtol, self.atol, self.cosine, self.nrmse))

    @property
    def input_files(self) -> str | None:
        """The name of the ranks' input files, if the inputs are not generated."""
        return self.inputs if _is_path(self.inputs) else None

    def team_of(self, rank: int) -> "tuple[Case, int]":
        """The case as this rank's team sees it, and the rank's number there."""
        if self.teams == 1:
            return self, rank
        members = tuple(range(rank % self.teams, self.ranks, self.teams))
        return replace(self, ranks=len(members), teams=1, members=members), rank // self.teams

    def world_rank(self, rank: int) -> int:
        return self.members[rank] if self.members else rank

    def file_of(self, name: str, rank: int) -> Path:
        return Path(name.replace(RANK_MARK, str(self.world_rank(rank))))

    @property
    def folders(self) -> tuple[str, ...]:
        return self.folder, *self.sequence

    @property
    def files(self) -> tuple[Path, ...]:
        """The data files that the ranks read."""
        names = [str(value) for value in self.settings.values() if _is_path(value)]
        paths = {self.file_of(name, rank) for name in names for rank in range(self.ranks)}
        return tuple(sorted(filter(Path.is_file, paths)))

    def relocated(self, move: Callable[[str], str]) -> "Case":
        """The same case on a machine where each of its paths lies somewhere else."""

        def moved(value: Any) -> Any:
            return move(value) if _is_path(value) else value

        return replace(
            self,
            folder=move(self.folder),
            sequence=tuple(map(move, self.sequence)),
            inputs=moved(self.inputs),
            golden=moved(self.golden),
            axes=tuple((name, moved(value)) for name, value in self.axes),
        )

    @property
    def settings(self) -> dict[str, Any]:
        """Everything but the operator that is not left at its default, by suite key."""
        own = {name: value for name, value in self.axes if value is not None}
        given: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name == "count" and self.sized_by:
                given[self.sized_by] = own[self.sized_by]
            elif field.name not in _NOT_SETTINGS and value != field.default:
                given[field.name] = value
        return given | own

    @cached_property
    def id(self) -> str:
        parts = []
        for name, value in self.settings.items():
            label = name.replace("_", "-")
            if name == "sequence":
                value = "+".join(Path(folder).name for folder in value)
            elif _is_path(value):
                value = "/".join(Path(value).parts[-2:])
            if name in (*_SPEAK_FOR_THEMSELVES, self.sized_by):
                parts.append(str(value))
            else:
                parts.append(label if value is True else f"{label}={as_text(value)}")
        return f"{self.op}[{','.join(parts)}]"
