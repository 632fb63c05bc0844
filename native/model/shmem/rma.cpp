// Puts and gets for which SHMEM chooses the engine and the UB.
#include "aclshmem/rma.h"

#include <algorithm>
#include <cstring>

#include "aclshmem/host.h"
#include "aclshmem/signal.h"
#include "aclshmem/udma.h"
#include "ascendc/pipe_flags.h"
#include "shmem/engines.h"
#include "shmem/from_host.h"
#include "shmem/symmetric.h"

namespace shmemtest::model {
namespace {

constexpr uint32_t kMaxRows = 4095;

const char* name_of(const Transfer& transfer) {
    return transfer.direction == Direction::kPut ? "put" : "get";
}

void transfer_on_udma(const Transfer& transfer) {
    const auto move = transfer.direction == Direction::kPut ? udma_put : udma_get;
    move(const_cast<void*>(transfer.to.pointer), transfer.from.pointer,
         uint64_t{transfer.amount.rows.length} * transfer.element_bytes, transfer.pe,
         {true, default_ub.udma.buffer, default_ub.udma.event_id});
}

void move_on_stream(Direction direction, void* to, void* from, size_t bytes, int pe,
                    aclrtStream stream) {
    const Transfer transfer{direction, to, from, 1, static_cast<uint32_t>(bytes), pe};
    run_from_host(name_of(transfer), [=] { routed_transfer(transfer, true); }, stream);
}

}  // namespace

void routed_transfer(const Transfer& transfer, bool blocks) {
    if (!current_core)
        return run_from_host(name_of(transfer), [=] { routed_transfer(transfer, blocks); });
    if (process.udma && !transfer.amount.has_rows && !is_direct(transfer)) {
        transfer_on_udma(transfer);
        if (blocks) aclshmemx_udma_quiet(transfer.pe);
    } else {
        mte_transfer(transfer);
        if (blocks) aclshmemx_mte_quiet();
    }
}

// Always on MTE. Each element takes a 32-byte unit of UB, more than the library reckons with.
void strided_transfer(const Transfer& whole) {
    if (!current_core) return run_from_host(name_of(whole), [=] { strided_transfer(whole); });
    Call call(name_of(whole));
    const non_contiguous_copy_param& rows = whole.amount.rows;
    const uint64_t width = whole.element_bytes;
    const uint32_t at_once = std::clamp<uint32_t>(default_ub.mte.bytes / width, 1, kMaxRows);
    for (uint64_t done = 0; done < rows.repeat; done += at_once) {
        Transfer part = whole;
        part.to = pointer_to(address_of(whole.to.pointer) + done * rows.dst_ld * width);
        part.from = pointer_to(address_of(whole.from.pointer) + done * rows.src_ld * width);
        part.amount.rows.repeat = std::min<uint64_t>(at_once, rows.repeat - done);
        mte_transfer(part);
        if (call.core().is_vector()) order_pipes(call, {kMte3, kMte2}, default_ub.mte.event_id);
    }
    aclshmem_quiet();
}

// Always on MTE, and blocking even under its _nbi name.
void put_then_signal(const Transfer& transfer, const Signal& signal) {
    if (!current_core)
        return run_from_host("put with signal", [=] { put_then_signal(transfer, signal); });
    mte_transfer(transfer);
    aclshmem_quiet();
    aclshmemx_signal_op(static_cast<int32_t*>(signal.word), signal.value, signal.operation,
                        transfer.pe);
}

void put_element(void* to, const void* value, uint32_t bytes, int pe) {
    if (!current_core) {
        uint64_t copy = 0;
        std::memcpy(&copy, value, bytes);
        return run_from_host("put", [=] { put_element(to, &copy, bytes, pe); });
    }
    Call call("put");
    void* remote = pointer_to(translate(call, address_of(to), bytes, pe, "puts"));
    if (remote == nullptr) return;
    std::memcpy(global_element(remote, bytes, true), value, bytes);
    flush_cache_line(remote);
}

void get_element(void* value, const void* from, uint32_t bytes, int pe) {
    const void* remote = aclshmem_ptr(const_cast<void*>(from), pe);
    if (remote == nullptr) return;
    if (!current_core) {
        aclrtMemcpy(value, bytes, remote, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        return;
    }
    flush_cache_line(remote);
    std::memcpy(value, global_element(remote, bytes, false), bytes);
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

int aclshmemx_set_mte_config(uint64_t offset, uint32_t bytes, uint32_t event_id) {
    default_ub.mte = {pointer_to(offset), bytes, event_id, true};
    return ACLSHMEM_SUCCESS;
}

int aclshmemx_set_udma_config(uint64_t offset, uint32_t bytes, uint32_t event_id) {
    if (bytes < ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE) return ACLSHMEM_INVALID_VALUE;
    default_ub.udma = {pointer_to(offset), bytes, event_id, true};
    return ACLSHMEM_SUCCESS;
}

void aclshmemx_putmem_on_stream(void* to, void* from, size_t bytes, int32_t pe,
                                aclrtStream stream) {
    move_on_stream(Direction::kPut, to, from, bytes, pe, stream);
}

void aclshmemx_getmem_on_stream(void* to, void* from, size_t bytes, int32_t pe,
                                aclrtStream stream) {
    move_on_stream(Direction::kGet, to, from, bytes, pe, stream);
}

void aclshmemx_quiet_on_stream(aclrtStream stream) {
    run_from_host("aclshmem_quiet", aclshmem_quiet, stream);
}

void aclshmemx_signal_op_on_stream(int32_t* word, int32_t value, int operation, int pe,
                                   aclrtStream stream) {
    run_from_host("signal", [=] { aclshmemx_signal_op(word, value, operation, pe); }, stream);
}

void aclshmemx_signal_wait_until_on_stream(int32_t* word, int comparison, int32_t value,
                                           aclrtStream stream) {
    run_from_host("wait", [=] { aclshmem_signal_wait_until(word, comparison, value); }, stream);
}
