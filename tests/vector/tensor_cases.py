"""The calls on tensors, and what NumPy says that each gives."""

import ml_dtypes
import numpy as np
from numpy import float16, float32, int8, int16, int32, uint8, uint16, uint32

from vector.calls import RANDOM, Case, bits, integers, reals

f, g, old = reals(128), reals(128), reals(128)
h, k = reals(256, float16), reals(256, float16)
i, j = integers(128), integers(128)
positive, index = reals(128, low=0.1), np.arange(128, dtype=uint32)
flags = RANDOM.random(128) < 0.5
wide, wide_h = f.astype(float), h.astype(float)
BARRIER = "PipeBarrier<PIPE_ALL>()"


def relu(values):
    return np.maximum(values, 0)


def nibbles(codes):
    return (codes[::2] & 15 | codes[1::2] << 4).astype(uint8)


def records(scores, indices):
    order = np.argsort(-scores, kind="stable")
    return np.stack([scores[order].view(uint32), indices[order]], axis=1).view(float32)


def element_wise():
    for name, result in {
        "Div": f / g,
        "AddRelu": relu(f + g),
        "SubRelu": relu(f - g),
        "MulAddDst": wide * g + old,
        "FusedMulAdd": wide * old + g,
        "MulAddRelu": relu(wide * old + g),
    }.items():
        yield Case(f"{name}(z, a, b, 100)", result[:100].astype(float32), f, g, old=old)
        yield Case(f"{name}(z, a, b, 64, 2, {{}})", result.astype(float32), f, g, old=old)
    for name, result in {"Prelu": np.where(f < 0, f * g, f), "AbsSub": abs(f - g)}.items():
        yield Case(f"{name}(z, a, b, 128)", result, f, g, only="950")
    yield Case(
        "ExpSub(z, a, b, 256)", np.exp(wide_h - k).astype(float32), h, k, tolerance=1e-6, only="950"
    )
    integers_as_floats = np.arange(-32, 32, dtype=int32).view(float32)
    yield Case("Abs(z, a, 64)", abs(integers_as_floats), integers_as_floats)
    yield Case("Neg(z, a, 128)", -i, i, only="950")
    yield Case("Rsqrt(z, a, 128)", 1 / np.sqrt(positive), positive, tolerance=1e-6)
    yield Case("Axpy(z, a, half(3), 128)", (wide_h[:128] * 3 + old).astype(float32), h, old=old)
    yield Case("LeakyRelu(z, a, 0.5f, 128)", np.where(f < 0, f / 2, f), f)
    yield Case("Subs(z, 1.0f, a, 128)", 1 - f, f, only="950")
    yield Case("Divs(z, a, b[8], 128)", f / g[8], f, g, only="950")
    yield Case("Duplicate(z, a, 128)", np.full(128, f[0]), f, only="950")
    yield Case("ShiftRight(z, a, 7, 128)", i >> 7, i)
    rounded = ((i.astype(int) + 64) >> 7).astype(int32)
    yield Case("ShiftRight(z, a, 7, 64, 2, {}, true)", rounded, i)
    yield Case("ShiftLeft(z, a, b, 128)", i << (j & 31), i, j & 31, only="950")
    product = (i.astype(int) * j).view(int32)
    yield Case("Mull(z, z[128], a, b, 128)", np.r_[product[::2], product[1::2]], i, j, only="950")
    yield Case("Truncate<T, RoundMode::CAST_FLOOR>(z, a, 128)", np.floor(f), f, only="950")
    yield Case("NumericLimits<T>::Lowest(z, 16)", np.full(16, np.finfo(float16).min))
    yield Case("NumericLimits<T>::Max(z, 8)", np.full(8, np.iinfo(int32).max, int32))


