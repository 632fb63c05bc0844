// Puts, gets, atomics and quiets on the UDMA engine.
#include "aclshmem/udma.h"

#include <cstring>

#include "ascendc/atomics.h"
#include "ascendc/numbers.h"
#include "ascendc/queues.h"
#include "shmem/engines.h"
#include "shmem/requests.h"
#include "shmem/symmetric.h"
#include "shmem/udma_counters.h"

namespace shmemtest::model {
namespace {

constexpr uint64_t kMaxPutBytes = 256 * layout::kMiB;

// This rank's queue to each peer.
struct Queues {
    uint64_t issued[layout::kSlots] = {};
    uint64_t quieted[layout::kSlots] = {};
};

Queues& queues() {
    static Queues& instance = *new Queues;
    return instance;
}

Actor queue_actor(int pe) { return Actor::of(process.slot, 0, Actor::kFirstUdmaQueue + pe); }

bool check_engine(Call& call, int pe) {
    call.core().count_step();
    call.core().maybe_switch();
    if (!check_peer(call, pe)) return false;
    if (process.udma) return true;
    call.fail(
        rule::kEngineMissing,
        format("%s does nothing, because %s", call.name,
               chip().has_udma ? "SHMEM was initialised without UDMA" : "this chip has no UDMA"),
        chip().has_udma ? "set option_attr.data_op_engine_type to ACLSHMEM_DATA_OP_UDMA"
                        : "use the aclshmemx_mte_ calls on this chip, or run on a 950");
    return false;
}

bool check_request(Call& call, int pe, uint64_t put_bytes) {
    if (!check_engine(call, pe)) return false;
    if (pe == process.pe) {
        call.fail(rule::kPutToSelf,
                  format("rank %d sends a UDMA request to itself, which the engine cannot do", pe),
                  "skip this rank, and copy its own block through UB");
        return false;
    }
    if (put_bytes > kMaxPutBytes) {
        call.fail(rule::kPutTooLarge,
                  format("a put of %lu bytes is past the limit of 256 MiB", put_bytes),
                  "split it into puts of at most 256 MiB");
        return false;
    }
    return true;
}

// The request is built in UB and copied to its queue by MTE3, between two flags on the given id.
void stage(Call& call, const Staging& staging) {
    Core& core = call.core();
    if (!staging.through_ub || !core.is_vector()) return;
    const uint64_t address =
        check_local(call, raw_ub(address_of(staging.scratch)), ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE);
    if (address == 0) return;
    Operation(call, kScalarStore, Access::kScratch)
        .write(address, ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE);
    std::memset(pointer_to(address), 0xff, ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE);
    order_pipes(call, {kScalar, kMte3}, staging.event_id);
    order_pipes(call, {kMte3, kScalar}, staging.event_id);
}

void issue(Call& call, Request request, const Staging& staging) {
    stage(call, staging);
    use_udma_counters(call, request.pe, true);
    Operation operation(call, Stamp{queue_actor(request.pe), ++queues().issued[request.pe]});
    if (!request.atomic) {
        operation.copy(request.to, request.from, request.bytes, Access::kLandsLater);
    } else if (request.atomic->update == Update::kFetch) {
        operation.read(request.to, request.bytes, Access::kAtomic);
    } else {
        operation.write(request.to, request.bytes, Access::kLandsLater | Access::kAtomic);
    }
    if (request.flag != 0) {
        operation.write(request.flag, sizeof request.flag_value,
                        Access::kLandsLater | Access::kSignal, request.flag_value);
    }
    if (checking()) {
        request.access = operation.access();
        request.arrow = operation.start_arrow();
        request.payload_completion = operation.completion(request.to, request.bytes);
        if (request.flag != 0) request.flag_completion = operation.completion(request.flag, 1);
    }
    submit(std::move(request));
}

void put(Call& call, void* to, const void* from, uint64_t bytes, uint64_t* flag, uint64_t value,
         int pe, const Staging& staging) {
    if (!check_request(call, pe, bytes)) return;
    log_put(call, to, from, bytes, pe);
    const uint64_t remote = translate(call, address_of(to), bytes, pe, "puts");
    const uint64_t remote_flag =
        flag ? translate(call, address_of(flag), sizeof value, pe, "signals") : 0;
    if (!call.check_global(address_of(from), bytes, "sends") || remote == 0 ||
        (flag && remote_flag == 0))
        return;
    issue(call, {pe, remote, address_of(from), bytes, remote_flag, value}, staging);
}

void complete_requests(Call& call, int pe) {
    const uint64_t issued = queues().issued[pe];
    use_udma_counters(call, pe, std::exchange(queues().quieted[pe], issued) != issued);
    land_requests_to(pe);
    call.clock().learn(queue_actor(pe), issued);
    trace(call, kScalar);
}

}  // namespace

// Only a plain add is left pending. Every other kind quiets its peer, to learn the old value.
uint64_t udma_atomic(Call& call, const void* word, const Atomic& atomic, bool fetches, int pe) {
    const uint32_t bytes = size_of(atomic.element);
    if (!check_request(call, pe, 0)) return 0;
    const uint64_t remote = translate(call, address_of(word), bytes, pe, "updates");
    if (remote == 0 || !check_atomic_word(call, remote, atomic)) return 0;
    const bool quiets = fetches || atomic.update != Update::kAdd;
    if (quiets && atomic.element == Element::kFloat) {
        call.fail(rule::kUnsupportedType, "the only UDMA atomic on a float is the plain add",
                  "use a 32- or 64-bit integer");
    }
    if (quiets) call.core().count_step(remote, bytes);
    uint64_t old = 0;
    issue(call, {pe, remote, 0, bytes, 0, 0, atomic, quiets ? &old : nullptr}, {});
    if (quiets && checking()) {
        complete_requests(call, pe);
        acquire_published(shadow_of(remote), remote, bytes, observer(call.core(), kScalar));
    }
    return old;
}

void udma_put(void* to, const void* from, uint64_t bytes, int pe, const Staging& staging) {
    Call call("put");
    put(call, to, from, bytes, nullptr, 0, pe, staging);
}

void udma_put_signal(void* to, const void* from, uint64_t bytes, uint64_t* flag, uint64_t value,
                     int pe, const Staging& staging) {
    Call call("put with signal");
    put(call, to, from, bytes, flag, value, pe, staging);
}

void udma_get(void* to, const void* from, uint64_t bytes, int pe, const Staging& staging) {
    Call call("get");
    if (!check_request(call, pe, 0)) return;
    const uint64_t remote = translate(call, address_of(from), bytes, pe, "gets");
    if (!call.check_global(address_of(to), bytes, "receives") || remote == 0) return;
    issue(call, {pe, address_of(to), remote, bytes}, staging);
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

// Completes every earlier request to this one peer. Tells the peer nothing.
void aclshmemx_udma_quiet(int pe) {
    Call call("quiet");
    if (call.removed() || !check_engine(call, pe) || !checking()) return;
    complete_requests(call, pe);
}
