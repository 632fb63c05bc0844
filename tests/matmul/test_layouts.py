"""The model's fractals against NumPy's, so that a mistake shared with our kernel cannot hide."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from command import run_program

SECTION = 8192


def fractals(matrix, depth_first=False, row_bytes=32):
    rows = matrix.view(np.uint8)
    cut = rows.reshape(len(rows) // 16, 16, -1, row_bytes)
    return cut.transpose((0, 2, 1, 3) if depth_first else (2, 0, 1, 3)).tobytes()


def every_finite_value(dtype, rows):
    """Each row has 128 of K, and a narrow range, so that the smallest values count too."""
    values = np.arange(256, dtype=np.uint8).view(dtype)
    finite = values[np.isfinite(values)]
    by_size = finite[np.argsort(np.abs(finite.astype(np.float32)))]
    return by_size[np.arange(rows * 128) * len(finite) // (rows * 128)].reshape(rows, 128)


@pytest.mark.sweep_after_first
@pytest.mark.parametrize("chip", ["950", "910b"])
def test_products_of_fractals_laid_out_by_numpy(chip, tmp_path):
    random = np.random.default_rng(1)
    a, b = (random.integers(-9, 10, (rows, 64)).astype(np.float16) for rows in (32, 48))
    a8 = every_finite_value(ml_dtypes.float8_e4m3fn, 32)
    b8 = every_finite_value(ml_dtypes.float8_e5m2, 16)
    scales = [random.integers(120, 135, (rows, 4), np.uint8) for rows in (32, 16)]
    a_bytes = fractals(a, depth_first=chip == "910b")
    sections = [a_bytes + fractals(a8), fractals(b) + fractals(b8)]
    sections += [fractals(part, depth_first=True, row_bytes=2) for part in scales]
    (tmp_path / "operands").write_bytes(b"".join(part.ljust(SECTION) for part in sections))

    source = Path(__file__).with_name("layouts.cpp")
    run = run_program(source, "--chip", chip, "--ranks", 1, cwd=tmp_path)
    assert (run.code, run.findings) == (0, []), run.text
    plain, vector, scaled, _ = np.fromfile(tmp_path / "results", np.float32).reshape(4, -1)

    right = b[:40, :50].astype(float).T
    assert np.array_equal(plain[:1200].reshape(30, 40), a[:30, :50] @ right)
    # With m = 1, A is whatever lies first in L0A.
    assert np.array_equal(
        vector[:40], np.maximum(np.frombuffer(a_bytes, np.float16, 50) @ right, 0)
    )
    if chip == "950":
        left, right = (
            np.ldexp(values.astype(float), exponents.astype(int).repeat(32, axis=1) - 127)
            for values, exponents in zip((a8, b8), scales, strict=True)
        )
        error = np.abs(scaled[:512].reshape(32, 16) - left @ right.T)
        assert (error <= 128 * 2.0**-24 * (np.abs(left) @ np.abs(right).T)).all()
