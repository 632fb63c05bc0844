"""Inputs, bounds, and tracing wrong output, with NumPy standing in for the kernel."""

import itertools

import numpy as np
import pytest

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import DTYPES
from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import load_operator
from shmemtest.verify.inputs import POISON, Inputs

SEED = 3
REDUCED = ("fp32", "fp16", "bf16", "int8", "int32", "int64")
COMBINE = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}


def case_of(op, ranks, dtype, count, reduction=None):
    return Case(str(COLLECTIVES / op), ranks, dtype, count, reduction)


def inputs_of(case, iteration):
    operator = load_operator(case.folder)
    return [
        operator.make_input(case, SEED, iteration, r).view(case.element.numpy)
        for r in range(case.ranks)
    ]


def reduced(case, terms):
    """As a kernel would: one term after another, floats in fp32."""
    wide = np.float32 if case.element.is_float else np.int64
    return COMBINE[case.reduce].accumulate(np.array(terms, wide))[-1].astype(case.element.numpy)


def judge(case, iteration, output, rank=0, shared=False):
    return load_operator(case.folder).check_output(
        case, SEED, iteration, rank, output.view(np.uint8), shared
    )


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(("dtype", "reduction"), list(itertools.product(REDUCED, COMBINE)))
def test_right_results_pass_in_any_order_and_any_dropped_rank_fails_at_64_ranks(dtype, reduction):
    case = case_of("all_reduce", 64, dtype, 128, reduction)
    for iteration in (0, 1):
        terms = inputs_of(case, iteration)
        assert judge(case, iteration, reduced(case, terms)) is None
        assert judge(case, iteration, reduced(case, terms[::-1])) is None
    terms = inputs_of(case, 0)
    for dropped in (0, 17, 63):
        assert judge(case, 0, reduced(case, terms[:dropped] + terms[dropped + 1 :]))


def test_accumulating_in_sixteen_bits_is_outside_the_bound():
    case = case_of("all_reduce", 16, "bf16", 512, "sum")
    assert (
        judge(case, 1, np.add.accumulate(np.array(inputs_of(case, 1)))[-1]).rule
        == "output-mismatch"
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_moved_inputs_are_finite_never_poison_and_can_be_made_from_any_index(dtype):
    inputs = Inputs(case_of("all_gather", 2, dtype, 70_000), SEED, 0)
    whole = inputs.slice(1, 0, 70_000)
    assert np.isfinite(whole.astype(np.float64)).all()
    assert not (whole.view(np.uint8).reshape(len(whole), -1) == POISON).all(axis=1).any()
    assert inputs.slice(1, 65_531, 17).tobytes() == whole[65_531:65_548].tobytes()
    assert inputs.slice(0, 0, 64).tobytes() != whole[:64].tobytes()


def exchanged(case, iteration, rank):
    return np.concatenate(
        [data.reshape(case.ranks, -1)[rank] for data in inputs_of(case, iteration)]
    )


def test_wrong_blocks_are_traced_to_where_they_came_from():
    case = case_of("all_to_all", 4, "fp16", 1024)
    right, block = exchanged(case, 1, 0), slice(2048, 3072)
    assert judge(case, 1, right) is None
    for wrong, rule, says in [
        (exchanged(case, 1, 1)[3072:], "output-misplaced", "holds rank 3's block for rank 1"),
        (np.roll(right[block], -256), "output-shifted", "shifted by 512 bytes"),
        (np.full(2048, POISON, np.uint8).view(np.float16), "output-never-written", "never written"),
        (exchanged(case, 0, 0)[block], "output-stale", "left from the previous iteration"),
        (exchanged(case, 2, 0)[block], "output-stale", "from the next iteration"),
        (np.nan, "output-nan", "holds NaN"),
        (1.5, "output-mismatch", "matches no input"),
    ]:
        output = right.copy()
        output[block] = wrong
        found = judge(case, 1, output)
        assert found.rule == rule
        assert "output+0x1000 should hold rank 2's block for rank 0" in found.message
        assert says in found.message


def test_wrong_terms_of_a_reduction_are_traced_to_their_rank():
    case = case_of("reduce_scatter", 4, "fp32", 100, "sum")
    now, before = ([data.reshape(4, -1) for data in inputs_of(case, n)] for n in (2, 1))
    others = [now[0][0], now[1][0], now[3][0]]
    for term, says in [
        ([], "rank 2's term is missing"),
        ([now[2][3]], "rank 2's term is the one meant for the result for rank 3"),
        ([now[1][0]], "rank 1's term stands in for rank 2's term"),
    ]:
        assert says in judge(case, 2, reduced(case, others + term)).message
    assert (
        "previous iteration" in judge(case, 2, reduced(case, [data[0] for data in before])).message
    )
    assert judge(case, 2, reduced(case, [*others, now[2][0] * np.nan])).rule == "output-nan"


@pytest.mark.parametrize("count", [1, 2, 7, 64])
def test_ranks_that_share_the_checking_leave_no_element_out(count):
    case = case_of("all_reduce", 3, "int32", count, "sum")
    right = reduced(case, inputs_of(case, 0))
    for index in range(count):
        output = right.copy()
        output[index] += 1
        assert any(judge(case, 0, output, rank, shared=True) for rank in range(3))
