"""The reference rejects the smallest real faults, and takes any honest order of summing."""

import numpy as np
import pytest

from shmemtest.core.dtypes import DTYPES
from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import load_operator
from shmemtest.suite.matrix import make_case

RANKS, M, N, K = 4, 32, 64, 2048
FOLDER = str(COLLECTIVES / "all_to_all_matmul")
CASE = make_case(
    FOLDER, {"ranks": RANKS, "dtype": "mxfp8_e4m3_e5m2", "shape": f"{M}x{N}x{K}", "tile": 16}
)
OPERATOR = load_operator(FOLDER)
BOTH_KINDS_OF_INPUT = pytest.mark.parametrize("iteration", [0, 1], ids=["exact", "random"])


def read_matrix(data, rows, dtype):
    """Read a matrix and its scales as docs/matmul.md lays them out."""
    values = data[: rows * K].view(DTYPES[dtype].numpy).astype(np.float32)
    exponents = data[rows * K :][: rows * K // 32].astype(int) - 127
    return np.ldexp(values, exponents.repeat(32)).reshape(RANKS, -1, K)


def judge(iteration, spoil=lambda lefts: None):
    """Compute rank 0's output in fp32, from the last source to the first, and have it checked."""
    inputs = [OPERATOR.make_input(CASE, 1, iteration, rank) for rank in range(RANKS)]
    lefts = [read_matrix(data, RANKS * M, "fp8_e4m3")[0] for data in inputs]
    rights = read_matrix(inputs[0][RANKS * M * K * 33 // 32 :], RANKS * N, "fp8_e5m2")
    spoil(lefts)
    total = sum(lefts[source] @ rights[source].T for source in reversed(range(RANKS)))
    output = total.astype(DTYPES["bf16"].numpy).ravel().view(np.uint8)
    return OPERATOR.check_output(CASE, 1, iteration, 0, output, False)


@BOTH_KINDS_OF_INPUT
def test_an_fp32_sum_in_another_order_passes(iteration):
    assert judge(iteration) is None


@BOTH_KINDS_OF_INPUT
def test_one_wrong_scale_fails(iteration):
    def double_one_group(lefts):
        lefts[2][20, 96:128] *= 2

    message = judge(iteration, double_one_group).message
    assert "tile 1 (rows 16 to 31" in message
    assert "K 96 to 127 of source rank 2's term is scaled by " in message


@BOTH_KINDS_OF_INPUT
def test_one_dropped_block_of_k_fails(iteration):
    def drop_one_block(lefts):
        lefts[3][:, 1024:1088] = 0

    mismatch = judge(iteration, drop_one_block)
    assert mismatch.rule == "output-term-missing"
    assert "K 1024 to 1087 of source rank 3's term is missing" in mismatch.message


def test_rows_from_nowhere_are_still_blamed_on_their_source_rank():
    def scramble(lefts):
        lefts[1][:] = lefts[1][:, ::-1]

    mismatch = judge(1, scramble)
    assert mismatch.rule == "output-term-wrong"
    assert "source rank 1's term is wrong" in mismatch.message


def test_the_last_element_of_a_result_too_large_to_check_at_once_is_checked():
    case = make_case(FOLDER, {"ranks": 1, "shape": "1025x2048x1"})
    data = OPERATOR.make_input(case, 1, 0, 0).view(np.float16)
    product = np.outer(data[:1025], data[-2048:]).ravel()
    assert OPERATOR.check_output(case, 1, 0, 0, product.view(np.uint8), False) is None
    product[-1] += 1
    mismatch = OPERATOR.check_output(case, 1, 0, 0, product.view(np.uint8), False)
    assert "tile 4 (rows 1024 to 1024" in mismatch.message
    assert "C[1024, 2047]" in mismatch.message


def test_nan_fails():
    def plant_nan(lefts):
        lefts[1][0, 0] = np.nan

    assert judge(1, plant_nan).rule == "output-nan"


@pytest.mark.parametrize(
    ("fill", "rule"), [(0x7F, "output-never-written"), (0x4B, "output-mismatch")]
)
def test_an_output_that_is_no_product_blames_no_rank(fill, rule):
    output = np.full(OPERATOR.output_bytes(CASE, 0), fill, np.uint8)
    assert OPERATOR.check_output(CASE, 1, 0, 0, output, False).rule == rule
