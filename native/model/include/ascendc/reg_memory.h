// Loads and stores between UB and the vector registers, by the newer and the older names.
#pragma once

#include "ascendc/reg_types.h"

namespace shmemtest::model {

// An address is an offset in UB.
MODEL_API void reg_load(AscendC::Reg::LoadDist how, Vector to, Vector second, uint32_t address);
MODEL_API void reg_store(AscendC::Reg::StoreDist how, uint32_t width, uint32_t address, Vector from,
                         Vector second, Vector mask);
MODEL_API void reg_move_blocks(bool stores, Vector data, uint32_t address, uint32_t stride,
                               Vector mask);
MODEL_API void reg_move_mask(bool stores, AscendC::Reg::MaskDist how, Vector mask,
                             uint32_t address);
// Each index counts `unit` bytes, and names `width` of them.
MODEL_API void reg_move_by_index(bool stores, Vector data, uint32_t base, Vector indices,
                                 uint32_t unit, uint32_t width, Vector mask);
// With no `rest`, these two stand for themselves and for the call that goes with them.
MODEL_API void reg_load_unaligned(Vector to, uint32_t address,
                                  const AscendC::Reg::UnalignReg* rest);
MODEL_API void reg_store_unaligned(uint32_t address, Vector from, uint32_t bytes,
                                   AscendC::Reg::UnalignReg* rest);
MODEL_API void reg_store_unaligned_mask(uint32_t address, Vector mask, uint32_t width,
                                        AscendC::Reg::UnalignReg& rest);
// Stores what the last Squeeze kept, behind what those before it kept.
MODEL_API void reg_store_squeezed(uint32_t base, Vector from, AscendC::Reg::UnalignReg& rest);
MODEL_API void reg_store_rest(AscendC::Reg::UnalignReg& rest);
MODEL_API void reg_barrier(AscendC::Reg::MemType earlier, AscendC::Reg::MemType later);

}  // namespace shmemtest::model

namespace AscendC::Reg {

template <MemType src, MemType dst>
MODEL_INLINE void LocalMemBar() {
    shmemtest::model::reg_barrier(src, dst);
}

template <class T>
MODEL_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0,
                                   uint32_t stride1 = 0, uint16_t index2 = 0, uint32_t stride2 = 0,
                                   uint16_t index3 = 0, uint32_t stride3 = 0) {
    return {uint32_t{sizeof(T)} *
            (index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3)};
}

#define MODEL_AT(pointer) static_cast<uint32_t>((uint64_t)(pointer))
#define MODEL_ADVANCE(pointer, bytes)                                                          \
    static_assert(post == PostLiteral::POST_MODE_UPDATE, "this call has no POST_MODE_NORMAL"); \
    pointer = (__ubuf__ T*)((__ubuf__ uint8_t*)pointer + (bytes))
#define MODEL_STRIDE \
    stride* int64_t { sizeof(T) }
#define MODEL_UPDATES PostLiteral post = PostLiteral::POST_MODE_UPDATE

#define MODEL_BLOCKS(Name, stores, first, second)                                              \
    template <class = void, DataCopyMode mode, class T, class R>                               \
    MODEL_INLINE void Name(first, second, uint32_t blockStride, const MaskReg& mask) {         \
        shmemtest::model::reg_move_blocks(stores, data, MODEL_AT(address), blockStride, mask); \
    }
#define MODEL_BLOCKS_AND_STRIDE(Name, stores, first, second)                                      \
    template <class = void, DataCopyMode mode, PostLiteral post, class T, class R>                \
    MODEL_INLINE void Name(first, second, uint32_t blockStride, uint32_t repeatStride,            \
                           const MaskReg& mask) {                                                 \
        constexpr bool kUpdates = post == PostLiteral::POST_MODE_UPDATE;                          \
        shmemtest::model::reg_move_blocks(stores, data,                                           \
                                          MODEL_AT(address) + (kUpdates ? 0 : repeatStride * 32), \
                                          blockStride, mask);                                     \
        if (kUpdates) address += static_cast<int32_t>(repeatStride) * int32_t{32 / sizeof(T)};    \
    }

