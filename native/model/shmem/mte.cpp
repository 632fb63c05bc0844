// Puts and gets on the MTE engine. The last piece is still on MTE3 when the call returns.
#include "aclshmem/mte.h"

#include "aclshmem/host.h"
#include "ascendc/copy.h"
#include "ascendc/queues.h"
#include "shmem/engines.h"
#include "shmem/symmetric.h"

namespace shmemtest::model {
namespace {

using AscendC::TBuffAddr;

auto origin_of(const Relay& relay) {
    return relay.is_default ? CopyShape::kThroughDefaultUb : CopyShape::kByShmem;
}

void copy_through_ub(Call& call, uint64_t to, uint64_t from, uint64_t bytes, const Relay& relay) {
    if (!call.core().is_vector()) return;
    if (relay.bytes == 0) {
        return call.fail(rule::kBadArgument, "an MTE transfer is given no UB to pass through",
                         "pass a buffer of at least one element");
    }
    const AscendC::TBuffAddr buffer = raw_ub(address_of(relay.buffer));
    for (uint64_t done = 0; done < bytes; done += relay.bytes) {
        const CopyShape piece{
            true, 1, 1, std::min<uint64_t>(relay.bytes, bytes - done), 0, 0, origin_of(relay)};
        if (done > 0) order_pipes(call, {kMte3, kMte2}, relay.event_id);
        copy_in(buffer, pointer_to(from + done), piece);
        order_pipes(call, {kMte2, kMte3}, relay.event_id);
        copy_out(pointer_to(to + done), buffer, piece);
    }
}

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

// A transfer's rows, in bytes.
struct Rows {
    explicit Rows(const Transfer& transfer)
        : count(transfer.amount.rows.repeat),
          bytes(uint64_t{transfer.amount.rows.length} * transfer.element_bytes),
          source_pitch(int64_t{transfer.amount.rows.src_ld} * transfer.element_bytes),
          target_pitch(int64_t{transfer.amount.rows.dst_ld} * transfer.element_bytes) {}

    uint64_t extent(int64_t pitch) const { return (count - 1) * pitch + bytes; }

    uint32_t count;
    int64_t bytes;
    int64_t source_pitch;
    int64_t target_pitch;
};

// Returns the address on the peer, or 0 if there is nothing to move.
uint64_t find_remote(Call& call, const Transfer& transfer, const Rows& rows) {
    if (rows.count == 0 || rows.bytes == 0) return 0;
    if (rows.count > 1 && std::min(rows.source_pitch, rows.target_pitch) < rows.bytes) {
        call.fail(rule::kBadArgument, format("%s has rows longer than their distance", call.name),
                  "make src_ld and dst_ld at least length");
        return 0;
    }
    const bool puts = transfer.direction == Direction::kPut;
    return translate(call, address_of(puts ? transfer.to.pointer : transfer.from.pointer),
                     rows.extent(puts ? rows.target_pitch : rows.source_pitch), transfer.pe,
                     puts ? "puts" : "gets");
}

// All rows pass through UB at once, however small the relay is said to be.
void copy_rows(const Transfer& transfer, const Relay& relay) {
    const bool puts = transfer.direction == Direction::kPut;
    Call call(puts ? "put" : "get");
    const Rows rows(transfer);
    const uint64_t remote = find_remote(call, transfer, rows);
    if (remote == 0 || !call.core().is_vector()) return;
    const uint64_t to = address_of(transfer.to.pointer), from = address_of(transfer.from.pointer);
    for (uint64_t row = 0; puts && row < rows.count; ++row) {
        log_put(call, pointer_to(to + row * rows.target_pitch),
                pointer_to(from + row * rows.source_pitch), rows.bytes, transfer.pe);
    }
    const TBuffAddr buffer = raw_ub(address_of(relay.buffer));
    const uint64_t bytes = rows.bytes;
    copy_in(buffer, pointer_to(puts ? from : remote),
            {true, 1, rows.count, bytes, rows.source_pitch - rows.bytes, 0, origin_of(relay)});
    order_pipes(call, {kMte2, kMte3}, relay.event_id);
    copy_out(pointer_to(puts ? remote : to), buffer,
             {true, 1, rows.count, bytes, 0, rows.target_pitch - rows.bytes, origin_of(relay)});
}

// One copy, with no flag before or after it.
void copy_directly(const Transfer& transfer) {
    const bool puts = transfer.direction == Direction::kPut;
    Call call(puts ? "put" : "get");
    const Rows rows(transfer);
    const uint64_t remote = find_remote(call, transfer, rows);
    if (remote == 0) return;
    const Side& local = puts ? transfer.from : transfer.to;
    const TBuffAddr tensor = local.is_tensor ? local.tensor : raw_ub(address_of(local.pointer));
    CopyShape shape{true,
                    1,
                    rows.count,
                    static_cast<uint64_t>(rows.bytes),
                    rows.source_pitch - rows.bytes,
                    rows.target_pitch - rows.bytes};
    // A gap in UB is counted in whole units.
    int64_t& local_gap = puts ? shape.source_gap : shape.target_gap;
    local_gap -= local_gap % UB_ALIGN_SIZE;
    puts ? copy_out(pointer_to(remote), tensor, shape) : copy_in(tensor, pointer_to(remote), shape);
}

}  // namespace

bool is_direct(const Transfer& transfer) {
    const Side& local = transfer.direction == Direction::kPut ? transfer.from : transfer.to;
    return local.is_tensor || current_core->owns(address_of(local.pointer));
}

void mte_transfer(const Transfer& transfer, const Relay& relay) {
    if (transfer.amount.has_rows) return copy_rows(transfer, relay);
    const auto move = transfer.direction == Direction::kPut ? mte_put : mte_get;
    move(const_cast<void*>(transfer.to.pointer), transfer.from.pointer,
         uint64_t{transfer.amount.rows.length} * transfer.element_bytes, transfer.pe, relay);
}

void mte_transfer(const Transfer& transfer) {
    is_direct(transfer) ? copy_directly(transfer) : mte_transfer(transfer, default_ub.mte);
}

}  // namespace shmemtest::model

void aclshmemx_mte_quiet() { aclshmem_quiet(); }
