"""The options that describe a case."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.flags import as_list

if TYPE_CHECKING:
    from shmemtest.suite.matrix import Matrix


class Axis(NamedTuple):
    name: str
    metavar: str
    help: str
    default_text: str | None = None
    is_switch: bool = False

    @property
    def option(self) -> str:
        return "--" + self.name.replace("_", "-")


def case_options() -> tuple[Axis, ...]:
    return (
        Axis("op", "NAME|FOLDER", "Operator."),
        Axis("ranks", "N", "Ranks.", "4"),
        Axis("dtype", "T", "Element type, such as fp16."),
        Axis("count", "N", "Elements per peer (all_reduce: in all).", "1024"),
        Axis("size", "BYTES", "--count, in bytes."),
        Axis("reduce", "OP", "sum, prod, min or max.", "sum"),
        Axis("cores", "N", "Vector cores.", "one per rank"),
        Axis("window", "BYTES", "Largest window.", "32M"),
        Axis("heap", "BYTES", "Symmetric heap.", "enough"),
        Axis("iterations", "N", "Calls per case.", "3"),
        Axis("shape", "MxNxK", "A matmul's sizes.", "64x64x64"),
        Axis("out_dtype", "T", "A matmul's result: bf16, fp16 or fp32."),
        Axis("tile", "ROWS", "Rows of M sent at a time.", "256"),
        Axis("ring", "N", "Buffers for those, 1 to 64.", "4"),
        Axis("blocks", "MxN[xK[/STEP]]", "Cube blocks and L1 step.", "planned"),
    )


def matrix_from_values(given: Mapping[str, object]) -> "Matrix":
    from shmemtest.suite.matrix import AXES, Matrix, parse_value

    axes = {}
    for axis, values in given.items():
        if axis not in AXES:
            raise UsageError(unknown_name("argument", axis, AXES))
        try:
            axes[axis] = [parse_value(axis, str(value), Path.cwd()) for value in as_list(values)]
        except ValueError as error:
            raise UsageError(f"{axis}: {error}") from error
        if not axes[axis]:
            raise UsageError(f"{axis} is empty")
    return Matrix(axes)
