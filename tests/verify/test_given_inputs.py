"""Special values, the user's own data and tolerances. NumPy stands in for the kernel."""

import itertools

import numpy as np
import pytest

from shmemtest.core.dtypes import DTYPES, REDUCTIONS
from shmemtest.core.errors import UsageError
from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import load_operator
from shmemtest.suite.matrix import entry_of, make_case
from shmemtest.verify.data_files import judge_by_golden
from shmemtest.verify.inputs import POISON

FOLDER = str(COLLECTIVES / "all_reduce")
COMBINE = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum, "avg": np.add}


def case_of(folder=FOLDER, **point):
    return make_case(str(folder), {"ranks": 3, "count": 200} | point)


def terms_of(case):
    made = (load_operator(case.folder).make_input(case, 1, 0, r) for r in range(case.ranks))
    return np.array([data.view(case.element.numpy) for data in made])


def reduced(case, terms, combine=None):
    with np.errstate(all="ignore"):
        wide = terms.astype(np.float32 if case.element.is_float else np.int64)
        total = (combine or COMBINE[case.reduce]).accumulate(wide)[-1]
        if case.reduce == "avg":
            total *= np.float32(1 / case.ranks)
        return total.astype(terms.dtype)


def judge(case, output):
    found = load_operator(case.folder).check_output(case, 1, 0, 0, output.view(np.uint8), False)
    return found and found.rule


@pytest.mark.parametrize(
    ("dtype", "reduction"), list(itertools.product(["fp32", "fp16", "bf16"], REDUCTIONS))
)
def test_special_floats_pass_in_any_order_and_each_mishandling_fails(dtype, reduction):
    case = case_of(dtype=dtype, reduce=reduction, inputs="special")
    terms = terms_of(case)
    for order in itertools.permutations(range(3)):
        assert judge(case, reduced(case, terms[list(order)])) is None
    _, normal, large = case.element.landmarks
    wide = terms.astype(np.float32)
    spoilt = [np.where(abs(wide) < normal, 0, wide), np.clip(wide, -large, large)]
    if reduction in ("min", "max"):
        assert judge(case, reduced(case, terms, getattr(np, f"f{reduction}"))) is None
    else:
        spoilt.append(np.where(np.isnan(wide), 0, wide))
    assert all(judge(case, reduced(case, each.astype(terms.dtype))) for each in spoilt)
    # In fp16 the poison is a NaN too.
    right = reduced(case, terms)
    right.view(np.uint8).reshape(200, -1)[np.isnan(right.astype(np.float32))] = POISON
    assert judge(case, right) == "output-never-written"


@pytest.mark.parametrize("reduction", ["sum", "prod", "min", "max"])
def test_special_integers_reach_both_extremes_without_overflow(reduction):
    case = case_of(dtype="int8", reduce=reduction, inputs="special")
    terms = terms_of(case)
    exact = COMBINE[reduction].reduce(terms.astype(int))
    assert (exact.min(), exact.max()) == (-128, 127)
    assert judge(case, exact.astype(np.int8)) is None
    assert judge(case, np.maximum(exact, -127).astype(np.int8))


@pytest.mark.parametrize("dtype", ["fp32", "fp16", "bf16"])
def test_an_average_that_loses_a_rank_or_divides_by_another_number_fails(dtype):
    case = case_of(dtype=dtype, reduce="avg")
    terms = terms_of(case)
    assert judge(case, reduced(case, terms)) is None
    assert judge(case, reduced(case, terms[1:])) == "output-term-missing"
    assert judge(case, (reduced(case, terms).astype(np.float32) * 0.75).astype(terms.dtype))


def test_a_sum_over_hundreds_of_ranks_is_still_checked():
    case = case_of(ranks=384, dtype="bf16", count=8)
    terms = terms_of(case)
    assert judge(case, reduced(case, terms)) is None
    assert judge(case, reduced(case, terms[1:]))


def test_the_reference_follows_a_spec_that_only_makes_its_own_inputs(copy_operator):
    own = "    def make_input(self, case, seed, iteration, rank):\n"
    own += "        return __import__('numpy').full(case.count, rank + 1.5, 'f4')\n\n"
    case = case_of(copy_operator("all_reduce", spec={"    def rounds": own + "    def rounds"}))
    assert judge(case, np.full(200, 7.5, np.float32)) is None
    assert judge(case, np.full(200, 5, np.float32)) == "output-term-missing"


