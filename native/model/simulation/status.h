// What each host and core is doing, as JSON in a table that the launcher reads after a hang.
#pragma once

#include <string>

#include "checker/finding.h"
#include "simulation/protocol.h"

namespace shmemtest::model {

// The launcher decides by `awaited` alone. The words are for the user, and follow "waiting for".
struct WaitFor {
    Awaited awaited = Awaited::kNothing;
    std::string words = "";
};

// Entry 0 of each slot is its host's. `members` are JSON: who it is, and whatever else it has.
void publish_status(int slot, int entry, std::string_view members, Activity activity,
                    const WaitFor& what, SiteId site);
void withdraw_status(int slot, int entry);
void publish_host_status(int slot, Activity activity, const WaitFor& what = {}, SiteId site = 0);

}  // namespace shmemtest::model
