// What each host and core is doing, as JSON in a table that the launcher reads after a hang.
#pragma once

#include <string>

#include "checker/finding.h"

namespace shmemtest::model {

// Entry 0 of each slot is its host's. The pieces are joined; none say that the entry is not in use.
void publish_status(int slot, int entry, std::initializer_list<std::string_view> members);
void publish_host_status(int slot, const char* state, const std::string& waits_for = "",
                         SiteId site = 0);

}  // namespace shmemtest::model
