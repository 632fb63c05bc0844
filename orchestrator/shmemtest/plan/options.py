"""The options of `shmemtest plan tiling` and `shmemtest plan ub`."""

from dataclasses import dataclass

from shmemtest.core.chips import DEFAULT_CHIP
from shmemtest.core.flags import option, whole

_MOST = 1 << 50


@dataclass(frozen=True, kw_only=True)
class _Buffers:
    chip: str = option(
        DEFAULT_CHIP, "--chip", read=str, metavar="950|910b|310p", help="The chip to plan for."
    )
    dtype: str = option("fp16", "--dtype", read=str, metavar="T", help="The element type.")
    buffers: int = option(
        2,
        "--buffers",
        read=whole(1, 64),
        metavar="N",
        help="Buffers of each kind; 2 is double buffering.",
    )


@dataclass(frozen=True, kw_only=True)
class TilingRequest(_Buffers):
    shape: str | None = option(
        None,
        "--shape",
        read=str,
        metavar="MxNxK",
        help="The sizes of the product.",
        default_text="larger than any block",
    )
    blocks: str | None = option(
        None,
        "--blocks",
        read=str,
        metavar="MxN[xK[/STEP]]",
        help="Check these blocks. What is left out is chosen.",
    )


@dataclass(frozen=True, kw_only=True)
class UbRequest(_Buffers):
    columns: int | None = option(
        None, "--columns", read=whole(1, _MOST), metavar="N", help="Elements in a row. Required."
    )
    in_queues: int = option(
        1, "--in-queues", read=whole(0, 64), metavar="N", help="Queues at VECIN."
    )
    out_queues: int = option(
        1, "--out-queues", read=whole(0, 64), metavar="N", help="Queues at VECOUT."
    )
    reserve: int = option(
        0, "--reserve", read=whole(0, _MOST), metavar="BYTES", help="UB kept for other uses."
    )
    rows: int | None = option(
        None,
        "--rows",
        read=whole(1, _MOST),
        metavar="N",
        help="Check this many rows in a tile instead.",
    )
