"""Checks an operator's declared layout before anything is launched or allocated."""

import inspect
from collections.abc import Iterable, Iterator

from shmemtest.core.cases import Case
from shmemtest.core.chips import SHMEM_MAX_HEAP_BYTES
from shmemtest.core.results import Finding, Location
from shmemtest.core.units import format_bytes, round_up
from shmemtest.operators.contract import Operator, Put, Region

HEAP_GRANULE = 2 << 20


def heap_needed(operator: Operator, case: Case) -> int:
    return round_up(max(1, operator.window_bytes(case)), HEAP_GRANULE)


def describe(region: Region) -> str:
    if isinstance(region, Put):
        origin = f"rank {region.source_rank}'s {region.source_buffer}+{region.source_offset:#06x}"
        return origin if region.label == Put.label else f"{origin} ({region.label})"
    return f"a gap ({region.reason})"


def check_heap(operator: Operator, case: Case) -> Finding | None:
    needed = heap_needed(operator, case)
    available = case.heap or SHMEM_MAX_HEAP_BYTES
    if needed <= available:
        return None
    return Finding(
        "capacity",
        "heap-too-small",
        f"the window needs a heap of {format_bytes(needed)} ({needed} bytes); "
        f"{'the heap is' if case.heap else 'SHMEM allows'} {format_bytes(available)}",
        fix=f"use {'a larger --heap or ' if case.heap else ''}a smaller --window",
    )


def _faults(
    case: Case, rank: int, regions: list[Region], sizes: list[dict[str, int]]
) -> Iterator[tuple[str, str]]:
    window = sizes[rank]["window"]
    end, last = 0, None
    for region in sorted((r for r in regions if r.bytes), key=lambda r: r.offset):
        where = f"{describe(region)} at window+{region.offset:#06x}"
        if region.offset < 0 or region.bytes < 0 or region.offset + region.bytes > window:
            yield (
                "layout-overrun",
                f"{where} ({region.bytes} bytes) is not within the {window}-byte window",
            )
        elif last and region.offset < end:
            shared = min(region.bytes, end - region.offset)
            yield "layout-overlap", f"{where} overlaps {describe(last)} by {shared} bytes"
        elif region.offset > end:
            yield (
                "layout-gap",
                f"nothing is declared for the {region.offset - end} bytes at window+{end:#06x}",
            )
        if isinstance(region, Put):
            if region.source_rank == rank or not 0 <= region.source_rank < case.ranks:
                yield "layout-source", f"{where} does not come from another rank"
            elif (
                not 0
                <= region.source_offset
                <= sizes[region.source_rank][region.source_buffer] - region.bytes
            ):
                yield "layout-source", f"{where} reads past the end of that {region.source_buffer}"
        end, last = max(end, region.offset + region.bytes), region
    if end < window:
        yield "layout-gap", f"nothing is declared for the {window - end} bytes at window+{end:#06x}"


def check_layout(operator: Operator, case: Case, rounds: Iterable[int]) -> Finding | None:
    """Each round must fill every window exactly. Returns the first fault."""
    sizes = [
        {
            "input": operator.input_bytes(case, rank),
            "output": operator.output_bytes(case, rank),
            "window": operator.window_bytes(case),
        }
        for rank in range(case.ranks)
    ]
    for index in rounds:
        for rank in range(case.ranks):
            regions = operator.layout(case, index, rank)
            for rule, fault in _faults(case, rank, regions, sizes):
                code = inspect.unwrap(operator.layout).__code__
                return Finding(
                    "wrong-offset",
                    rule,
                    f"in round {index} on rank {rank}, {fault}",
                    locations=[Location(code.co_filename, code.co_firstlineno, action="layout")],
                    fix="correct layout(), or declare bytes that are left alone as a Gap",
                )
    return None
