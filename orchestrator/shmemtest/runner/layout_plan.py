"""An operator's layout as a table, checked but never allocated."""

from shmemtest.core.cases import Case
from shmemtest.core.errors import UsageError
from shmemtest.core.results import CaseResult, CaseStatus, Finding
from shmemtest.core.units import format_bytes, numbered, plural
from shmemtest.operators.contract import Region
from shmemtest.operators.loader import load_operator, spec_errors
from shmemtest.runner.vetting import MAX_PLANNED_PUTS
from shmemtest.verify.layout import check_heap, check_layout, describe, heap_needed

# Past this many regions only the first and last rounds are checked, and the table says so.
_CHECKED_REGIONS = 100_000
_ROUNDS_AT_EACH_END = 2


def _ends(rounds: int, each: int) -> list[int]:
    return sorted({*range(min(each, rounds)), *range(max(0, rounds - each), rounds)})


def _rows(title: str, regions: list[Region]) -> list[str]:
    rows = (f"  {each.offset:#012x}  {each.bytes:>11}  {describe(each)}" for each in regions)
    return [title, f"  {'offset':>12}  {'bytes':>11}  holds", *rows]


def plan_layout(case: Case, rank: int) -> tuple[list[str], CaseResult, list[Finding]]:
    operator = load_operator(case.folder)
    if rank >= case.ranks:
        raise UsageError(f"--rank {rank} is not below the {case.ranks} ranks")
    if case.ranks**2 > MAX_PLANNED_PUTS:
        raise UsageError(f"{case.id} has over {MAX_PLANNED_PUTS} puts in a round; use fewer ranks")
    with spec_errors(case.folder, f"{case.id}: "):
        rounds = operator.rounds(case)
        if rounds is None:
            raise UsageError(
                f"{case.op} declares no layout; see rounds() and layout() in its spec.py"
            )
        window = operator.window_bytes(case)
        use = f"filled in {plural(rounds, 'round')}" if rounds else "not filled"
        table = [
            f"{case.id}: a window of {format_bytes(window)} in a heap of "
            f"{format_bytes(heap_needed(operator, case))}, {use}"
        ]
        shown = _ends(rounds, _ROUNDS_AT_EACH_END)
        for index in shown:
            if index and index - 1 not in shown:
                table.append("...")
            table += _rows(
                f"rank {rank}'s window in round {index}", operator.layout(case, index, rank)
            )
        if case.symmetric and (regions := operator.output_layout(case, rank)) is not None:
            table += _rows(f"rank {rank}'s output", regions)
        checked = _ends(rounds, max(_ROUNDS_AT_EACH_END, _CHECKED_REGIONS // case.ranks**2 // 2))
        if len(checked) < rounds:
            table.append(
                f"only {numbered('round', checked)} are checked here; `run` checks them all"
            )
        faults = (check_heap(operator, case), check_layout(operator, case, checked))
    findings = [fault for fault in faults if fault]
    for finding in findings:
        finding.case = case.id
    status: CaseStatus = "failed" if findings else "passed"
    return table, CaseResult(case.id, case.op, case.ranks, status, bytes=window), findings