#define MODEL_LOADS(Name)                                                                   \
    template <class = void, LoadDist dist = LoadDist::DIST_NORM, class R, class T>          \
    MODEL_INLINE void Name(R& dst, __ubuf__ T* src, AddrReg offset = {}) {                  \
        shmemtest::model::reg_load(dist, dst, {}, MODEL_AT(src) + offset.bytes);            \
    }                                                                                       \
    template <class = void, LoadDist dist, class R, class T>                                \
    MODEL_INLINE void Name(R& dst0, R& dst1, __ubuf__ T* src, AddrReg offset = {}) {        \
        shmemtest::model::reg_load(dist, dst0, dst1, MODEL_AT(src) + offset.bytes);         \
    }                                                                                       \
    template <class = void, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, class R, \
              class T>                                                                      \
    MODEL_INLINE void Name(R& dst, __ubuf__ T*& src, int32_t stride) {                      \
        shmemtest::model::reg_load(dist, dst, {}, MODEL_AT(src));                           \
        MODEL_ADVANCE(src, MODEL_STRIDE);                                                   \
    }                                                                                       \
    template <class = void, PostLiteral post, LoadDist dist, class R, class T>              \
    MODEL_INLINE void Name(R& dst0, R& dst1, __ubuf__ T*& src, int32_t stride) {            \
        shmemtest::model::reg_load(dist, dst0, dst1, MODEL_AT(src));                        \
        MODEL_ADVANCE(src, MODEL_STRIDE);                                                   \
    }                                                                                       \
    template <class = void, MaskDist dist = MaskDist::DIST_NORM, class T>                   \
    MODEL_INLINE void Name(MaskReg& dst, __ubuf__ T* src, AddrReg offset = {}) {            \
        shmemtest::model::reg_move_mask(false, dist, dst, MODEL_AT(src) + offset.bytes);    \
    }                                                                                       \
    template <class = void, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM, class T> \
    MODEL_INLINE void Name(MaskReg& dst, __ubuf__ T*& src, int32_t bytes) {                 \
        shmemtest::model::reg_move_mask(false, dist, dst, MODEL_AT(src));                   \
        MODEL_ADVANCE(src, bytes);                                                          \
    }                                                                                       \
    MODEL_BLOCKS(Name, false, R& data, __ubuf__ T* address)                                 \
    MODEL_BLOCKS_AND_STRIDE(Name, false, R& data, __ubuf__ T*& address)