@pytest.mark.parametrize(
    ("limits", "passes"),
    [
        ({}, False),
        ({"rtol": 0.011}, True),
        ({"rtol": 0.009}, False),
        ({"atol": 0.04}, True),
        ({"atol": 0.001}, False),
        ({"cosine": 0.999999}, True),
        ({"cosine": 0.999999, "nrmse": 0.009}, False),
        ({"nrmse": 0.011}, True),
    ],
)
def test_tolerances_judge_a_result_that_is_one_per_cent_too_large(limits, passes):
    case = case_of(**limits)
    right = reduced(case, terms_of(case))
    assert (judge(case, right * np.float32(1.01)) is None) == passes
    assert judge(case, -right)
    for bits in (0x7FC00000, 0x7F800000, 0x7F7F7F7F):
        right.view(np.uint32)[7] = bits
        assert judge(case, right)


def test_a_tolerance_loses_no_bit_of_an_int64():
    case = case_of(dtype="int64", reduce="max", atol=0.0)
    right = reduced(case, terms_of(case))
    assert (judge(case, right), judge(case, right ^ 1)) == (None, "output-tolerance")


@pytest.mark.parametrize("dtype", ["fp16", "bf16"])
@pytest.mark.parametrize("form", ["npy", "bits", "bytes", "columns", "big-endian", "bin"])
def test_ways_of_saving_one_input(tmp_path, dtype, form):
    values = np.arange(200).astype(DTYPES[dtype].numpy)
    bits = values if dtype == "fp16" else values.view(np.uint16)
    file = tmp_path / ("in.bin" if form == "bin" else "in.npy")
    forms = {"npy": values, "bits": bits, "bytes": values.view(np.uint8)}
    forms["columns"] = np.asfortranarray(bits.reshape(20, 10))
    forms["big-endian"] = bits.astype(bits.dtype.newbyteorder(">"))
    values.tofile(file) if form == "bin" else np.save(file, forms[form])
    case = entry_of(case_of(dtype=dtype, reduce="max", inputs=str(file))).case
    assert (judge(case, values), bool(judge(case, values[::-1].copy()))) == (None, True)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (np.zeros(200), r"in_1.npy holds float64, but rank 1's input is fp32"),
        (np.zeros(200, np.int32), r"in_1.npy holds int32"),
        (np.zeros(199, np.float32), r"holds 199 elements of fp32, but rank 1's input has 200"),
        (np.array([{}]), r"cannot read .*in_1.npy"),
        (b"1,2,3", r"in_1.npy is not an array"),
        (b"\x93NUMPY\x01", r"cannot read .*in_1.npy"),
        (None, r"cannot read .*in_1.npy: No such file"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_before_the_run(tmp_path, content, complaint):
    np.save(tmp_path / "in_0.npy", np.zeros(200, np.float32))
    if isinstance(content, bytes):
        (tmp_path / "in_1.npy").write_bytes(content)
    elif content is not None:
        np.save(tmp_path / "in_1.npy", content)
    with pytest.raises(UsageError, match=complaint):
        entry_of(case_of(ranks=2, inputs=str(tmp_path / "in_{rank}.npy")))


def test_a_golden_demands_its_bits_but_takes_any_nan(tmp_path):
    golden = np.array([1 / 3, -0.0, np.nan])
    np.save(tmp_path / "out.npy", golden)
    files = {"inputs": str(tmp_path / "in.npy"), "golden": str(tmp_path / "out.npy")}

    def rule(output, **limits):
        case = case_of(count=3, dtype="fp16", **files, **limits)
        found = judge_by_golden(load_operator(FOLDER), case, 0, np.float16(output).view(np.uint8))
        return found and found.rule

    assert rule([1 / 3, -0.0, -np.nan]) is None
    assert rule([1 / 3, 0.0, np.nan]) == rule([0.333, -0.0, np.nan]) == "output-golden"
    assert rule([0.333, 0.0, np.nan], rtol=1e-2) is None
    assert rule([0.333, 0.0, 0.0], rtol=1e-2) == "output-tolerance"