def conversions():
    yield Case("MulCast(z, a, b, 256)", np.rint(wide_h * k).astype(int8), h, k)
    yield Case("AddReluCast(z, a, b, 128)", relu(wide + g).astype(float16), f, g)
    yield Case("MulsCast(z, a, 3.0f, 128)", (wide * 3).astype(float16), f, only="950")
    small = integers(128, int32, -900, 900)
    yield Case(
        "SetDeqScale(half(0.5)); AddDeqRelu(z, a, a, 128)", relu(small).astype(float16), small
    )
    yield Case("SetDeqScale(half(4)); Cast(z, a, {}, 128)", (small * 4).astype(float16), small)
    shorts = small[:16].astype(int16)
    yield Case(
        "SetDeqScale(0.25f, -3, true); CastDequant<T, int16_t, false, false>(z, a, 16)",
        np.clip(np.rint(shorts / 4) - 3, -128, 127).astype(int8),
        shorts,
    )
    packed = nibbles(np.clip(np.ceil(h * 3), -8, 7).astype(int))
    to_int4 = "Cast(z.ReinterpretCast<int4b_t>(), a, RoundMode::CAST_CEIL"
    yield Case(f"{to_int4}, 256)", packed, h * 3)
    yield Case(f"{to_int4}, 128, 2, {{1, 1, 2, 8}})", packed, h * 3)
    for fp8 in (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2):
        yield Case("Cast(z, a, RoundMode::CAST_RINT, 128)", (f**3).astype(fp8), f**3, only="950")
        yield Case("Cast(z, a, {}, 128)", f.astype(fp8).astype(float32), f.astype(fp8), only="950")
    brain = (h * 2).astype(ml_dtypes.bfloat16)
    yield Case(
        "Cast(z.ReinterpretCast<fp4x2_e2m1_t>(), a, RoundMode::CAST_RINT, 256)",
        nibbles(np.clip(brain, -6, 6).astype(ml_dtypes.float4_e2m1fn).view(uint8)),
        brain,
        only="950",
    )
    # HiFloat8 has 3 bits of fraction near 1, 2 from 16 on, and 1 from 256 on.
    numbers, nearest = [1.0625, -17, 19, 300, 2**-20, 32768], [1.125, -16, 20, 256, 2**-20, 32768]
    yield Case(
        "auto small = t.ReinterpretCast<hifloat8_t>(); Cast(small, a, RoundMode::CAST_ROUND, 6);"
        "Cast(z, small, {}, 6)",
        float32(nearest),
        float32(numbers),
        only="950",
    )
    flag = "SetSaturationFlag<SaturationMode::{}>({})".format
    yield Case(f"{flag('CAST', 0)}; Cast(z, a, {{}}, 128); {flag('CAST', 1)}", i.astype(int16), i)
    yield Case(
        f"{flag('FLOAT', 1)}; Muls(z, a, half(30000), 256); {flag('FLOAT', 0)}",
        np.clip(wide_h * 30000, -65504, 65504).astype(float16),
        h,
    )


def choices():
    yield Case("Compare(z, a, b, CMPMODE::LT, 64, 2, {})", bits(f < g), f, g)
    yield Case("Compares(z, a, 1.0f, CMPMODE::GE, 128)", bits(f >= 1), f)
    yield Case("Compares(z, 1.0f, a, CMPMODE::GE, 128)", bits(f <= 1), f, only="950")
    yield Case("Compare(a, b, CMPMODE::GT, 128, {}); GetCmpMask(z)", bits(h > k)[:16], h, k)
    chosen, inputs = np.where(flags, f, g), (f, g, bits(flags))
    yield Case("Select(z, c, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 100)", chosen[:100], *inputs)
    repeated = np.where(np.tile(flags[:64], 2), f, g)
    yield Case("Select(z, c, a, b, SELMODE::VSEL_CMPMASK_SPR, 64, 2, {})", repeated, *inputs)
    yield Case(
        "SetCmpMask(c); Select<T, SELMODE::VSEL_CMPMASK_SPR>(z, a, b, 2, {})", repeated, *inputs
    )
    yield Case("SetCmpMask(b); Select(z, c, a, 2, {})", np.where(flags, f, g[0]), *inputs)
    scalar_first = "Select(z, c, 2.0f, a, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128)"
    yield Case(scalar_first, np.where(flags, float32(2), f), *inputs, only="950")


