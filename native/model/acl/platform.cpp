// The chip, as ACL, the runtime and the platform class describe it to a host.
#include <cstring>

#include "acl/acl.h"
#include "ascendc/ffts.h"
#include "model/types.h"
#include "runtime/rt_ffts.h"
#include "simulation/call.h"
#include "tiling/platform/platform_ascendc.h"

using namespace shmemtest::model;
using layout::kMiB;

namespace {

// These three are the 910B1's and the 950PR 9599's. Nothing that the model checks depends on them.
constexpr int64_t kAiCpus = 6;
uint64_t l2_bytes() { return (chip().is_950() ? 128 : 192) * kMiB; }
uint64_t hbm_bytes() { return (chip().is_950() ? 128 : 64) * layout::kGiB; }

}  // namespace

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
    if (value == nullptr) return ACL_ERROR_INVALID_PARAM;
    if (device >= static_cast<uint32_t>(device_count())) return ACL_ERROR_RT_INVALID_DEVICEID;
    const auto answer = [value](int64_t number) { return *value = number, ACL_SUCCESS; };
    switch (attribute) {
        case ACL_DEV_ATTR_AICPU_CORE_NUM:
            return answer(kAiCpus);
        case ACL_DEV_ATTR_AICORE_CORE_NUM:
        case ACL_DEV_ATTR_CUBE_CORE_NUM:
            return answer(chip().cube_cores);
        case ACL_DEV_ATTR_VECTOR_CORE_NUM:
            return answer(chip().vector_cores);
        case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
            return answer(chip().ub_bytes);
        case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
            return answer(hbm_bytes());
        case ACL_DEV_ATTR_L2_CACHE_SIZE:
            return answer(l2_bytes());
        case ACL_DEV_ATTR_PHY_CHIP_ID:
            return answer(device);
        case ACL_DEV_ATTR_IS_VIRTUAL:
            return answer(0);
        case ACL_DEV_ATTR_NPU_ARCH:
            return answer(chip().npu_arch);
    }
    give_up(format("the model lacks attribute %d of aclrtGetDeviceInfo", attribute),
            "docs/api.md lists those that it has");
}

aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo what, int64_t* value) {
    constexpr aclrtDevAttr kSame[] = {ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM,
                                      ACL_DEV_ATTR_L2_CACHE_SIZE};
    if (static_cast<size_t>(what) >= std::size(kSame)) return ACL_ERROR_INVALID_PARAM;
    return aclrtGetDeviceInfo(device, kSame[what], value);
}

float aclFloat16ToFloat(aclFloat16 value) { return widen_float(Element::kHalf, value); }
aclFloat16 aclFloatToFloat16(float value) { return narrow_float(Element::kHalf, value); }

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
    if (address == nullptr || bytes == nullptr) return ACL_ERROR_RT_PARAM_INVALID;
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    *address = ffts_address();
    *bytes = 32;
    return RT_ERROR_NONE;
}

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNum() const { return chip().vector_cores; }
uint32_t PlatformAscendC::GetCoreNumAic() const { return chip().cube_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return chip().vector_cores; }
// Only a 310P has vector cores outside its AI cores.
uint32_t PlatformAscendC::GetCoreNumVector() const { return 0; }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cubes,
                                            uint32_t vectors) const {
    if (cubes == 0 || vectors < cubes) return slices;
    const uint32_t per_block = vectors / cubes;
    const uint32_t blocks = (slices + per_block - 1) / per_block;
    return per_block == 2 && blocks > cubes ? 0 : blocks;
}

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t cubes,
                                           uint32_t vectors) const {
    return CalcTschNumBlocks(slices, cubes, vectors);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return 16 * kMiB; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
    const bool is_950 = chip().is_950();
    // A 910B keeps the end of UB and of L1 for messages between its cores.
    const uint32_t kept = is_950 ? 0 : 256;
    const uint64_t sizes[] = {chip().l0a_bytes,
                              chip().l0b_bytes,
                              chip().l0c_bytes,
                              chip().l1_bytes - kept,
                              l2_bytes(),
                              chip().ub_bytes - kept - reserved_ub_,
                              hbm_bytes(),
                              is_950 ? 4096u : 2048u,
                              is_950 ? 4096u : 1024u};
    if (type < CoreMemType::RESERVED) size = sizes[static_cast<int>(type)];
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
    reserved_ub_ = 8192 << static_cast<int>(size);
}

SocVersion PlatformAscendC::GetSocVersion() const {
    return chip().is_950() ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return NpuArch(chip().npu_arch); }
uint32_t PlatformAscendC::GetVecRegLen() const { return chip().is_950() ? 256 : 0; }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* soc) {
    static PlatformAscendC platform;
    const bool names_950 = soc && (std::strstr(soc, "950") || std::strstr(soc, "910_95"));
    if (soc && names_950 != chip().is_950()) {
        give_up(format("the platform class is asked about the %s, but the model is a %s", soc,
                       chip().name.c_str()),
                "choose that chip with --chip");
    }
    return &platform;
}

}  // namespace platform_ascendc
