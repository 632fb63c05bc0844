"""Judges a sum of matrix products, and finds the term that an error comes from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from shmemtest.core.dtypes import SCALE_GROUP, Array, DType
from shmemtest.verify.reference import Expected

# A left and a right matrix, both with rows along K.
Term = tuple[Array, Array]

_FP32_ROUNDOFF = 2.0**-24
_FP16_UNDERFLOW = 2.0**-25
# In standard deviations of what an unrelated term would score.
_BLAME_THRESHOLD = 6
# Rounding in the result blurs a fitted factor by less than this.
_FACTOR_TOLERANCE = 0.1


def expect_sum(terms: Iterable[Term], result: DType, exact: bool) -> Expected:
    """Sum in fp64. The bound allows fp32 accumulation in any order, and one last rounding."""
    values = magnitudes = np.zeros(())
    count = 0
    for left, right in terms:
        values = values + left.astype(np.float64) @ right.T.astype(np.float64)
        if not exact:
            magnitudes = magnitudes + np.abs(left) @ np.abs(right).T
        count += left.shape[1]
    if exact:
        return Expected(values.astype(np.float32).astype(result.numpy).astype(np.float64))
    steps = count * _FP32_ROUNDOFF
    accumulated = steps / (1 - steps) * magnitudes
    rounded = 2.0**-result.precision * (np.abs(values) + accumulated)
    return Expected(values, accumulated + rounded + _FP16_UNDERFLOW * (result.name == "fp16"))


def similarity(actual: Array, expected: Array) -> str:
    ours, theirs = actual.astype(np.float64).ravel(), expected.ravel()
    with np.errstate(all="ignore"):
        cosine = ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs))
        nrmse = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    return f"cosine {cosine:.6f}, NRMSE {nrmse:.3g}"


@dataclass(frozen=True)
class Blame:
    term: int
    # If the error is just this range of K counting `factor` times instead of once.
    depths: range | None = None
    factor: float = 0.0


def _groups(matrix: Array) -> Array:
    """Indexed by group of K, row, and element of the group."""
    padded = np.pad(matrix.astype(np.float64), ((0, 0), (0, -matrix.shape[1] % SCALE_GROUP)))
    return padded.reshape(len(matrix), -1, SCALE_GROUP).transpose(1, 0, 2)


def _alignment(error: Array, term: Term) -> Array:
    """For each group of K, how far the error's rows lean to that group's part of the product.

    Chance gives 0, with a deviation of 1.
    """
    left, right = map(_groups, term)
    overlaps = (left * (error @ right)).sum(axis=2)
    lengths = (left * (left @ (right.transpose(0, 2, 1) @ right))).sum(axis=2)
    squared_cosines = overlaps**2 / np.maximum(lengths * (error**2).sum(axis=1), 1e-300)
    # Rows are independent only up to the dimensions of a group.
    rows = min(len(error), SCALE_GROUP, term[0].shape[1])
    scores: Array = (squared_cosines.mean(axis=1) * error.shape[1] - 1) * np.sqrt(rows / 2)
    return scores


def _fit(error: Array, index: int, term: Term, depths: range) -> Blame | None:
    left, right = (matrix[:, depths.start : depths.stop].astype(np.float64) for matrix in term)
    part = left @ right.T
    extra = float((error * part).sum() / max((part**2).sum(), 1e-300))
    if np.linalg.norm(error - extra * part) > _FACTOR_TOLERANCE * np.linalg.norm(error):
        return None
    return Blame(index, depths, round(1 + extra, 2) + 0.0)


def blame(error: Array, terms: Sequence[Term]) -> Blame | None:
    """Find the term whose products the error, which must be finite, is most made of."""
    scores = [_alignment(error, term) for term in terms]
    strengths = [max(score.max() / 2, score.sum() / np.sqrt(len(score))) for score in scores]
    index = int(np.argmax(strengths))
    if strengths[index] < _BLAME_THRESHOLD:
        return None
    term, score = terms[index], scores[index]
    depth = term[0].shape[1]
    leaning = np.flatnonzero(score > score.max() / 3)
    span = range(leaning[0] * SCALE_GROUP, min(depth, (leaning[-1] + 1) * SCALE_GROUP))
    return _fit(error, index, term, range(depth)) or _fit(error, index, term, span) or Blame(index)
