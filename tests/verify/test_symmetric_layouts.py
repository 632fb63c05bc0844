"""The heap, the layouts and the audit of puts with symmetric buffers, without a launch."""

import pytest

from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import load_operator, shipped_operators
from shmemtest.protocol.journal import Place
from shmemtest.suite.matrix import make_case, unsupported
from shmemtest.verify.layout import buffers_on_heap, check_heap, check_layout, heap_needed
from shmemtest.verify.planned_puts import SeenPut
from shmemtest.verify.puts import PutAudit


def case_of(op, **point):
    folder = str(COLLECTIVES / op)
    return load_operator(folder), make_case(folder, {"ranks": 4, "symmetric": True} | point)


@pytest.mark.parametrize("op", shipped_operators())
def test_an_operator_has_a_sound_layout_or_is_skipped(op):
    if "matmul" in op:
        assert unsupported(case_of(op)[1]) == f"{op} does not support symmetric buffers"
        return
    for count, teams in ((0, 1), (17, 1), (1027, 2)):
        operator, case = case_of(op, count=count, teams=teams)
        assert (unsupported(case), operator.rounds(case)) == (None, 0)
        assert check_layout(operator, case, ()) is None


def test_the_heap_holds_the_largest_ranks_buffers_of_every_operator():
    operator, case = case_of("gather", size=1 << 20, heap=8 << 20)
    assert buffers_on_heap(case) == (5 << 20) + 1024
    assert heap_needed(operator, case) == 10 << 20
    assert "symmetric buffers need a heap of 10 MiB" in check_heap(operator, case).message
    twice = case_of("gather", size=1 << 20, sequence=(case.folder,))[1]
    assert buffers_on_heap(twice) == 2 * buffers_on_heap(case)


def test_a_faulty_layout_of_the_output_is_refused(copy_operator):
    call = "self.blocks_put_directly(case, rank)"
    operator, case = case_of(copy_operator("all_gather", spec={call: f"{call}[1:]"}), count=8)
    fault = check_layout(operator, case, ())
    assert (fault.rule, fault.message) == (
        "layout-gap",
        "on rank 0, nothing is declared for the 32 bytes at output+0x0000",
    )
    assert "output_layout()" in fault.fix


def test_in_place_a_put_is_judged_by_where_the_peers_output_lies():
    """The root's output is block 2 of the shared buffer, and every other rank's is block 0."""
    operator, case = case_of("scatter", count=8, root=2, in_place=True)

    def faults(target):
        audit = PutAudit(operator, case, 0)
        for peer in (0, 1, 3):
            audit.see(SeenPut(2, peer, 0, 32, "input", 32 * peer, Place(site=1), target))
        return [fault.message for fault in audit.faults(1)]

    assert faults("input") == []
    assert faults("output") == [
        "rank 2's block for rank 0 landed at output+0x0040; it belongs at output+0x0000"
    ]
