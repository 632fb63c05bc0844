"""Axes that operators share. Each is also an option, and a spec.py takes one by its name."""

from shmemtest.core.axes import Axis, file_or, whole_number
from shmemtest.core.shapes import MAX_SIDE, Blocks, Shape


def _type(text: str) -> str:
    from shmemtest.core.dtypes import dtype_name  # It loads NumPy, which --help does not wait for.

    return dtype_name(text)


def _elements_of_a(shape: str) -> int:
    m, _, k = Shape.parse(shape)
    return m * k


AXES = (
    Axis(
        "shape",
        lambda text: str(Shape.parse(text)),
        "64x64x64",
        metavar="MxNxK",
        help="A matmul's sizes.",
        count=_elements_of_a,
        view=("sizes", Shape.parse),
        draw=lambda pick: f"{pick(1, 80)}x{pick(1, 80)}x{pick(1, 200)}",
    ),
    Axis(
        "out_dtype",
        _type,
        metavar="T",
        help="A matmul's result: bf16, fp16 or fp32.",
        draw=lambda pick: ("bf16", "fp16", "fp32")[pick(0, 2)],
    ),
    Axis(
        "tile",
        whole_number(1, MAX_SIDE),
        metavar="ROWS",
        help="Rows of M that a matmul sends at a time.",
        default_help="256",
    ),
    Axis(
        "ring",
        whole_number(1, 64),
        metavar="N",
        help="Buffers for those rows, 1 to 64.",
        default_help="4",
    ),
    Axis(
        "blocks",
        lambda text: str(Blocks.parse(text)),
        metavar="MxN[xK[/STEP]]",
        help="A matmul's cube blocks and L1 step.",
        default_help="planned",
    ),
    Axis(
        "root",
        whole_number(0, 16383),
        metavar="RANK",
        help="The root of an operator that has one.",
        default_help="the count modulo the ranks",
        draw=lambda pick: pick(0, 3),
    ),
    Axis(
        "traffic",
        file_or("uniform", "skewed", "hot", "empty"),
        metavar="KIND|FILE",
        help="MoE traffic: uniform, skewed, hot, empty, or a file of counts.",
        default_help="mixed sizes",
    ),
)
