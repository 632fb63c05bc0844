"""Deadlines, on a clock that the test moves."""

from types import SimpleNamespace

import pytest

from shmemtest.launch import deadline
from unhurried import Clock


@pytest.mark.parametrize(
    ("bound", "while_advancing", "once_stalled"),
    [("stall", False, True), ("whole", True, True), ("none", False, False)],
)
def test_what_each_bound_counts(monkeypatch, bound, while_advancing, once_stalled):
    now = steps = 0
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: now))
    limit = deadline.Deadline(10, bound, lambda: steps)
    now = 9
    assert not limit.has_passed()
    now, steps = 100, 1
    assert limit.has_passed() == while_advancing
    now = 110
    assert limit.has_passed() == once_stalled


def test_the_tests_own_clock_stands_still_while_a_rank_is_starved():
    wall, seen = 0, ({7: 0}, True)
    clock = Clock(lambda: seen, lambda: wall)
    wall = 100
    assert clock.monotonic() == 0
    wall, seen = 200, ({7: 2}, True)
    assert clock.monotonic() == 2
    wall, seen = 200.25, ({7: 2}, False)
    assert clock.monotonic() == 2.25
