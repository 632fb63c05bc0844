"""One point of a suite's matrix."""

from dataclasses import dataclass, fields
from pathlib import Path

from shmemtest.core.chips import CHIPS
from shmemtest.core.dtypes import DType, operand_types
from shmemtest.core.shapes import Shape

DEFAULT_WINDOW_BYTES = 32 << 20
DEFAULT_ITERATIONS = 3

# What every full-size card has.
_MOST_DEFAULT_CORES = CHIPS["910b"].vector_cores
_SPEAK_FOR_THEMSELVES = ("dtype", "reduce", "shape")


@dataclass(frozen=True)
class Case:
    folder: str
    ranks: int
    dtype: str
    count: int
    reduce: str | None = None
    # None: the default, which stays out of the id.
    cores: int | None = None
    window: int | None = None
    heap: int | None = None
    iterations: int | None = None
    # For operators that multiply matrices. With a shape, `count` is M times K.
    shape: str | None = None
    out_dtype: str | None = None
    tile: int | None = None
    ring: int | None = None
    blocks: str | None = None

    @property
    def op(self) -> str:
        return Path(self.folder).name

    @property
    def element(self) -> DType:
        return operand_types(self.dtype)[0]

    @property
    def sizes(self) -> Shape:
        if self.shape is None:
            raise ValueError('the case has no shape; add "shape" to the operator\'s `axes`')
        return Shape.parse(self.shape)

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

    @property
    def settings(self) -> dict[str, int | str]:
        """Everything but the operator, by the name of its option."""
        names = (field.name for field in fields(self)[1:])
        shown = ("shape" if name == "count" and self.shape else name for name in names)
        given = ((name.replace("_", "-"), getattr(self, name)) for name in shown)
        return {name: value for name, value in given if value is not None}

    @property
    def id(self) -> str:
        parts = (
            str(value) if name in _SPEAK_FOR_THEMSELVES else f"{name}={value}"
            for name, value in self.settings.items()
        )
        return f"{self.op}[{','.join(parts)}]"
