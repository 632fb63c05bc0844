#include "checker/blame.h"

#include <algorithm>

#include "checker/probe.h"
#include "checker/readers.h"

namespace shmemtest::model {
namespace {

constexpr uint32_t kRememberedWaits = 128;

void push(Shared<PastWait>& last, PastWait wait) {
    if (last && last->depth < kRememberedWaits) {
        wait.previous = last;
        wait.depth = last->depth + 1;
    }
    last = Shared<PastWait>(std::move(wait));
}

// Whether the other side wrote the word after its access, and the wait saw that.
bool heard_from(const PastWait::Word& word, const Access& waiter, const Access& other) {
    const bool one_rank = waiter.core().slot() == other.core().slot();
    return std::any_of(word.writers.begin(), word.writers.end(),
                       [&](const PastWait::Writer& writer) {
                           return writer.order > other.order &&
                                  (one_rank ? writer.core.same_core(other.core())
                                            : writer.core.slot() == other.core().slot());
                       });
}

// A collective often signals every rank, and waits for every rank, its own included.
bool is_self_signalled(const PastWait::Word& word, const Access& waiter, const Access& other) {
    const int slot = waiter.core().slot();
    return word.is_own ||
           (other.core().slot() != slot && word.slots.size() == 1 && word.is_written_by(slot));
}

Blame explain(const PastWait& wait, const PastWait::Word& word, const Access& waiter,
              const Access& other) {
    const std::string source =
        word.writers.empty() ? "which they held before"
                             : format("%s by %s at %s", word.is_count ? "last added to" : "written",
                                      describe_actor(word.writers[0].core).c_str(),
                                      at(word.writers[0].site).c_str());
    const std::string ended =
        format("the wait at %s ended on the value %.20Lg in %s, %s", at(wait.site).c_str(),
               word.value, describe_bytes(word.address, word.bytes).c_str(), source.c_str());
    const Place place{wait.site, waiter.core(), "wait"};
    if (word.is_count) {
        return {ended + format("; the count got there without %s",
                               describe_actor(other.core()).c_str()),
                "wait for every sender's share, and allow for the counts of earlier calls; if one "
                "sender can run ahead, give each a word of its own",
                place};
    }
    return {ended + "; that value is older than the other access",
            "wait for a value that only this round can give: an epoch that rises with every call "
            "and does not wrap, or a flag that is cleared behind a barrier",
            place};
}

std::optional<Blame> blame_side(const Access& waiter, const Access& other) {
    const PastWait* const last = waiter.after.get();
    std::optional<std::pair<const PastWait*, const PastWait::Word*>> by_other, fallback;
    for (const PastWait* wait = last; wait; wait = wait->previous.get()) {
        for (const PastWait::Word& word : wait->words) {
            if (heard_from(word, waiter, other)) return std::nullopt;
            if (is_self_signalled(word, waiter, other)) continue;
            const bool shared = word.is_written_by(other.core().slot());
            if (!word.is_stale && !word.is_count) {
                // A newer wait for the same rank did its job, so older ones explain nothing.
                if (shared && !by_other) return std::nullopt;
                continue;
            }
            if (shared && !by_other) by_other = {wait, &word};
            if (wait == last && !fallback) fallback = {wait, &word};
        }
    }
    const auto found = by_other ? by_other : fallback;
    if (!found) return std::nullopt;
    return explain(*found->first, *found->second, waiter, other);
}

// For a read that was made beside, or before, the look at its flag.
std::optional<Blame> blame_early_read(const Access& read, const Access& write) {
    const PastWait* first = nullptr;
    for (const PastWait* wait = reader_of(read.core()).last_wait.get();
         wait && wait->order >= read.order; wait = wait->previous.get()) {
        const auto covers = [&](const PastWait::Word& word) {
            return heard_from(word, read, write);
        };
        if (wait->site == read.site || std::any_of(wait->words.begin(), wait->words.end(), covers))
            first = wait;
    }
    if (!first) return std::nullopt;
    if (first->site == read.site) {
        return Blame{
            "this wait fetches those bytes, but would go on without them; one copy can "
            "bring a new flag and old data",
            "read them again after the wait, or make the wait look at every aligned "
            "512-byte block of every write that it fetches"};
    }
    // After a wait for the same rank, the read may well be meant for an earlier write.
    const auto is_shared = [&](const PastWait::Word& word) {
        return word.is_written_by(write.core().slot());
    };
    if (read.after && std::any_of(read.after->words.begin(), read.after->words.end(), is_shared))
        return std::nullopt;
    return Blame{format("the read comes before the wait at %s", at(first->site).c_str()),
                 "read the bytes after that wait has ended"};
}

}  // namespace

std::optional<Blame> blame_wait(const Race& race) {
    const Probe* probe = Probe::current();
    if (probe && probe->outcome().repeats > 0 && !probe->outcome().is_stuck()) {
        const SiteId site = probe->site();
        return Blame{format("the wait at %s can give up, and then %s goes on regardless",
                            at(site).c_str(), describe_actor(race.later.core()).c_str()),
                     "when the wait gives up, leave without touching what it was waiting for",
                     Place{site, race.later.core(), "wait"}};
    }
    if (race.knows_issue || race.knows_other_unit ||
        race.earlier.core().same_core(race.later.core()))
        return std::nullopt;
    if (auto blame = blame_side(race.read(), race.write())) return blame;
    if (race.read().has(Access::kGlobal) && !race.read().has(Access::kWrite | Access::kWriteBack)) {
        if (auto blame = blame_early_read(race.read(), race.write())) return blame;
    }
    return blame_side(race.write(), race.read());
}

void note_wait(const Access& read, uint64_t address, SharedVector<PastWait::Word> words) {
    Shared<PastWait>& last = reader_of(read.core()).last_wait;
    if (last && last->site == read.site && last->address == address) last = last->previous;
    push(last, {read.site, read.order, address, std::move(words)});
}

// A kernel that ends by waiting does so on behalf of the next.
void note_end_of_kernel(Actor core, uint64_t began) {
    Reader& reader = reader_of(core);
    Shared<PastWait>& last = reader.last_wait;
    if (last && last->order > std::max({began, reader.last_effect, reader.last_read - 1})) {
        push(last, {});
    } else {
        last = {};
    }
}

}  // namespace shmemtest::model
