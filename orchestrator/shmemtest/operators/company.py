"""Makes an operator answer for a whole case, although it knows only one team and its own call.

The launcher asks about the ranks of the world and about one window for a whole sequence. A spec.py
is asked only about a single team, and never about the operators that follow it.
"""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from shmemtest.core.cases import Case
from shmemtest.core.chips import Chip
from shmemtest.operators.contract import Operator, Put, Region

Method = Callable[..., Any]
Steps = Callable[[Case], list[tuple[Operator, Case]]]


def _wrap(operator: Operator, name: str, answer: Method) -> None:
    """`answer` gets the method that it replaces, and then the arguments."""
    method = getattr(operator, name)
    # Not setattr, which a frozen dataclass refuses.
    object.__setattr__(operator, name, functools.wraps(method)(functools.partial(answer, method)))


def _of_a_member(method: Method, case: Case, rank: int) -> Any:
    return method(*case.team_of(rank))


def _of_any_team(method: Method, case: Case, *arguments: Any) -> Any:
    return method(case.team_of(0)[0], *arguments)


def _layout_in_the_world(method: Method, case: Case, *arguments: int) -> list[Region] | None:
    """The last argument is the rank."""
    *others, rank = arguments
    team, member = case.team_of(rank)
    regions: list[Region] | None = method(team, *others, member)
    if case.teams == 1 or regions is None:
        return regions
    # This keeps a source that is outside the team outside the world.
    return [
        replace(region, source_rank=region.source_rank * case.teams + rank % case.teams)
        if isinstance(region, Put)
        else region
        for region in regions
    ]


def answer_for_teams(operator: Operator) -> None:
    for name in ("input_bytes", "output_bytes", "in_place_offsets"):
        _wrap(operator, name, _of_a_member)
    for name in ("window_bytes", "rounds", "lacks", "flops"):
        _wrap(operator, name, _of_any_team)
    for name in ("layout", "output_layout"):
        _wrap(operator, name, _layout_in_the_world)


def answer_for_sequences(operator: Operator, steps_of: Steps) -> None:
    def window_bytes(method: Method, case: Case) -> Any:
        if not case.sequence:
            return method(case)
        return max(each.window_bytes(step) for each, step in steps_of(case))

    def lacks(method: Method, case: Case, chip: Chip) -> Any:
        if not case.sequence:
            return method(case, chip)
        reasons = (each.lacks(step, chip) for each, step in steps_of(case))
        return next(filter(None, reasons), None)

    _wrap(operator, "window_bytes", window_bytes)
    _wrap(operator, "lacks", lacks)
    # The model's record of a put does not say which operator's call made it.
    _wrap(operator, "rounds", lambda method, case: None if case.sequence else method(case))
