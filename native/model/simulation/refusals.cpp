#include "simulation/refusals.h"

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <optional>

namespace shmemtest::model {
namespace {

struct Refusal {
    std::string text;
    bool loses_data;
};

struct FailedAllocation {
    SiteId site;
    std::string text;
    const char* fix;
};

using BySite = std::map<SiteId, Refusal>;

struct Refusals {
    std::mutex mutex;
    // Those that can still be made good, by subject. Null has the rest.
    std::map<const void*, BySite> open;
    std::map<const void*, BySite> open_writes;
    std::optional<FailedAllocation> last_allocation;
};

Refusals& refusals() {
    static auto& all = *new Refusals;
    return all;
}

// Any allocation that succeeds is taken for the fall-back of one that failed.
const char kAnyAllocation = 0;
// The last allocation that failed would have reached this far from null.
std::atomic<uint64_t> end_of_null = 0;

bool is_mapped(uint64_t address) {
    const uint64_t page = getpagesize();
    return msync(pointer_to(address & -page), page, MS_ASYNC) == 0;
}

}  // namespace

int refused(int code, const void* subject, const char* name) {
    const SiteId site = unwound_site(name);
    std::lock_guard guard(refusals().mutex);
    refusals().open[subject][site] = {format("%s returned %d", name, code), false};
    return code;
}

int refused_write(int code, const void* to, const std::string& why, const char* name) {
    const SiteId site = unwound_site(name);
    std::lock_guard guard(refusals().mutex);
    refusals().open_writes[to][site] = {
        format("%s wrote nothing and returned %d: %s", name, code, why.c_str()), true};
    return code;
}

void note_success(const void* subject) {
    if (subject == nullptr) return;
    std::lock_guard guard(refusals().mutex);
    refusals().open.erase(subject);
    refusals().open_writes.erase(subject);
}

void note_launch() {
    std::lock_guard guard(refusals().mutex);
    for (auto& [to, writes] : std::exchange(refusals().open_writes, {}))
        refusals().open[nullptr].merge(writes);
}

void note_failed_allocation(Call& call, uint64_t bytes, const std::string& why, const char* fix) {
    const std::string text = format("%s returned no memory: %s", call.name, why.c_str());
    std::lock_guard guard(refusals().mutex);
    auto& last = refusals().last_allocation;
    // The program may well give up in a way that leaves the other ranks waiting.
    if (!last || last->site != call.site()) note("at " + at(call.site()) + ", " + text);
    last = {call.site(), text, fix};
    end_of_null = std::min(bytes, layout::kBase) + 1;
    // Asking for nothing is no error, unless the null is used.
    if (bytes != 0) refusals().open[&kAnyAllocation][call.site()] = {text, false};
}

void note_allocation() { note_success(&kAnyAllocation); }

bool may_be_failed_allocation(uint64_t address) {
    return address < end_of_null && !is_mapped(address);
}

bool blame_failed_allocation(Call& call, uint64_t address) {
    if (!may_be_failed_allocation(address)) return false;
    std::lock_guard guard(refusals().mutex);
    const auto& failed = refusals().last_allocation;
    refusals().open[&kAnyAllocation].erase(failed->site);
    // Every later use of the null has the same cause.
    if (already_reported(rule::kFailedAllocation, failed->site)) return true;
    const Actor user = call.clock().core();
    report({rule::kFailedAllocation,
            failed->text + "\n" + describe_actor(user) + " then uses the null pointer",
            format("%s, and check the result at %s", failed->fix, at(failed->site).c_str()),
            {{failed->site, Actor::of(process.slot, 0, Actor::kHost)}, {call.site(), user}}});
    return true;
}

void report_ignored_errors() {
    note_launch();
    std::lock_guard guard(refusals().mutex);
    for (const auto& [subject, by_site] : std::exchange(refusals().open, {})) {
        for (const auto& [site, refusal] : by_site) {
            report({rule::kIgnoredError,
                    refusal.text + "\nthe program went on, and ended as if all were well",
                    "correct the call; when one fails, try again or exit with a failure",
                    {{site, Actor::of(process.slot, 0, Actor::kHost)}},
                    !refusal.loses_data});
        }
    }
}

// For the rank's harness, which checks its own calls, and calls this around an operator's.
extern "C" MODEL_API void shmemtest_model_settle_errors(bool were_checked) {
    {
        std::lock_guard guard(refusals().mutex);
        if (were_checked) {
            refusals().open.clear();
            refusals().open_writes.clear();
        }
        if (refusals().open.empty() && refusals().open_writes.empty()) return;
    }
    Locked locked;
    report_ignored_errors();
}

}  // namespace shmemtest::model
