#include "simulation/status.h"

#include "simulation/journal.h"
#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

void write_entry(int slot, int entry, std::initializer_list<std::string_view> pieces) {
    const uint64_t index = slot * layout::kStatusesPerSlot + entry;
    char* text = pointer_to<char>(layout::kStatusTable + index * layout::kStatusBytes);
    for (const std::string_view piece : pieces) text += piece.copy(text, piece.size());
    *text = 0;
}

// Words that are too long are cut, so that the entry is still whole.
std::string quoted_to_fit(std::string words) {
    constexpr size_t kRoom = layout::kStatusBytes - 256;
    std::string json = quoted(words);
    while (json.size() > kRoom) json = quoted(words.erase(words.size() * 7 / 8) + "...");
    return json;
}

}  // namespace

void publish_status(int slot, int entry, std::string_view members, Activity activity,
                    const WaitFor& what, SiteId site) {
    write_entry(slot, entry,
                {R"({"type":"status",)", members, R"(,"state":")", wire_name(activity),
                 R"(","awaited":")", wire_name(what.awaited), R"(","site":)", std::to_string(site),
                 R"(,"detail":)", quoted_to_fit(what.words), "}"});
}

// An empty entry would end the slot's list.
void withdraw_status(int slot, int entry) { write_entry(slot, entry, {kUnusedStatus}); }

void publish_host_status(int slot, Activity activity, const WaitFor& what, SiteId site) {
    publish_status(slot, 0, actor_members(Actor::of(slot, 0, Actor::kHost)), activity, what, site);
}

}  // namespace shmemtest::model
