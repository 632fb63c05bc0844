"""One point of a suite's matrix."""

from dataclasses import dataclass, fields
from pathlib import Path

from shmemtest.chips import SHMEM_MAX_VECTOR_CORES
from shmemtest.dtypes import DTYPES, DType

DEFAULT_WINDOW_BYTES = 32 << 20
DEFAULT_ITERATIONS = 3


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

    @property
    def op(self) -> str:
        return Path(self.folder).name

    @property
    def element(self) -> DType:
        return DTYPES[self.dtype]

    @property
    def bytes(self) -> int:
        """The size of `count` elements."""
        return self.count * self.element.size

    @property
    def core_count(self) -> int:
        return self.cores or min(self.ranks, SHMEM_MAX_VECTOR_CORES)

    @property
    def window_limit(self) -> int:
        return self.window or DEFAULT_WINDOW_BYTES

    @property
    def iteration_count(self) -> int:
        return self.iterations or DEFAULT_ITERATIONS

    @property
    def settings(self) -> dict[str, int | str]:
        """Everything but the operator, by the name of its option."""
        given = ((field.name, getattr(self, field.name)) for field in fields(self)[1:])
        return {name: value for name, value in given if value is not None}

    @property
    def id(self) -> str:
        parts = (
            value if isinstance(value, str) else f"{name}={value}"
            for name, value in self.settings.items()
        )
        return f"{self.op}[{','.join(parts)}]"
