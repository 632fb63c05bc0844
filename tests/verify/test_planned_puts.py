"""The table of planned puts, against a plain list, and what it costs."""

import random
import sys
import tracemalloc
from dataclasses import replace

from shmemtest.operators.contract import Put
from shmemtest.protocol.journal import Place
from shmemtest.verify.planned_puts import Planned, PlannedPuts, SeenPut


def tick_off_in_list(plan, seen):
    before = [
        index
        for index, planned in enumerate(plan)
        if (planned.put.source_rank, planned.put.source_buffer) == (seen.rank, seen.source_buffer)
        and planned.put.source_offset <= seen.source_offset
    ]
    nearest = max((plan[index].put.source_offset for index in before), default=None)
    covering = [
        index
        for index in before
        if plan[index].put.source_offset == nearest
        and plan[index].expects_start_of(seen)
        and seen.offset + seen.bytes <= plan[index].put.offset + plan[index].put.bytes
    ]
    if covering:
        index = min(covering, key=lambda index: plan[index].bytes_seen // plan[index].put.bytes)
        total = plan[index].bytes_seen + seen.bytes
        plan[index] = replace(plan[index], bytes_seen=total, last_place=seen.place)
    return bool(covering)


def test_it_ticks_off_what_a_search_of_a_list_does():
    choose = random.Random(1).choice

    def any_put(offsets):
        buffer = choose(["input", "window"])
        return Put(choose(offsets), choose([4, 8]), choose([0, 1]), choose(offsets), buffer, buffer)

    plan = [Planned(any_put([0, 8]), 2, index, "window") for index in range(80)]
    table, ticked = PlannedPuts(plan), 0
    for site in range(1, 600):
        put = any_put([-4, 0, 4, 8])
        source = put.source_buffer, put.source_offset
        seen = SeenPut(put.source_rank, 2, put.offset, put.bytes, *source, Place(site=site))
        expected = tick_off_in_list(plan, seen)
        assert table.tick_off(seen) == expected
        ticked += expected
    assert ticked > len(plan)
    by_rank = sorted(plan, key=lambda planned: planned.put.source_rank)
    assert table.between(0, 2) + table.between(1, 2) == by_rank
    short = [planned for planned in by_rank if planned.bytes_seen < 2 * planned.put.bytes]
    assert table.first_short(2) == (short[0], len(short))


def test_a_planned_put_takes_under_100_bytes():
    rounds = 5000
    tracemalloc.start()
    try:
        PlannedPuts(Planned(Put(0, 8, 0, 8 * index), 1, index, "window") for index in range(rounds))
        assert tracemalloc.get_traced_memory()[1] < 100 * rounds
    finally:
        tracemalloc.stop()


def test_rounds_that_send_the_same_bytes_cost_little_more_than_linear_work():
    def calls_made(rounds):
        table = PlannedPuts(
            Planned(Put(0, 8, 0, 0, "window"), 1, index, "window") for index in range(rounds)
        )
        calls = []
        sys.setprofile(lambda *_: calls.append(None))
        try:
            for _ in range(rounds):
                table.tick_off(SeenPut(0, 1, 0, 8, "window", 0, Place(site=1)))
        finally:
            sys.setprofile(None)
        assert table.first_short(1) is None
        return len(calls)

    assert calls_made(500) < 15 * calls_made(50)
