"""Each family of the cube's calls gives NumPy's result, and the checker is silent on it."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from command import run_program

SLOT, M, SIDE = 16 << 10, 32, 64
RANDOM = np.random.default_rng(1)
HALVES = RANDOM.integers(-4, 5, (SIDE, SIDE)).astype(np.float16)
# Thirteen bits, so that HF32 changes the values.
FLOATS = np.where(
    np.eye(SIDE, k=1), RANDOM.integers(4096, 8192, (SIDE, SIDE)), np.tri(SIDE, k=-1) * HALVES
).astype(np.float32)
BYTES = RANDOM.integers(-128, 128, (SIDE, SIDE), np.int8)
INTS = RANDOM.integers(-(2**30), 2**30, SIDE, np.int32)
SCALES = RANDOM.integers(126, 129, (SIDE, 2), np.uint8)
FACTORS = (RANDOM.integers(1024, 2048, SIDE) * 2.0**-20).astype(np.float32)
# The codes 0x08 to 0x0f of hifloat8 are 1 to 1.875, and the top bit is the sign.
CODES = RANDOM.integers(8, 16, (SIDE, SIDE), np.uint8) | (BYTES.view(np.uint8) & 0x80)
PLACES = RANDOM.integers(0, 3, (SIDE, SIDE // 2), np.uint8)
NIBBLES = np.dstack([BYTES.view(np.uint8) & 15, BYTES.view(np.uint8) >> 4]).reshape(-1, SIDE)[:SIDE]


def inputs():
    # The chip ignores the low 13 bits of a factor.
    factors = FACTORS.view(np.uint32).astype(np.uint64) | 0x1FFF
    indices = (PLACES.reshape(-1, 4) << np.arange(0, 8, 2)).sum(axis=1).astype(np.uint8)
    slots = (HALVES, FLOATS, BYTES, INTS, SCALES, factors, CODES, indices)
    return b"".join(slot.tobytes().ljust(SLOT) for slot in slots)


def product(left, right, dtype=np.float32):
    return (left[:M].astype(float) @ right.astype(float)).astype(dtype)


def shortened(values, bits, rounded=np.rint):
    fraction, exponent = np.frexp(values)
    return np.ldexp(rounded(fraction * 2 ** (bits + 1)), exponent - bits - 1)


def ties_to_zero(values):
    return np.sign(values) * np.ceil(abs(values) - 0.5)


def as_hifloat8(values):
    """The nearest code, with ties away from zero. A prefix says how long the exponent is."""
    codes = {0.0: 0} | {2.0 ** (code - 23): code for code in range(1, 8)}
    for prefix, length in {"0001": 0, "001": 1, "01": 2, "10": 3, "11": 4}.items():
        kept = 7 - len(prefix) - length
        for rest in range(1 << length + kept):
            field, top = rest >> kept, 1 << length >> 1
            exponent = (top | field) * (-1 if field & top else 1)
            fraction = rest % (1 << kept) / (1 << kept)
            codes[(1 + fraction) * 2.0**exponent] = int(prefix, 2) << length + kept | rest
    numbers = np.array(sorted(codes))
    nearest = np.searchsorted((numbers[1:] + numbers[:-1]) / 2, abs(values), side="right")
    return np.uint8([codes[number] for number in numbers])[nearest] | np.uint8(values < 0) << 7


def scaled(values):
    return np.ldexp(values, SCALES.astype(int).repeat(32, axis=1) - 127)


def e2m1():
    return NIBBLES.view(ml_dtypes.float4_e2m1fn).astype(float)


def int4():
    return (NIBBLES.astype(int) ^ 8) - 8


def in_fractals(matrix, width):
    columns = range(0, matrix.shape[1], width)
    return np.concatenate([matrix[:, left : left + width].ravel() for left in columns])


def products(is_950):
    short = shortened(FLOATS, 10 if is_950 else 11)
    assert not np.allclose(product(short, short.T), product(FLOATS, FLOATS.T), rtol=1e-6)
    yield "float", product(FLOATS, FLOATS.T)
    yield "hf32", product(short, short.T)
    lower = shortened(FLOATS, 10 if is_950 else 11, ties_to_zero)
    assert not np.allclose(product(lower, lower.T), product(short, short.T), rtol=1e-5)
    yield "hf32, ties to zero", product(lower, lower.T)
    yield "int8", product(BYTES, BYTES.T, np.int32)
    yield "float bias", product(HALVES, HALVES.T) + FLOATS[0]
    yield "half bias", product(HALVES, HALVES.T) + HALVES[0]
    yield "int32 bias", product(BYTES, BYTES.T, np.int32) + INTS
    if is_950:
        values = (CODES & 15) / 8 * np.where(CODES & 0x80, -1, 1)
        yield "hifloat8", product(values, values.T)
        e1m2 = (NIBBLES & 7) / 4 * np.where(NIBBLES & 8, -1, 1)
        yield "fp4", product(scaled(e2m1()), scaled(e1m2).T)
        return
    yield "int4", product(int4(), int4().T, np.int32)
    dense, k = np.zeros((SIDE, SIDE)), np.arange(SIDE // 2)
    np.add.at(dense, (np.arange(SIDE)[:, None], k // 2 * 4 + k % 2 + PLACES), BYTES[:, :32])
    yield "sparse", product(BYTES, dense.T, np.int32)


def transposes(is_950):
    yield "squares of half", product(HALVES, HALVES)
    yield "squares of int8", product(BYTES, BYTES, np.int32)
    yield "3D loads of float", product(FLOATS[:40].T, FLOATS[:40])
    if not is_950:
        yield "squares of int4", product(int4(), int4(), np.int32)
        return
    yield "transposed float", product(FLOATS, FLOATS)
    yield "transposed int8", product(BYTES, BYTES, np.int32)
    yield "the compiler's load", product(BYTES, BYTES, np.int32)
    yield "transposed fp4", product(scaled(e2m1()), scaled(e2m1().T).T)


def convolution():
    groups = np.split(HALVES.ravel()[: 45 * 20], [45 * 16])
    columns = []
    for group in groups:
        padded = np.pad(group.reshape(5, 9, -1), ((2, 2), (1, 1), (0, 0)), constant_values=7)
        columns += [padded[top : top + 5, ::2].reshape(30, -1) for top in (0, 2, 4)]
    yield "convolution", product(np.hstack(columns), HALVES[:, :60].T)


def other_loads(is_950):
    yield "from global memory", product(HALVES, np.hstack(HALVES.reshape(4, SIDE, 16)).T)
    runs = HALVES.reshape(2, 2, 16, SIDE)
    yield "repeats", product(np.vstack(runs[:, 0]), HALVES.T)
    yield "packed parameters", product(np.vstack(runs[:, 1]), HALVES.T)
    if is_950:
        yield "a dropped fractal", product(BYTES, BYTES[:, :48], np.int32)


def ways_out(is_950):
    sums = product(BYTES, BYTES.T, np.int32)
    requantised = np.clip(np.clip(np.rint(sums / 1024), -256, 255) - 3, -128, 127).astype(np.int8)
    by_column = sums.astype(np.float32) * FACTORS
    yield "int32", sums
    yield "DEQF16", (sums / 1024).astype(np.float16)
    shifted = sums if is_950 else np.clip(sums >> 2, -32768, 32767)
    yield "shifted first", (shifted / 1024).astype(np.float16)
    yield "REQ8", requantised
    yield "merged channels", in_fractals(requantised[:, :48], 32)
    yield "VDEQF16 and ReLU", np.maximum(by_column, 0).astype(np.float16)
    yield "VREQ8 by DataCopy", np.clip(np.rint(by_column), 0, 255).astype(np.uint8)
    sums = product(HALVES, HALVES.T)
    yield "half", sums
    yield "split channels", in_fractals(sums[:, :24], 8)
    yield "two matrices, atomically", 2 * in_fractals(sums, 32)
    yield "through L1", product(sums, HALVES.T)
    if is_950:
        yield "half again", sums
        yield "QF322FP8_PRE", (sums / 1024).astype(ml_dtypes.float8_e4m3fn)
        yield "QF322HIF8_PRE", as_hifloat8(sums / 1024)
        yield "columns", sums.T
        bias = np.concatenate([HALVES[0, :40], [0] * 8, [5] * 16]).astype(np.float32)
        yield "the C interface", product(HALVES, HALVES) + bias
        yield "from UB", sums


def by_the_c_interface():
    hifloat8 = (CODES & 15) / 8 * np.where(CODES & 0x80, -1, 1)
    e4m3 = CODES.view(ml_dtypes.float8_e4m3fn).astype(float)
    yield "hif8", product(hifloat8, hifloat8.T)
    yield "fp8", product(e4m3, e4m3.T)
    yield "scaled fp8", product(scaled(e4m3), scaled(e4m3).T)
    lower, short = shortened(FLOATS, 10, ties_to_zero), shortened(FLOATS, 10)
    yield "hf32, ties to zero", product(lower, lower.T)
    yield "hf32", product(short, short.T)
    yield "float", product(FLOATS, FLOATS.T)
    sums = product(BYTES, BYTES.T, np.int32)
    yield "int8", sums
    yield "one factor", (sums / 1024).astype(np.float16)
    yield "a table of factors", (sums.astype(np.float32) * FACTORS).astype(np.float16)
    yield "transposed into L1", product(HALVES.T, HALVES.T)
    sums = product(HALVES.T[M:], HALVES.T)
    yield "transposed into L0A", sums
    yield "columns", sums.T


def wrong_results(file, slots):
    outputs = np.fromfile(file, np.uint8).reshape(-1, SLOT)
    wrong = []
    for name, (slot, expected) in slots.items():
        found = outputs[slot, : expected.nbytes].view(expected.dtype).astype(float)
        # Only sums of the large floats are rounded, once for each term.
        tolerance = SIDE * 2.0**-24 if "float" in name or "hf32" in name else 0
        if not np.allclose(found, expected.ravel().astype(float), rtol=tolerance, atol=0):
            wrong.append(name)
    return wrong


@pytest.mark.sweep_after_first
@pytest.mark.parametrize("chip", ["950", "910b"])
def test_every_family(chip, tmp_path):
    (tmp_path / "inputs").write_bytes(inputs())
    source = Path(__file__).with_name("calls.cpp")
    run = run_program(source, "--chip", chip, "--ranks", 1, cwd=tmp_path)
    assert (run.code, run.findings) == (0, []), run.text

    is_950 = chip == "950"
    cases = [*products(is_950), *transposes(is_950), *convolution()]
    cases += [*other_loads(is_950), *ways_out(is_950)]
    slots = {name: (slot, expected) for slot, (name, expected) in enumerate(cases)}
    if is_950:
        slots["to UB"] = (-1, product(HALVES, HALVES.T))
        slots["L1 to UB"] = (-2, HALVES[0])
    # Calls that were queued behind a wait give the same.
    assert (tmp_path / "queued").read_bytes() == (tmp_path / "outputs").read_bytes()
    assert wrong_results(tmp_path / "outputs", slots) == []


@pytest.mark.sweep
def test_c_interface(tmp_path):
    (tmp_path / "inputs").write_bytes(inputs())
    run = run_program(Path(__file__).with_name("c_calls.cpp"), "--ranks", 1, cwd=tmp_path)
    assert (run.code, run.findings) == (0, []), run.text

    slots = {name: (slot, expected) for slot, (name, expected) in enumerate(by_the_c_interface())}
    sums = product(HALVES.T[M:], HALVES.T)
    slots["L0C to UB"] = (-4, sums)
    slots["L0C to L1"] = (-3, in_fractals(sums, 16).astype(np.float16))
    slots["padded into L1"] = (-2, np.pad(HALVES[:4, :11], ((0, 0), (2, 3)), constant_values=7))
    slots["padded into UB"] = (-1, np.pad(HALVES[:4, :12], ((0, 0), (3, 1)), constant_values=9))
    assert wrong_results(tmp_path / "outputs", slots) == []
