#include "machine/status.h"

#include "machine/journal.h"
#include "machine/machine.h"

namespace shmemtest::model {

void publish_status(int slot, int entry, const std::string& members) {
    const uint64_t index = slot * layout::kStatusesPerSlot + entry;
    char* text = pointer_to<char>(layout::kStatusTable + index * layout::kStatusBytes);
    std::snprintf(text, layout::kStatusBytes, "{%s}", members.c_str());
}

void publish_host_status(int slot, const char* state, const std::string& waits_for, SiteId site) {
    publish_status(slot, 0,
                   format(R"(%s,"state":"%s","detail":%s,"site":%lu)",
                          actor_members(Actor::of(slot, 0, Actor::kHost)).c_str(), state,
                          quoted(waits_for).c_str(), site));
}

}  // namespace shmemtest::model
