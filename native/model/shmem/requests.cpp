#include "shmem/requests.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

#include "ascendc/atomics.h"
#include "simulation/extensions.h"
#include "simulation/faults.h"

namespace shmemtest::model {
namespace {

// Of one queue, a request lands before at most so many older ones. The checker assumes no order at
// all; this only keeps the set of those that have landed in few runs.
constexpr size_t kMostOvertaken = 64;

// By peer. None of them is empty.
using Queues = std::map<int, std::deque<Request>>;

Queues& pending_requests() {
    static Queues& all = *new Queues;
    return all;
}

void note_landing(const Request& request, uint64_t address, uint64_t bytes, uint16_t traits,
                  const Shared<Clock>& completion) {
    Access access = request.access;
    access.order = next_order();
    access.traits |= Access::kWrite | traits;
    if (bytes > 0) record_landing(shadow_of(address), address, bytes, access, completion);
}

void note_landing(const Request& request) {
    uint64_t old = 0;
    if (request.atomic) std::memcpy(&old, pointer_to(request.to), request.bytes);
    const bool only_reads = request.atomic && !stores(*request.atomic, old);
    note_landing(request, request.to, request.bytes, request.atomic ? Access::kAtomic : 0,
                 only_reads ? Shared<Clock>() : request.payload_completion);
    if (request.flag != 0) {
        note_landing(request, request.flag, sizeof request.flag_value, Access::kSignal,
                     request.flag_completion);
    }
}

void land(const Request& request) {
    if (checking()) note_landing(request);
    if (request.atomic) {
        const uint64_t old = apply_atomic(*request.atomic, request.to);
        if (request.fetched) *request.fetched = old;
    } else if (!request.snapshot.empty()) {
        std::copy(request.snapshot.begin(), request.snapshot.end(), pointer_to(request.to));
    } else {
        carry(request.to, request.from, request.bytes, request.bytes * (process.pe_count - 1));
    }
    if (request.flag != 0)
        __atomic_store_n(pointer_to<uint64_t>(request.flag), request.flag_value, __ATOMIC_RELEASE);
    if (checking()) {
        const int slot = layout::slot_of(request.flag ? request.flag : request.to);
        trace(Actor::of(slot, 0, Actor::kFirstUdmaQueue), "lands", request.access.site,
              request.arrow);
    }
    announce_write(request.flag ? request.flag : request.to);
}

// Requests are unordered even to one peer, so the seed picks.
void land_one_of(Queues::iterator queue) {
    std::deque<Request>& pending = queue->second;
    std::swap(pending[simulation().random(std::min(pending.size(), kMostOvertaken))],
              pending.front());
    land(pending.front());
    pending.pop_front();
    if (pending.empty()) pending_requests().erase(queue);
    --own_slot().pending_requests;
}

MODEL_EXTENDS void offer_requests() {
    extension::land_one_request.add(land_one_request);
    extension::land_all_requests.add(land_all_requests);
    extension::report_abandoned_requests.add(report_abandoned_requests);
}

}  // namespace

void submit(Request request) {
    if (!checking()) return land(request);
    // A get may be a poll, and must bring what the checker judged it to have read.
    if (!request.atomic && layout::slot_of(request.from) != process.slot &&
        !crosses_fault(request.to, request.from))
        request.snapshot.assign(pointer_to(request.from), pointer_to(request.from + request.bytes));
    pending_requests()[request.pe].push_back(std::move(request));
    ++own_slot().pending_requests;
}

void land_one_request() {
    if (own_slot().pending_requests == 0) return;
    Queues& queues = pending_requests();
    const auto queue = queues.lower_bound(simulation().random(queues.rbegin()->first + 1));
    land_one_of(queue);
}

void land_requests_to(int pe) {
    const auto queue = pending_requests().find(pe);
    if (queue == pending_requests().end()) return;
    for (size_t left = queue->second.size(); left > 0; --left) land_one_of(queue);
}

void land_all_requests() {
    // Not through the seed: hosts run in no fixed order, and must not draw from it.
    for (const auto& [pe, pending] : pending_requests()) {
        for (const Request& request : pending) land(request);
    }
    pending_requests().clear();
    own_slot().pending_requests = 0;
}

void report_abandoned_requests() {
    for (const auto& [pe, pending] : pending_requests()) {
        for (const Request& request : pending) {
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
