#include "shmem/requests.h"

#include <algorithm>

#include "ascendc/atomics.h"
#include "machine/faults.h"

namespace shmemtest::model {
namespace {

std::vector<Request>& pending_to(int pe) {
    static auto* const pending = new std::vector<Request>[layout::kSlots];
    return pending[pe];
}

void note_landing(const Request& request, uint64_t address, uint64_t bytes) {
    Shadow& shadow = shadow_of(address);
    const uint64_t now = ++machine().order;
    shadow.visit(address, address + bytes, [&](uint64_t, Cell& cell) {
        if (cell.write.stamp == request.access.stamp) cell.write.order = now;
        for (Access& access : cell.since) {
            if (access.stamp == request.access.stamp) access.order = now;
        }
    });
    const bool only_reads = request.fetched && !stores(*request.atomic, *request.fetched);
    if (bytes <= kFlagBytes && !only_reads)
        publish(shadow, address, bytes, request.completion, request.atomic.has_value());
}

void land(const Request& request) {
    if (request.atomic) {
        const uint64_t old = apply_atomic(*request.atomic, request.to);
        if (request.fetched) *request.fetched = old;
    } else {
        carry(request.to, request.from, request.bytes, request.bytes * (process.pe_count - 1));
    }
    if (request.flag != 0)
        __atomic_store_n(pointer_to<uint64_t>(request.flag), request.flag_value, __ATOMIC_RELEASE);
    if (checking()) {
        if (request.bytes > 0) note_landing(request, request.to, request.bytes);
        if (request.flag != 0) note_landing(request, request.flag, sizeof request.flag_value);
        const int slot = layout::slot_of(request.flag ? request.flag : request.to);
        trace(Actor::of(slot, 0, Actor::kFirstUdmaQueue), "lands", request.access.site,
              request.arrow);
    }
    announce_write(request.flag ? request.flag : request.to);
}

// Requests are unordered even to one peer, so the seed picks.
void land_one_of(std::vector<Request>& pending) {
    std::swap(pending[machine().random(pending.size())], pending.back());
    land(pending.back());
    pending.pop_back();
    --own_slot().pending_requests;
}

}  // namespace

void submit(Request request) {
    if (!checking()) return land(request);
    pending_to(request.pe).push_back(std::move(request));
    ++own_slot().pending_requests;
}

void land_one_request() {
    if (own_slot().pending_requests == 0) return;
    int pe = machine().random(layout::kSlots);
    while (pending_to(pe).empty()) pe = (pe + 1) % layout::kSlots;
    land_one_of(pending_to(pe));
}

void land_requests_to(int pe) {
    while (!pending_to(pe).empty()) land_one_of(pending_to(pe));
}

void land_all_requests() {
    // Not through the seed: hosts run in no fixed order, and must not draw from it.
    for (int pe = 0; pe < layout::kSlots; ++pe) {
        for (const Request& request : std::exchange(pending_to(pe), {})) land(request);
    }
    own_slot().pending_requests = 0;
}

void report_abandoned_requests() {
    for (int pe = 0; pe < layout::kSlots; ++pe) {
        for (const Request& request : pending_to(pe)) {
            const Access& access = request.access;
            if (already_reported(rule::kPendingAtFree, access.site, 0)) continue;
            report({rule::kPendingAtFree,
                    format("rank %d exits while a UDMA request to rank %d is still pending",
                           process.pe, pe),
                    "call aclshmemx_udma_quiet for that peer before the kernel returns",
                    {{access.site, access.core()}}});
        }
    }
}

}  // namespace shmemtest::model
