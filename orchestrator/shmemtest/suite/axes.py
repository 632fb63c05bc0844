"""The settings that every case has. Each row is a suite key, an option and an API keyword.

NumPy is loaded only when a value is parsed, since --help reads this table.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from shmemtest.core import options
from shmemtest.core.axes import (
    Axis,
    NearFile,
    as_text,
    file_or,
    option_name,
    real_number,
    shared_axes,
    whole_number,
    yes_or_no,
)
from shmemtest.core.chips import SHMEM_MAX_HEAP_BYTES, SHMEM_MAX_VECTOR_CORES
from shmemtest.core.paths import short_path
from shmemtest.core.resources import COLLECTIVES

if TYPE_CHECKING:
    from shmemtest.core.cases import Case

MAX_COUNT = 1 << 50
MAX_SEQUENCE = 16
_NO_SEQUENCE = "none"


def _operator(text: str, folder: Path) -> str:
    from shmemtest.operators.loader import find_operator

    return str(find_operator(text, folder))


def _sequence(text: str, folder: Path) -> tuple[str, ...]:
    names = [] if text == _NO_SEQUENCE else re.split(r"\s*\+\s*", text)
    if len(names) > MAX_SEQUENCE or not all(names):
        raise ValueError(f"it takes 1 to {MAX_SEQUENCE} operators, joined by +")
    return tuple(_operator(name, folder) for name in names)


def _type(text: str) -> str:
    from shmemtest.core.dtypes import dtype_name

    return dtype_name(text)


def _reduction(text: str) -> str:
    from shmemtest.core.dtypes import reduction_name

    return reduction_name(text)


def _heap(text: str) -> int:
    from shmemtest.verify.layout import HEAP_GRANULE

    size = whole_number(HEAP_GRANULE, SHMEM_MAX_HEAP_BYTES)(text)
    if size % HEAP_GRANULE:
        raise ValueError(f"{text} is not a multiple of 2 MiB")
    return size


_RANKS = whole_number(1, options.MAX_RANKS)
_AMOUNT = whole_number(0, MAX_COUNT)
_ERROR = real_number(0, 1e30)
_STRICT = "strict"

# A new row also needs a field of that name in `Case`, which holds what it means.
# fmt: off
GENERAL_AXES = {axis.name: axis for axis in (
    Axis("op", NearFile(_operator), metavar="NAME|FOLDER", help="Operator."),
    Axis("ranks", _RANKS, 4, metavar="N", help="Ranks; at most 384 on the model."),
    Axis("dtype", _type, metavar="T", help="Element type, such as fp16.",
         default_help="the operator's first"),
    Axis("count", _AMOUNT, 1024, metavar="N", help="Elements per peer (all_reduce: in all)."),
    Axis("size", _AMOUNT, metavar="BYTES", help="--count, in bytes."),
    Axis("reduce", _reduction, metavar="OP", help="sum, prod, min, max or avg.",
         default_help="sum"),
    Axis("cores", whole_number(1, SHMEM_MAX_VECTOR_CORES), metavar="N", help="Vector cores.",
         default_help="one per rank"),
    Axis("window", whole_number(1, MAX_COUNT), metavar="BYTES", help="Largest window.",
         default_help="32M"),
    Axis("heap", _heap, metavar="BYTES", help="Symmetric heap.", default_help="enough"),
    Axis("iterations", whole_number(1, 1_000_000), metavar="N", help="Calls per case.",
         default_help="3"),
    Axis("in_place", yes_or_no, help="Put the input and the output in one buffer, as MPI does."),
    Axis("symmetric", yes_or_no,
         help="Put both buffers on the symmetric heap, so that peers can use them directly."),
    Axis("misalign", whole_number(0, 1 << 20), metavar="N",
         help="Start both buffers N elements past an aligned address."),
    Axis("teams", _RANKS, metavar="N", help="Split the ranks into N strided teams."),
    Axis("skew", whole_number(0, 100_000), metavar="MICROSECONDS",
         help="Make ranks late by seeded delays of up to this long."),
    Axis("sequence", NearFile(_sequence), metavar="OP+OP",
         help="Operators that follow each call, on the same window."),
    Axis("inputs", file_or("random", "special"), metavar="special|FILE",
         help="NaNs, infinities and extremes, or a .npy or .bin file such as in_{rank}.npy.",
         default_help="random"),
    Axis("golden", file_or(), metavar="FILE",
         help="The outputs that those input files must give, such as out_{rank}.npy."),
    Axis("rtol", _ERROR, metavar="X", help="Relative tolerance.", default_help=_STRICT),
    Axis("atol", _ERROR, metavar="X", help="Absolute tolerance.", default_help=_STRICT),
    Axis("cosine", real_number(0, 1), metavar="X", help="Least cosine with the reference."),
    Axis("nrmse", _ERROR, metavar="X", help="Largest normalised root-mean-square error."),
)}
# fmt: on
SET = Axis("set", str, metavar="KEY=VALUE", help="Set any axis, such as an operator's own.")


def case_options() -> tuple[Axis, ...]:
    """Every option that describes a case."""
    return *GENERAL_AXES.values(), *shared_axes().values(), SET


def _as_typed(value: object) -> str:
    if not isinstance(value, str) or not value.startswith("/"):
        return as_text(value)
    path = short_path(value)
    return path if "/" in path else f"./{path}"


def _operator_as_typed(folder: str) -> str:
    return Path(folder).name if Path(folder).parent == COLLECTIVES else _as_typed(folder)


def case_arguments(case: "Case") -> list[str]:
    """The options that select this very case."""
    words = ["--op", _operator_as_typed(case.folder)]
    flags = {axis.name: axis for axis in case_options()}
    for name, value in case.settings.items():
        text = "+".join(map(_operator_as_typed, value)) if name == "sequence" else _as_typed(value)
        if name not in flags or (flags[name].is_switch and value is not True):
            words += [SET.option, f"{name}={text}"]
        else:
            words += [option_name(name)] if flags[name].is_switch else [option_name(name), text]
    return words
