#include "simulation/status.h"

#include <cstring>

#include "simulation/journal.h"
#include "simulation/simulation.h"

namespace shmemtest::model {

void publish_status(int slot, int entry, std::initializer_list<std::string_view> members) {
    const uint64_t index = slot * layout::kStatusesPerSlot + entry;
    char* text = pointer_to<char>(layout::kStatusTable + index * layout::kStatusBytes);
    const char* const last = text + layout::kStatusBytes - sizeof "}";
    *text++ = '{';
    for (const std::string_view piece : members) text += piece.copy(text, last - text);
    std::memcpy(text, "}", sizeof "}");
}

void publish_host_status(int slot, const char* state, const std::string& waits_for, SiteId site) {
    publish_status(slot, 0,
                   {actor_members(Actor::of(slot, 0, Actor::kHost)), R"(,"state":")", state,
                    R"(","detail":)", quoted(waits_for), R"(,"site":)", std::to_string(site)});
}

}  // namespace shmemtest::model
