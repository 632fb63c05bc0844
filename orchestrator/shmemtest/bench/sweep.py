"""The sizes of a sweep, and the case that each stands for."""

from collections.abc import Iterator
from dataclasses import replace

from shmemtest.core.cases import Case
from shmemtest.core.errors import UsageError
from shmemtest.operators.contract import root_of
from shmemtest.operators.loader import load_operator, spec_errors
from shmemtest.suite.matrix import Entry

MAX_SIZES = 10_000
_PEER_ALIGNMENT = 16


def sizes(smallest: int, largest: int, step: int, factor: int | None) -> list[int]:
    if smallest > largest:
        raise UsageError(f"-b ({smallest} bytes) is larger than -e ({largest})")
    found = [smallest]
    multiplies = factor is not None and factor > 1
    if not multiplies and not step:  # hccl_test would repeat the first size for ever.
        return found
    while (
        size := max(1, found[-1] * (factor or 1)) if multiplies else found[-1] + step
    ) <= largest:
        if len(found) == MAX_SIZES:
            raise UsageError(f"the sweep has more than {MAX_SIZES} sizes; raise -i, or use -f 2")
        found.append(size)
    return found


def message_bytes(case: Case) -> int:
    """nccl-tests' size: the larger of a rank's two buffers. A matmul's weights do not count."""
    if case.sized_by:
        return case.ranks // case.teams * case.bytes
    operator = load_operator(case.folder)
    team, _ = case.team_of(0)
    rank = root_of(team) % team.ranks if operator.takes("root") else 0
    with spec_errors(case.folder):
        return max(operator.input_bytes(team, rank), operator.output_bytes(team, rank))


def sized(entries: list[Entry], sweep: list[int]) -> Iterator[Entry]:
    """As in nccl-tests, a count per peer is rounded down to a multiple of 16 bytes."""
    for entry in entries:
        case = entry.case
        per_element = message_bytes(replace(case, count=2)) - message_bytes(replace(case, count=1))
        if case.sized_by or per_element == 0:  # Its size is not given by a count.
            yield entry
            continue
        unit = _PEER_ALIGNMENT // case.element.size if per_element > case.element.size else 1
        for count in dict.fromkeys(size // per_element // unit * unit for size in sweep):
            yield replace(entry, case=replace(case, count=count))