#define MODEL_STORES(Name)                                                                         \
    template <class = void, StoreDist dist = StoreDist::DIST_NORM, class T, class R>               \
    MODEL_INLINE void Name(__ubuf__ T* dst, const R& src, const MaskReg& mask) {                   \
        shmemtest::model::reg_store(dist, sizeof(T), MODEL_AT(dst), src, {}, mask);                \
    }                                                                                              \
    template <class = void, StoreDist dist = StoreDist::DIST_NORM, class T, class R>               \
    MODEL_INLINE void Name(__ubuf__ T* dst, const R& src, AddrReg offset, const MaskReg& mask) {   \
        shmemtest::model::reg_store(dist, sizeof(T), MODEL_AT(dst) + offset.bytes, src, {}, mask); \
    }                                                                                              \
    template <class = void, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, class T,      \
              class R>                                                                             \
    MODEL_INLINE void Name(__ubuf__ T*& dst, const R& src, int32_t stride, const MaskReg& mask) {  \
        shmemtest::model::reg_store(dist, sizeof(T), MODEL_AT(dst), src, {}, mask);                \
        MODEL_ADVANCE(dst, MODEL_STRIDE);                                                          \
    }                                                                                              \
    template <class = void, StoreDist dist, class T, class R>                                      \
    MODEL_INLINE void Name(__ubuf__ T* dst, const R& src0, const R& src1, const MaskReg& mask) {   \
        shmemtest::model::reg_store(dist, sizeof(T), MODEL_AT(dst), src0, src1, mask);             \
    }                                                                                              \
    template <class = void, StoreDist dist, class T, class R>                                      \
    MODEL_INLINE void Name(__ubuf__ T* dst, const R& src0, const R& src1, AddrReg offset,          \
                           const MaskReg& mask) {                                                  \
        shmemtest::model::reg_store(dist, sizeof(T), MODEL_AT(dst) + offset.bytes, src0, src1,     \
                                    mask);                                                         \
    }                                                                                              \
    template <class = void, MaskDist dist = MaskDist::DIST_NORM, class T>                          \
    MODEL_INLINE void Name(__ubuf__ T* dst, const MaskReg& src, AddrReg offset = {}) {             \
        shmemtest::model::reg_move_mask(true, dist, src, MODEL_AT(dst) + offset.bytes);            \
    }                                                                                              \
    template <class = void, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM, class T>        \
    MODEL_INLINE void Name(__ubuf__ T*& dst, const MaskReg& src, int32_t bytes) {                  \
        shmemtest::model::reg_move_mask(true, dist, src, MODEL_AT(dst));                           \
        MODEL_ADVANCE(dst, bytes);                                                                 \
    }                                                                                              \
    MODEL_BLOCKS(Name, true, __ubuf__ T* address, const R& data)                                   \
    MODEL_BLOCKS_AND_STRIDE(Name, true, __ubuf__ T*& address, const R& data)

#define MODEL_UNALIGNED_LOADS(Name)                                                        \
    template <class T>                                                                     \
    MODEL_INLINE void Name##Pre(UnalignReg& rest, __ubuf__ T*, AddrReg = {}) {             \
        rest.is_prepared = true;                                                           \
    }                                                                                      \
    template <class = void, class R, class T>                                              \
    MODEL_INLINE void Name(R& dst, UnalignReg& rest, __ubuf__ T* src, AddrReg offset = {}, \
                           uint32_t = 0) {                                                 \
        shmemtest::model::reg_load_unaligned(dst, MODEL_AT(src) + offset.bytes, &rest);    \
    }                                                                                      \
    template <class = void, MODEL_UPDATES, class R, class T>                               \
    MODEL_INLINE void Name(R& dst, UnalignReg& rest, __ubuf__ T*& src, uint32_t stride) {  \
        shmemtest::model::reg_load_unaligned(dst, MODEL_AT(src), &rest);                   \
        MODEL_ADVANCE(src, MODEL_STRIDE);                                                  \
    }

#define MODEL_UNALIGNED_STORES(Name)                                                            \
    template <class = void, MODEL_UPDATES, class T, class R>                                    \
    MODEL_INLINE void Name(__ubuf__ T*& dst, const R& src, UnalignReg& rest, uint32_t stride) { \
        shmemtest::model::reg_store_unaligned(MODEL_AT(dst), src, MODEL_STRIDE, &rest);         \
        MODEL_ADVANCE(dst, MODEL_STRIDE);                                                       \
    }                                                                                           \
    template <class = void, MODEL_UPDATES, class T, class R>                                    \
    MODEL_INLINE void Name(__ubuf__ T* dst, const R& src, UnalignReg& rest, AddrReg offset) {   \
        shmemtest::model::reg_store_unaligned(MODEL_AT(dst) + offset.bytes, src, 256, &rest);   \
    }                                                                                           \
    template <class = void, MODEL_UPDATES, class T, class R>                                    \
    MODEL_INLINE void Name(__ubuf__ T* dst, const R& src, UnalignReg& rest) {                   \
        shmemtest::model::reg_store_squeezed(MODEL_AT(dst), src, rest);                         \
    }                                                                                           \
    template <class T>                                                                          \
    MODEL_INLINE void Name(__ubuf__ T*& dst, const MaskReg& src, UnalignReg& rest) {            \
        shmemtest::model::reg_store_unaligned_mask(MODEL_AT(dst), src, sizeof(T), rest);        \
        dst += 32 / sizeof(T) / sizeof(T);                                                      \
    }                                                                                           \
    template <class T, MODEL_UPDATES>                                                           \
    MODEL_INLINE void Name##Post(__ubuf__ T*& dst, UnalignReg& rest, int32_t stride) {          \
        shmemtest::model::reg_store_rest(rest);                                                 \
        if (post == PostLiteral::POST_MODE_UPDATE) dst += stride;                               \
    }                                                                                           \
    template <class T>                                                                          \
    MODEL_INLINE void Name##Post(__ubuf__ T*, UnalignReg& rest, AddrReg = {}) {                 \
        shmemtest::model::reg_store_rest(rest);                                                 \
    }

