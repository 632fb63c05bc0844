"""The calls on a 950's registers, and what NumPy says that each gives."""

import numpy as np
from numpy import float16, float32, int8, int16, int32, int64, uint8, uint16, uint32

from vector.calls import RANDOM, bits, integers, reals
from vector.calls import in_registers as case

f, g, e, positive = reals(64), reals(64), reals(64), reals(64, low=0.1)
h, long = reals(128, float16), reals(256)
i, j, octets = integers(64), integers(64), integers(256, uint8)
lane = np.arange(64)
BELOW = "Compare<float, CMPMODE::LT>(m, x, y, all)"


def arithmetic():
    wide = f.astype(float)
    yield case("Neg(r, x, all)", -f, f)
    yield case("Xor(r, x, y, all)", i ^ j, i, j)
    yield case("Log2(r, x, all)", np.log2(positive), positive, tolerance=1e-6)
    yield case("Log10(r, x, all)", np.log10(positive), positive, tolerance=1e-6)
    yield case("r = w; MulDstAdd(r, x, y, all)", (wide * e + g).astype(float32), f, g, e)
    yield case("r = y; Axpy(r, x, 3, all)", (wide * 3 + g).astype(float32), f, g)
    yield case(f"{BELOW}; Add(r, x, y, m)", np.where(f < g, f + g, 0), f, g)
    merged = f"r = w; {BELOW}; Add<T, MaskMergeMode::MERGING>(r, x, y, m)"
    yield case(merged, np.where(f < g, f + g, e), f, g, e)
    tiny = np.full(64, 1e-39, float32)
    keeps = "static constexpr DivSpecificMode k{{}, false, DivAlgo::PRECISION_1ULP_FTZ_FALSE}"
    yield case("Div(r, x, y, all)", 0 * tiny, tiny, positive)
    yield case(f"{keeps}; Div<T, &k>(r, x, y, all)", tiny / positive, tiny, positive)
    yield case("Mull(x, r, x, y, all)", (i.astype(int64) * j >> 32).astype(int32), i, j)
    big, other = integers(64, int64), integers(64, int64)
    two = "RegTensor<T, RegTraitNumTwo> p, q; LoadAlign(p, pa); LoadAlign(q, pb)"
    yield case(
        f"{two}; Add(p, p, q, all); StoreAlign(pz, p, all)", big + other, big, other, stores=False
    )
    halves = ", ".join(f"(RegTensor<uint32_t>&){name}.reg[{{0}}]" for name in "ppq").format
    for name, result in {"Add": big + other, "Sub": big - other}.items():
        steps = f"{name}(m, {halves(0)}, all); {name}C(n, {halves(1)}, m, all)"
        yield case(f"{two}; {steps}; StoreAlign(pz, p, all)", result, big, other, stores=False)
    yield case("Arange<T, IndexOrder::DECREASE_ORDER, T>(r, 3)", (66 - lane).astype(int32))


def register_conversions():
    trait = "static constexpr CastTrait k{{RegLayout::{}, SatMode::{}}}".format
    yield case(
        f"{trait('ONE', 'UNKNOWN')}; Cast<T, half, k>(r, x, all)", h[1::2].astype(float32), h
    )
    narrow = f"{trait('ZERO', 'NO_SAT')}; Cast<T, int32_t, k>(r, x, all)"
    spread = np.eye(1, 2, dtype=int16)
    yield case(narrow, np.clip(i, -32768, 32767).astype(int16)[:, None] * spread, i)
    own_trait = f"SetCtrlSpr<60, 60>(0); {narrow}; ResetCtrlSpr<60, 60>()"
    yield case(own_trait, i.astype(int16)[:, None] * spread, i)
    yield case("Truncate<T, RoundMode::CAST_CEIL>(r, x, all)", np.ceil(f), f)
    yield case("Pack<T, int32_t, HighLowPart::HIGHEST>(r, x)", np.r_[0 * i, i].astype(uint16), i)
    signed = octets.view(int8)
    yield case("UnPack<T, int8_t, HighLowPart::HIGHEST>(r, x)", signed[128:].astype(int16), signed)