def rearrangements():
    order = RANDOM.permutation(index)
    yield Case("Gather(z, a, b, 0, 128, 1, 8)", h[order], h, order * 2)
    yield Case("Scatter(z, a, b, 0, 128)", f[np.argsort(order)], f, order * 4, only="950")
    blocks = RANDOM.permutation(index[:16])
    yield Case(
        "Gatherb(z, a, b, 2, {})",
        i.view(uint32).reshape(16, 8)[blocks],
        i.view(uint32),
        blocks * 32,
    )
    yield Case("Interleave(z, z[128], a, b, 128)", np.stack([f, g], axis=1), f, g, only="950")
    yield Case("DeInterleave(z, z[64], a, 128)", np.r_[f[::2], f[1::2]], f, only="950")
    yield Case("CreateVecIndex(z, 5, 64, 2, 1, 8)", np.arange(5, 133, dtype=int32))
    many = reals(512)
    by_counter = "SetMaskCount(); Copy(z, a, 80, 2, {1, 2, 10, 1})"
    yield Case(by_counter, many.reshape(32, 2, 8)[:10].transpose(1, 0, 2), many)
    yield Case("Transpose(z, a)", h.reshape(16, 16).T, h)
    yield Case(
        "Transpose(z, a, t, {2, 4, 2, 8, TransposeType::TRANSPOSE_NCHW2NHWC})",
        f.reshape(2, 4, 16).transpose(0, 2, 1),
        f,
    )
    lists = (
        "LocalTensor<T> to[16], from[16]; for (int n = 0; n < 16; ++n) "
        "to[n] = z[n * 32 / sizeof(T)], from[n] = a[n * 32 / sizeof(T)];"
        "TransDataTo5HD(to, from, {})"
    )
    yield Case(lists, h.view(uint16).reshape(16, 16).T, h.view(uint16))
    yield Case(lists, f.reshape(16, 8).T, f)


def sorts_and_sums():
    runs = np.concatenate(
        [records(f[at : at + 32], index[at : at + 32]) for at in range(0, 128, 32)]
    )
    yield Case("Sort32(z, a, b, 4)", runs, f, index)
    merge = (
        "uint16_t n[] = {32, 32, 32, 32}; MrgSort(z, {a, a[64], a[128], a[192]}, {n, %s, 15, 1})"
    )
    yield Case(merge % "false", records(f, index), runs)
    until_one_ends = (f >= f.reshape(4, 32).min(axis=1).max()).sum()
    yield Case(merge % "true", records(f, index)[:until_one_ends], runs)
    yield Case("Sort<T, true>(z, a, b, t.ReinterpretCast<T>(), 4)", records(f, index), f, index)
    yield Case("Extract(z, z[128].ReinterpretCast<uint32_t>(), a, 4)", runs.T, runs)
    whole = integers(256, int8).astype(float32)
    yield Case("Sum(z, a, t, {2, 128, 100})", whole.reshape(2, 128)[:, :100].sum(axis=1), whole)
    yield Case(
        "TPipe pipe; TBuf<> used; pipe.InitBuffer(used, 8192); CumSum(z, z[256], a, {16, 16})",
        np.r_[whole.reshape(16, 16).cumsum(axis=1).ravel(), whole[-16:].cumsum()],
        whole,
    )
    yield Case(
        f"auto w = t.ReinterpretCast<T>(); ReduceSum(w, a, w[64], 200); {BARRIER};"
        "z.SetValue(0, GetReduceRepeatSumSpr<T>())",
        whole[:200].sum(keepdims=True),
        whole,
    )


