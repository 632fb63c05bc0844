"""Operator folders from the first release get their axes, and no new kind of case by surprise."""

from pathlib import Path

from shmemtest import api
from shmemtest.core.chips import CHIPS
from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import load_operator
from shmemtest.suite.document import Suite
from shmemtest.suite.matrix import Matrix
from shmemtest.suite.selection import expand, matrix_from_values

OLD = Path(__file__).with_name("released")
PRODUCT = {"dtype": "mxfp8", "shape": "20x17x65", "out_dtype": "fp32", "tile": 8, "blocks": "16x16"}


def case_of(**axes):
    return expand(Suite([Matrix()]), matrix_from_values(axes))[0].case


def test_an_old_matmul_spec_gets_its_axes_and_keeps_its_case_ids():
    old, new = (
        case_of(op=folder, ring=2, **PRODUCT)
        for folder in (OLD / "my_matmul", COLLECTIVES / "all_to_all_matmul")
    )
    assert old.id == (
        "my_matmul[ranks=4,mxfp8_e4m3,20x17x65,out-dtype=fp32,tile=8,ring=2,blocks=16x16]"
    )
    assert new.id == old.id.replace(old.op, new.op)
    assert (old.count, old.sizes.n, case_of(op="all_gather").tile) == (20 * 65, 17, None)
    ours, theirs = (load_operator(c.folder).parameters(c, CHIPS["950"]) for c in (new, old))
    assert ours == theirs


def test_an_old_kernel_runs_and_is_not_asked_for_what_it_never_promised():
    result = api.run(
        op=OLD / "my_reduce",
        ranks=2,
        reduce=["max", "avg"],
        in_place=[False, True],
        misalign=1,
    )
    assert [case.status for case in result.cases] == ["passed"] + ["skipped"] * 3
    assert result.findings == []
