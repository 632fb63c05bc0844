// Puts and gets on the MTE engine. The last piece is still on MTE3 when the call returns.
#include "aclshmem/mte.h"

#include "aclshmem/host.h"
#include "ascendc/copy.h"
#include "shmem/symmetric.h"

namespace shmemtest::model {
namespace {

void copy_through_ub(Call& call, uint64_t to, uint64_t from, uint64_t bytes, const Relay& relay) {
    if (!call.core().is_vector()) return;
    if (relay.bytes == 0) {
        return call.fail(rule::kBadArgument, "an MTE transfer is given no UB to pass through",
                         "pass a buffer of at least one element");
    }
    const AscendC::TBuffAddr buffer = raw_ub(address_of(relay.buffer));
    for (uint64_t done = 0; done < bytes; done += relay.bytes) {
        const CopyShape piece{true, 1, 1, std::min<uint64_t>(relay.bytes, bytes - done), 0, 0};
        if (done > 0) order_pipes(call, {kMte3, kMte2}, relay.event_id);
        copy_in(buffer, pointer_to(from + done), piece);
        order_pipes(call, {kMte2, kMte3}, relay.event_id);
        copy_out(pointer_to(to + done), buffer, piece);
    }
}

}  // namespace

void mte_put(void* to, const void* from, uint64_t bytes, int pe, const Relay& relay) {
    Call call("put");
    if (!check_peer(call, pe)) return;
    log_put(call, to, from, bytes, pe);
    const uint64_t remote = translate(call, address_of(to), bytes, pe, "puts");
    if (!call.check_global(address_of(from), bytes, "sends") || remote == 0) return;
    copy_through_ub(call, remote, address_of(from), bytes, relay);
}

void mte_get(void* to, const void* from, uint64_t bytes, int pe, const Relay& relay) {
    Call call("get");
    const uint64_t remote = translate(call, address_of(from), bytes, pe, "gets");
    if (!call.check_global(address_of(to), bytes, "receives") || remote == 0) return;
    copy_through_ub(call, address_of(to), remote, bytes, relay);
}

}  // namespace shmemtest::model

void aclshmemx_mte_quiet() { aclshmem_quiet(); }
