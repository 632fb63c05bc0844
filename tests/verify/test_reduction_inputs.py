"""Exact inputs alone expose a wrong identity, sign or width. NumPy stands in for the kernel."""

import itertools

import ml_dtypes
import numpy as np
import pytest

from shmemtest.core.cases import Case
from shmemtest.verify.inputs import MAX_EXACT_RANKS, POISON, Inputs
from shmemtest.verify.reference import reduce_terms

COMBINE = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
# For each type, the ones that cannot hold all its values.
NARROWER = {
    "fp32": [np.float16, ml_dtypes.bfloat16, np.int32],
    "fp16": [ml_dtypes.bfloat16, np.int32],
    "bf16": [np.float16, np.int32],
    "int8": [np.uint8],
    "int32": [np.int16, np.float32, np.uint32],
    "int64": [np.int32, np.float64],
}
EVERY_KIND = pytest.mark.parametrize(
    ("dtype", "reduction"), list(itertools.product(NARROWER, COMBINE))
)
RANK_COUNTS = [1, 2, 3, 4, 5, 8, 16, 33, MAX_EXACT_RANKS]


def terms_for(dtype, reduction, ranks, count=320):
    inputs = Inputs(Case("op", ranks, dtype, count, reduction), seed=1, iteration=0)
    return inputs, np.array([inputs.slice(rank, 0, count) for rank in range(ranks)])


def wrong_identities(reduction, element):
    if reduction == "sum":
        return [1, 1e-3] if element.is_float else [1]
    if reduction == "prod":
        return [0, -1]
    top = float(ml_dtypes.finfo(element.numpy).max) if element.is_float else 2**element.precision
    far = top * 0.95 if element.is_float else top - 3
    return [value if reduction == "min" else -value for value in (0, 1, -1, 100, far)]


def mutants(case, terms):
    """Yield the name and the result of each wrong way to reduce."""
    element, combine = case.element, COMBINE[case.reduce].reduce
    wide = terms.astype(np.float32 if element.is_float else np.int64)
    for identity in wrong_identities(case.reduce, element):
        yield f"starts from {identity}", combine(wide, initial=identity)
    yield "signs dropped", combine(abs(wide))
    for narrow in NARROWER[case.dtype]:
        # Unsigned arithmetic gives the same bits as signed; only comparisons differ.
        if np.dtype(narrow).kind != "u" or (case.reduce in ("min", "max") and case.ranks > 1):
            yield f"terms as {narrow}", combine(wide.astype(narrow).astype(wide.dtype))
    if case.ranks == 1:
        return
    yield "later signs dropped", combine([wide[0], *abs(wide[1:])])
    yield "largest magnitude", np.take_along_axis(wide, abs(wide).argmax(0)[None], 0)[0]
    for other in COMBINE.keys() - {case.reduce}:
        yield f"{other} instead", COMBINE[other].reduce(wide)
    for rank in range(case.ranks):
        yield f"rank {rank} left out", combine(np.delete(wide, rank, 0))
    if case.reduce in ("min", "max"):
        pick = np.argmin if case.reduce == "min" else np.argmax
        bits = terms.view(f"i{element.size}")
        keys = {"low bits not compared": (bits & -4).view(element.numpy).astype(wide.dtype)}
        if element.is_float:
            keys["floats compared as integers"] = bits
        for name, key in keys.items():
            yield name, np.take_along_axis(wide, pick(key, 0)[None], 0)[0]
    if case.reduce == "sum" and element.is_float and element.size == 2 and case.ranks > 2:
        yield "summed in 16 bits", np.add.accumulate(terms)[-1]


@EVERY_KIND
def test_no_mutant_survives_at_any_number_of_ranks(dtype, reduction):
    survivors = []
    for ranks in RANK_COUNTS:
        inputs, terms = terms_for(dtype, reduction, ranks)
        expected = reduce_terms(inputs, list(terms), exact=True)
        with np.errstate(all="ignore"):
            survivors += [
                (ranks, name)
                for name, result in mutants(inputs.case, terms)
                if not expected.rejects(result.astype(terms.dtype)).any()
            ]
    assert survivors == []


@pytest.mark.sweep_after_first
@EVERY_KIND
def test_every_order_is_exact_stays_in_range_and_gives_no_poison(dtype, reduction):
    shuffle = np.random.default_rng(0)
    for ranks in RANK_COUNTS:
        inputs, terms = terms_for(dtype, reduction, ranks, count=2000)
        expected = reduce_terms(inputs, list(terms), exact=True)
        is_float = inputs.case.element.is_float
        for order in (terms, shuffle.permuted(terms, axis=0), np.sort(terms, axis=0)):
            steps = COMBINE[reduction].accumulate(order.astype(np.float32 if is_float else object))
            result = steps[-1].astype(terms.dtype)
            assert not expected.rejects(result).any()
            assert is_float or (steps.astype(terms.dtype) == steps).all()
        assert not (result.view(np.uint8).reshape(len(result), -1) == POISON).all(axis=1).any()


@EVERY_KIND
def test_any_slice_can_be_made_again(dtype, reduction):
    inputs, terms = terms_for(dtype, reduction, ranks=6)
    assert inputs.slice(4, 101, 7).tobytes() == terms[4, 101:108].tobytes()


@EVERY_KIND
def test_slices_made_together_are_those_of_each_rank(dtype, reduction):
    for ranks, iteration, count in ((3, 0, 77), (8, 1, 5), (8, 2, 1), (70, 0, 9)):
        inputs = Inputs(Case("op", ranks, dtype, 100, reduction), seed=1, iteration=iteration)
        some = range(ranks - 1, 0, -1)
        together = [row.tobytes() for row in inputs.slices(some, 11, count)]
        assert together == [inputs.slice(rank, 11, count).tobytes() for rank in some]
