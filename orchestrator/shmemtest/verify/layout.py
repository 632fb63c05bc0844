"""Checks an operator's declared layout before anything is launched or allocated."""

import inspect
from collections.abc import Iterable, Iterator

from shmemtest.core.cases import Case
from shmemtest.core.chips import SHMEM_MAX_HEAP_BYTES
from shmemtest.core.results import Finding, Location
from shmemtest.core.units import format_bytes, round_up
from shmemtest.operators.arrangement import HEAP_ALIGNMENT, symmetric_bytes
from shmemtest.operators.contract import Operator, Put, Region
from shmemtest.operators.loader import steps_of

HEAP_GRANULE = 2 << 20


def buffers_on_heap(case: Case) -> int:
    return sum(symmetric_bytes(*step) for step in steps_of(case)) if case.symmetric else 0


def heap_needed(operator: Operator, case: Case) -> int:
    window = round_up(max(1, operator.window_bytes(case)), HEAP_ALIGNMENT)
    return round_up(window + buffers_on_heap(case), HEAP_GRANULE)


def declared_layouts(
    operator: Operator, case: Case, rounds: Iterable[int]
) -> Iterator[tuple[int, str, int, list[Region]]]:
    """Each with its round, the buffer that it is of, and the rank. The output is in round 0."""
    for index in rounds:
        for rank in range(case.ranks):
            yield index, "window", rank, operator.layout(case, index, rank)
    for rank in range(case.ranks if case.symmetric and not case.sequence else 0):
        if (regions := operator.output_layout(case, rank)) is not None:
            yield 0, "output", rank, regions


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
    what = "the window and the symmetric buffers need" if case.symmetric else "the window needs"
    smaller = "--count or --window" if case.symmetric else "--window"
    return Finding(
        "capacity",
        "heap-too-small",
        f"{what} a heap of {format_bytes(needed)} ({needed} bytes); "
        f"{'the heap is' if case.heap else 'SHMEM allows'} {format_bytes(available)}",
        fix=f"use {'a larger --heap or ' if case.heap else ''}a smaller {smaller}",
    )


def _faults(
    case: Case, rank: int, target: str, regions: list[Region], sizes: list[dict[str, int]]
) -> Iterator[tuple[str, str]]:
    size = sizes[rank][target]
    end, last = 0, None
    for region in sorted((r for r in regions if r.bytes), key=lambda r: r.offset):
        where = f"{describe(region)} at {target}+{region.offset:#06x}"
        if region.offset < 0 or region.bytes < 0 or region.offset + region.bytes > size:
            yield (
                "layout-overrun",
                f"{where} ({region.bytes} bytes) is not within the {size}-byte {target}",
            )
        elif last and region.offset < end:
            shared = min(region.bytes, end - region.offset)
            yield "layout-overlap", f"{where} overlaps {describe(last)} by {shared} bytes"
        elif region.offset > end:
            yield (
                "layout-gap",
                f"nothing is declared for the {region.offset - end} bytes at {target}+{end:#06x}",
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
    if end < size:
        yield "layout-gap", f"nothing is declared for the {size - end} bytes at {target}+{end:#06x}"


def check_layout(operator: Operator, case: Case, rounds: Iterable[int]) -> Finding | None:
    """Each round must fill every window exactly, and a call every output that has a layout.

    Returns the first fault.
    """
    sizes = [
        {
            "input": operator.input_bytes(case, rank),
            "output": operator.output_bytes(case, rank),
            "window": operator.window_bytes(case),
        }
        for rank in range(case.ranks)
    ]
    for index, target, rank, regions in declared_layouts(operator, case, rounds):
        for rule, fault in _faults(case, rank, target, regions, sizes):
            name = "layout" if target == "window" else "output_layout"
            code = inspect.unwrap(getattr(operator, name)).__code__
            return Finding(
                "wrong-offset",
                rule,
                f"{f'in round {index} ' * (target == 'window')}on rank {rank}, {fault}",
                locations=[Location(code.co_filename, code.co_firstlineno, action="layout")],
                fix=f"correct {name}(), or declare bytes that are left alone as a Gap",
            )
    return None
