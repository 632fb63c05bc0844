"""Judges an output by the case's own tolerance: rtol and atol, cosine, or NRMSE."""

import math
from collections.abc import Iterable

import numpy as np

from shmemtest.core.cases import Case
from shmemtest.core.dtypes import Array
from shmemtest.operators.contract import Mismatch
from shmemtest.verify.inputs import is_poison


def _too_far(case: Case, actual: Array, ours: Array, theirs: Array) -> Array:
    """A NaN or an infinity must be matched by the same. No tolerance excuses an unwritten float."""
    right = np.isfinite(ours) & np.isfinite(theirs)
    if case.rtol is not None or case.atol is not None:
        right &= abs(ours - theirs) <= (case.atol or 0) + (case.rtol or 0) * abs(theirs)
    right |= np.isnan(ours) & np.isnan(theirs)
    if actual.dtype.kind not in "iu" and actual.itemsize > 1:
        right &= ~is_poison(actual)
    overflowed = np.isinf(ours) & (theirs.astype(actual.dtype) == actual)
    wrong: Array = ~(right | overflowed | (ours == theirs))
    return wrong


def _as_a_whole(case: Case, products: Array) -> str | None:
    ours, theirs, overlap, error = products
    if not error:
        return None
    cosine = overlap / np.sqrt(ours) / np.sqrt(theirs) if ours and theirs else 0.0
    nrmse = np.sqrt(error / theirs) if theirs else math.inf
    if case.cosine is not None and not cosine >= case.cosine:
        return f"has cosine {cosine:.9g} with the reference; it must be at least {case.cosine:g}"
    if case.nrmse is not None and not nrmse <= case.nrmse:
        return f"has NRMSE {nrmse:.3g}; it must be at most {case.nrmse:g}"
    return None


def judge_closeness(
    case: Case, rank: int, pieces: Iterable[tuple[Array, Array]]
) -> Mismatch | None:
    """`pieces` are the rank's output and its reference, side by side and from first to last."""
    products = np.zeros(4, np.longdouble)
    first, wrong_count, done = None, 0, 0
    for actual, expected in pieces:
        # Only long double holds every int64, and the square of every fp64.
        wide = np.longdouble if actual.itemsize == 8 else np.float64
        actual = actual.ravel()
        with np.errstate(all="ignore"):
            ours, theirs = actual.astype(wide), expected.ravel().astype(wide)
            wrong = _too_far(case, actual, ours, theirs)
        if wrong.any():
            at = int(wrong.argmax())
            first = first or f"element {done + at} is {ours[at]:.9g}, not {theirs[at]:.9g}"
            wrong_count += int(wrong.sum())
        finite = np.isfinite(ours) & np.isfinite(theirs)
        ours, theirs = ours[finite], theirs[finite]
        products += [ours @ ours, theirs @ theirs, ours @ theirs, ((ours - theirs) ** 2).sum()]
        done += len(actual)
    if first:
        limits = {"rtol": case.rtol, "atol": case.atol}
        given = " and ".join(f"{key} {at:g}" for key, at in limits.items() if at is not None)
        message = (
            f"rank {rank}'s output is not within {given or 'any tolerance'}: {first}\n"
            f"{wrong_count} of {done} are wrong"
        )
        return Mismatch("wrong-value", "output-tolerance", message, wrong_count)
    if fault := _as_a_whole(case, products):
        return Mismatch("wrong-value", "output-tolerance", f"rank {rank}'s output {fault}")
    return None