#define MODEL_BY_INDEX(Gather, Scatter)                                                       \
    template <class = void, class = void, class = void, class R, class T, class S>            \
    MODEL_INLINE void Gather(R& dst, __ubuf__ T* base, const S& index, const MaskReg& mask) { \
        shmemtest::model::reg_move_by_index(false, dst, MODEL_AT(base), index, sizeof(T),     \
                                            sizeof(T), mask);                                 \
    }                                                                                         \
    template <class = void, class R, class T>                                                 \
    MODEL_INLINE void Gather##B(R& dst, __ubuf__ T* base, const RegTensor<uint32_t>& index,   \
                                const MaskReg& mask) {                                        \
        shmemtest::model::reg_move_by_index(false, dst, MODEL_AT(base), index, 1, 32, mask);  \
    }                                                                                         \
    template <class = void, class = void, class T, class R, class S>                          \
    MODEL_INLINE void Scatter(__ubuf__ T* base, const R& src, const S& index,                 \
                              const MaskReg& mask) {                                          \
        shmemtest::model::reg_move_by_index(true, src, MODEL_AT(base), index, sizeof(T),      \
                                            sizeof(T), mask);                                 \
    }

MODEL_LOADS(LoadAlign)
MODEL_LOADS(DataCopy)
MODEL_STORES(StoreAlign)
MODEL_STORES(DataCopy)
MODEL_UNALIGNED_LOADS(LoadUnAlign)
MODEL_UNALIGNED_LOADS(DataCopyUnAlign)
MODEL_UNALIGNED_STORES(StoreUnAlign)
MODEL_UNALIGNED_STORES(DataCopyUnAlign)
MODEL_BY_INDEX(Gather, Scatter)
MODEL_BY_INDEX(DataCopyGather, DataCopyScatter)

template <class = void, class R, class T>
MODEL_INLINE void Load(R& dst, __ubuf__ T* src) {
    shmemtest::model::reg_load_unaligned(dst, MODEL_AT(src), nullptr);
}

template <class = void, class T, class R>
MODEL_INLINE void Store(__ubuf__ T* dst, const R& src,
                        uint32_t count = 256 * R::REG_NUM / sizeof(T)) {
    shmemtest::model::reg_store_unaligned(MODEL_AT(dst), src, count * sizeof(T), nullptr);
}

#undef MODEL_BY_INDEX
#undef MODEL_UNALIGNED_STORES
#undef MODEL_UNALIGNED_LOADS
#undef MODEL_STORES
#undef MODEL_LOADS
#undef MODEL_BLOCKS_AND_STRIDE
#undef MODEL_BLOCKS
#undef MODEL_UPDATES
#undef MODEL_STRIDE
#undef MODEL_ADVANCE
#undef MODEL_AT

}  // namespace AscendC::Reg

// The compiler's own StoreUnAlignPost, which CATLASS calls.
constexpr auto POST_UPDATE = AscendC::Reg::PostLiteral::POST_MODE_UPDATE;
template <class T>
MODEL_INLINE void vstas(AscendC::Reg::UnalignReg& rest, __ubuf__ T*& dst, int32_t stride,
                        AscendC::Reg::PostLiteral post = {}) {
    shmemtest::model::reg_store_rest(rest);
    if (post == POST_UPDATE) dst += stride;
}