def register_reductions():
    shorts = integers(128, int16)
    yield case("Reduce(r, x, all)", np.r_[shorts.sum(), [0] * 63].astype(int32), shorts)
    yield case(
        "Reduce<ReduceType::MIN>(r, x, all)", np.r_[i.min(), i.argmin(), [0] * 62].astype(int32), i
    )
    maxima = np.r_[f.reshape(8, 8).max(axis=1), [0] * 56].astype(float32)
    yield case("ReduceDataBlock<ReduceType::MAX>(r, x, all)", maxima, f)
    yield case("PairReduceElem(r, x, all)", np.r_[f[::2] + f[1::2], [0] * 32].astype(float32), f)
    yield case(
        "Duplicate<T, T>(r, 1);"
        "Histograms<uint8_t, T, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(r, x, all)",
        (1 + np.bincount(octets, minlength=256).cumsum()[128:]).astype(uint16),
        octets,
    )


def masks_and_shuffles():
    shown = "Duplicate<T, MaskMergeMode::ZEROING, T>(r, 1, m)"
    yield case(f"m = CreateMask<T, MaskPattern::M3>(); {shown}", int32(lane % 3 == 0))
    yield case(f"m = CreateMask<T, MaskPattern::Q>(); Not(m, m, all); {shown}", int32(lane >= 16))
    yield case(f"{BELOW}; Pack(m, m); {shown}", np.r_[f < g, [0] * 64].astype(int16), f, g)
    yield case(
        f"{BELOW}; Interleave<T>(m, n, m, all); {shown}", int32(np.c_[f < g, [1] * 64][:32]), f, g
    )
    unpacked = np.unpackbits(octets, bitorder="little")
    yield case(
        f"LoadAlign<uint8_t, MaskDist::DIST_US>(m, pa); {shown}", int16(unpacked[:128]), octets
    )
    yield case(
        f"MaskGenWithRegTensor<T, 2>(m, x); {shown}", int32(unpacked[128:192]), octets.view(int32)
    )
    stored = f"{BELOW}; StoreUnAlign(pz, m, u); StoreUnAlignPost(pz, u, 0)"
    yield case(stored, bits(f < g).view(uint32), f, g, stores=False)
    yield case(f"{BELOW}; Unsqueeze(r, m)", int32(np.cumsum(f < g) - (f < g)), f, g)
    squeeze = "Squeeze<T, GatherMaskMode::STORE_REG>(r, {}, m); StoreUnAlign(pz, r, u);".format
    yield case(
        f"Reg::ClearSpr<SpecialPurposeReg::AR>(); {BELOW};"
        f"{squeeze('x')} {squeeze('y')} StoreUnAlignPost(pz, u)",
        np.r_[f[f < g], g[f < g]],
        f,
        g,
        stores=False,
    )
    yield case("Gather(r, x, y)", f[i.view(uint32) % 64], f, i.view(uint32))
    yield case("Duplicate(r, x, all)", np.full(64, f[0]), f)


def loads_and_stores():
    many = integers(256, uint16)
    yield case("LoadAlign<T, LoadDist::DIST_DS_B16>(r, pa)", many[::2], many)
    yield case("LoadAlign<T, LoadDist::DIST_BLK>(r, pa + 8)", np.tile(f[8:16], 8), f)
    yield case("LoadAlign<T, LoadDist::DIST_E2B_B32>(r, pa)", np.repeat(f[:8], 8), f)
    yield case(
        "LoadAlign<T, DataCopyMode::DATA_BLOCK_COPY>(r, pa, 3, all)",
        long.reshape(32, 8)[:24:3],
        long,
    )
    yield case(
        "pa += 3; LoadUnAlignPre(u, pa); LoadUnAlign(r, u, pa, 64); LoadUnAlign(r, u, pa)",
        long[67:131],
        long,
    )
    places = integers(64, uint32, 0, 255)
    yield case("Gather(r, pa, y, all)", long[places], long, places)
    yield case(
        "GatherB(r, pa, y, all)", long.reshape(32, 8)[places[:8] % 32], long, places % 32 * 32
    )
    order = RANDOM.permutation(lane).astype(uint32)
    yield case("Scatter(pz, x, y, all)", f[np.argsort(order)], f, order, stores=False)
    yield case(
        "StoreAlign<T, StoreDist::DIST_INTLV_B32>(pz, x, y, all)", np.c_[f, g], f, g, stores=False
    )
    yield case("StoreUnAlign(pz, x, u, 11); vstas(u, pz, 0, POST_UPDATE)", f[:11], f, stores=False)
    yield case("Store(pz, x, 3); Store(pz + 3, y)", np.r_[f[:3], g], f, g, stores=False)


FAMILIES = [
    arithmetic,
    register_conversions,
    register_reductions,
    masks_and_shuffles,
    loads_and_stores,
]