def copies():
    matrix = f.reshape(8, 16)
    padded = "NdDmaParams<T, 2> p{{{1, 16}, {1, 8}, {5, 3}, {1, 2}, {2, 1}}, 7};"
    margins = ((2, 1), (1, 2))
    yield Case(
        f"{padded} DataCopy(z, g, p)",
        np.pad(matrix[:3, :5], margins, constant_values=7),
        f,
        only="950",
    )
    yield Case(
        f"{padded} static constexpr NdDmaConfig near{{true}}; DataCopy<T, 2, near>(z, g, p)",
        np.pad(matrix[:3, :5], margins, "edge"),
        f,
        only="950",
    )
    yield Case(
        "SliceInfo to[] = {{0, 7, 0, 1, 8}, {0, 2, 0, 1, 3}},"
        "from[] = {{3, 10, 0, 1, 16}, {1, 5, 1, 1, 8}};"
        "DataCopy(z, g, to, from, 2)",
        matrix[1:6:2, 3:11],
        f,
    )
    yield Case(
        "DataCopyPad<T, PaddingMode::Compact>("
        "z, g, DataCopyExtParams(3, 20, 44, 0, 0), {true, 0, 0, 9})",
        np.r_[matrix[:3, :5].ravel(), float32(9)],
        f,
        only="950",
    )
    yield Case(
        "auto in = DataCopyMVType::OUT_TO_UB; SetLoopModePara({2, 3, 128, 32, 32, 64}, in);"
        "DataCopy(z, g, 8); ResetLoopModePara(in)",
        f.reshape(4, 4, 8)[:2, :3].transpose(1, 0, 2),
        f,
        only="950",
    )
    # These two store in their input, where a second run changes nothing more.
    yield Case(
        f"DataCopy(g[256], a, Nz2NdParamsFull(1, 4, 32, 1, 8, 48, 1)); {BARRIER};"
        "DataCopy(z, g[256], 192)",
        np.c_[np.hstack(h.reshape(2, 8, 16)[:, :4]), k[:192].reshape(4, 48)[:, 32:]],
        np.r_[h, k],
    )
    yield Case(
        "SetAtomicMax<half>(); SetAtomicType<T>(); DataCopy(g, b, 128); SetAtomicNone();"
        f"{BARRIER}; DataCopy(z, g, 128)",
        np.maximum(f, g),
        f,
        g,
    )


def addresses():
    yield Case(
        "TPipe pipe; TBuf<> used; pipe.InitBuffer(used, 8192); Fill(g, 37, 5);"
        "TQueSync<PIPE_MTE3, PIPE_MTE2> stored; stored.SetFlag(0); stored.WaitFlag(0);"
        "DataCopy(z, g, 64)",
        np.r_[int32([5] * 37), i[37:64]],
        i,
    )
    # Two tensors of two dimensions, at the addresses 64 and 128.
    yield Case(
        "ListTensorDesc list(input); TensorDesc<T> second; uint64_t shape[2];"
        "second.SetShapeAddr(shape); list.GetDesc(second, 1);"
        "uint64_t found[] = {list.GetSize(), shape[0], shape[1], (uint64_t)second.GetDataPtr()};"
        "for (int n = 0; n < 4; ++n) Duplicate(z[8 * n], T(found[n]), 8)",
        int32([2, 5, 6, 128]).repeat(8),
        np.uint64([56, 2, 3, 4, 1 << 32 | 2, 5, 6, 64, 128]),
    )
    yield Case("auto r = z; r.SetAddrWithOffset(a, 8); Adds(z, r, 0.0f, 64)", f[8:72], f)
    yield Case(
        "auto r = z; r.InitBuffer(32, 16); Adds(z, r, 0.0f, Std::ceil_div(r.GetSize(), 3))",
        f[8:14],
        f,
    )
    yield Case(
        "SetSysWorkspaceForce(input); SetSysWorkspace(input + 64);"
        "Duplicate(z, T(GetUserWorkspace(nullptr) - input + DT_INT32), 8)",
        np.full(8, (16 << 20) + 3, int32),
    )
    yield Case(
        "Async<EngineType::AIV, set_vector_mask>(0, 255); Async<EngineType::AIC, ResetMask>();"
        "Duplicate<T, false>(z, 7, MASK_PLACEHOLDER, 1, 1, 8)",
        np.full(8, 7, int32),
    )


FAMILIES = [element_wise, conversions, choices, rearrangements, sorts_and_sums, copies, addresses]
