// Plain copies between L1 and the other memories on chip.
#include "ascendc/copy.h"
#include "ascendc/numbers.h"
#include "cube/staged.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

constexpr uint64_t kMaxBlocks = 4095;

struct Route {
    Store from, to;
    Pipe pipe;
    uint32_t alignment;
    // The unit of the length and of the target's gap. The source's gap counts 32 bytes.
    uint64_t unit_on_910b;  // 0 if the chip lacks the route.
    uint64_t unit_on_950;
    uint64_t unit_of_instruction;
};

constexpr Route kRoutes[] = {
    {Store::kL1, Store::kBias, kMte1, 64, 64, 32, 32},
    {Store::kL1, Store::kFixpipeTable, kFix, 128, 128, 128, 64},
    {Store::kL1, Store::kUb, kMte1, 32, 0, 32, 32},
    {Store::kUb, Store::kL1, kMte3, 32, 0, 32, 32},
};

const Route* find_route(CubeCall& call, Store from, Store to) {
    for (const Route& route : kRoutes) {
        if (route.from == from && route.to == to) return &route;
    }
    call.fail(rule::kWrongMemory,
              format("%s has no route from %s to %s", call.name, store_name(from), store_name(to)),
              "use LoadData into L0A and L0B, and Fixpipe out of L0C");
    return nullptr;
}

Staged widened(const Staged& narrow, Element element) {
    const uint64_t count = narrow.bytes.size() / 2;
    Staged wide(4 * count);
    convert(Element::kFloat, wide.bytes.data(), element, narrow.bytes.data(), count,
            AscendC::RoundMode::CAST_NONE);
    for (uint64_t at = 0; at < narrow.unwritten.size(); ++at) {
        if (narrow.unwritten[at]) wide.mark_unwritten(at / 2 * 4, 4);
    }
    return wide;
}

}  // namespace

void copy_on_chip(const char* name, const TBuffAddr& target, const TBuffAddr& source,
                  const Bursts& bursts) {
    CubeCall call(name);
    const AscendC::DataCopyParams& params = bursts.params;
    if (call.core().is_vector() != (store_of(source) == Store::kUb)) return;
    const Route* route = find_route(call, store_of(source), store_of(target));
    if (route == nullptr) return;
    uint64_t unit = chip().is_950() ? route->unit_on_950 : route->unit_on_910b;
    // The vendor's library sends these through global memory, by way of its Matmul's server.
    refuse_if(unit == 0 && route->from == Store::kUb, "the 910B's DataCopy from UB to L1");
    if ((unit == 0 || bursts.form == Bursts::kInstruction) &&
        !call.needs_950("such copy", "use DataCopy, or go through global memory"))
        return;
    if (bursts.form == Bursts::kInstruction) unit = route->unit_of_instruction;

    const bool is_counted = bursts.form == Bursts::kCounted;
    if (is_counted && !call.is_multiple("a length in bytes", bursts.counted_bytes, unit)) return;
    const uint64_t bytes = is_counted ? bursts.counted_bytes : params.blockLen * unit;
    if (bytes == 0 || params.blockCount == 0) return;
    if (!call.within("blockCount", params.blockCount, kMaxBlocks)) return;
    const bool widens = route->to == Store::kBias && bursts.widens != Element::kFloat;
    const uint64_t target_bytes = widens ? 2 * bytes : bytes;
    if (route->to == Store::kBias && !call.is_multiple("a block's bytes in BT", target_bytes, 64))
        return;

    Runs from{params.blockCount, bytes, bytes + params.srcGap * kRowBytes};
    Runs to{params.blockCount, target_bytes, target_bytes + params.dstGap * unit};
    from.address = call.locate(source, route->from, from.extent(), kRowBytes);
    to.address = route->from == Store::kUb || route->to == Store::kUb
                     ? call.locate_in_partner(target, to.extent(), bursts.sub_block)
                     : call.locate(target, route->to, to.extent(), route->alignment);
    if (from.address == 0 || to.address == 0) return;
    const PipeTurn turn(route->pipe);
    if (!turn) return;
    Operation operation(call, route->pipe);
    if (!widens) return call.carry(operation, to, from);
    Staged staged(from.count * bytes);
    staged.load(call, operation, from);
    widened(staged, bursts.widens).store(call, operation, to);
}

}  // namespace shmemtest::model
