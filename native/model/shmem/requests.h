// UDMA requests that have been issued but have not landed. With checks on, a request lands as
// late as it may: at its quiet, or when nothing else in the simulation can move.
#pragma once

#include "ascendc/atomic.h"
#include "simulation/call.h"

namespace shmemtest::model {

struct Request {
    int pe;
    uint64_t to;
    uint64_t from;
    uint64_t bytes;
    uint64_t flag = 0;  // Written after the payload, if there is one.
    uint64_t flag_value = 0;

    std::optional<Atomic> atomic = {};  // Applied to `to` in place of a copy.
    uint64_t* fetched = nullptr;

    Access access = {};
    Shared<Clock> payload_completion = {};
    Shared<Clock> flag_completion = {};
    std::vector<uint8_t> snapshot = {};  // What a get found when it was issued.
    Arrow arrow = 0;
};

void submit(Request request);
void land_one_request();
void land_requests_to(int pe);
// Before memory is released, so that no late write reaches its next owner.
void land_all_requests();
// At the end of the process, when what is still pending will never land.
void report_abandoned_requests();

}  // namespace shmemtest::model
