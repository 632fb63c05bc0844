#include "checker/polls.h"

#include <algorithm>

#include "checker/blame.h"
#include "checker/wait_trials.h"

namespace shmemtest::model {
namespace {

// Probes take milliseconds, so after so many alike their answer stands.
constexpr uint32_t kProofsForTrust = 2;
constexpr uint32_t kDisproofsForDistrust = 3;
// A wait with fewer tries than this cannot spare any.
constexpr uint64_t kTriesToSpare = 4096;
// A reader that cannot be probed counts as waiting if it comes back so often.
constexpr uint32_t kShowingsWithoutProbe = 3;
// A site that reads no more than this is screened at its first read. Any other is judged only once
// it races, which is too late if the write comes after the reader has gone on.
constexpr uint64_t kScreenedBytes = 64;
constexpr size_t kMostWordsNoted = 64;

std::vector<Patch>& hidden() {
    static auto& patches = *new std::vector<Patch>;
    return patches;
}

void show(const Views& views, uint64_t view) {
    const std::vector<uint8_t> old = views.contents(view);
    hidden().push_back({views.begin, views.contents(Views::kNewest)});
    std::copy(old.begin(), old.end(), reinterpret_cast<uint8_t*>(views.begin));
}

// Makes the reader meet each older view in turn, so that it stops at the first that satisfies it.
uint64_t next_view(Reader& reader, const Views& views, uint32_t showings) {
    if (views.older().empty()) return Views::kNewest;
    auto& [view, times] = reader.withheld[views.begin];
    if (std::exchange(view, views.oldest()) != views.oldest()) times = 0;
    if (times++ < showings) return view;
    return views.older().size() > 1 ? views.older()[1] : Views::kNewest;
}

bool is_resting(Reader& reader, SiteId site) {
    const auto found = reader.rests.find(site);
    if (found == reader.rests.end()) return false;
    Reader::Rest& rest = found->second;
    if (rest.reads == 0 || rest.others_writes != readers().writes - reader.writes) return false;
    --rest.reads;
    return true;
}

void note_if_undecided(const Views& views, uint64_t view, SiteId site) {
    if (Probe::current() || !views.is_undecided(view) ||
        std::exchange(readers().sites[site].is_undecided, true))
        return;
    note(
        format("undecided: the flag of the wait at %s was written more often than the model "
               "remembers before the wait looked, so whether an older value could end the wait "
               "too early is unchecked",
               at(site).c_str()));
}

// One read, on its way to a verdict.
class Judgement {
public:
    Judgement(uint64_t begin, uint64_t end, uint64_t first_address, const Access& read,
              const Observer& who)
        : site(readers().sites[read.site]), begin_(begin), end_(end), read_(read), who_(who) {
        if (!site.is_wait && site.disproofs >= kDisproofsForDistrust) return;
        const Shadow& shadow = shadow_of(begin);
        for (const auto& [from, to] : racing_units(shadow, begin, end, read, who)) {
            PollSite::Span& span = site.spans[{read.bytes, from - first_address}];
            span.end = std::max(span.end, to - first_address);
            units.push_back({Views(shadow, from, to, who), span});
        }
    }

    void reach_verdict() {
        Reader& reader = reader_of(read_.core());
        const Probe* probe = Probe::current();
        std::vector<RacingUnit*> untried;
        for (RacingUnit& unit : units) {
            if (probe && probe->patch_at(unit.views.begin, unit.views.end)) continue;
            if (probe && !matters_to(*probe, unit)) {
                unit.needed_view = Views::kNewest;
            } else if (unit.span.proofs >= kProofsForTrust && can_withhold()) {
                withhold(reader, unit, 1);
            } else if (unit.span.is_waited_on || unit.span.disproofs < kDisproofsForDistrust) {
                untried.push_back(&unit);
            }
        }
        WaitTrials trials(begin_, end_, read_, who_);
        if (untried.empty()) {
            if (!probe && wants_screening()) site.is_wait = trials.screen(begin_, end_);
        } else if (!is_resting(reader, read_.site) && !trials.find_needed(untried)) {
            for (RacingUnit* unit : untried) judge_without_probe(reader, *unit);
        }
    }

    PollSite& site;
    std::vector<RacingUnit> units;
    std::vector<const RacingUnit*> shown_old;

private:
    // A probe asks after a read only if the real run would wrongly take it to be ordered.
    bool matters_to(const Probe& probe, const RacingUnit& unit) const {
        return read_.site != probe.site() && !unit.views.older().empty() &&
               probe.depends_on_patches(unit.views.first_lacked(unit.views.older().back()),
                                        unit.views.begin);
    }

    bool can_withhold() const {
        return site.tries >= kTriesToSpare && !read_.has(Access::kAtomic) &&
               !read_.core().is_host();
    }

    void withhold(Reader& reader, RacingUnit& unit, uint32_t showings) {
        unit.needed_view = next_view(reader, unit.views, showings);
        if (*unit.needed_view == Views::kNewest) return;
        shown_old.push_back(&unit);
        bring_news(read_);
    }

    void judge_without_probe(Reader& reader, RacingUnit& unit) {
        if (unit.views.older().empty()) return;
        withhold(reader, unit, kShowingsWithoutProbe);
        if (*unit.needed_view == unit.views.oldest()) {
            unit.needed_view = site.is_wait ? unit.needed_view : std::nullopt;
            return;
        }
        unit.span.is_waited_on = true;
        if (std::exchange(site.is_wait, true)) return;
        note(
            format("the read at %s is taken for a wait because it kept coming back; which of its "
                   "bytes it waits for, and what it does if it gives up, is unchecked",
                   at(read_.site).c_str()));
    }

    bool wants_screening() {
        return !site.is_wait && site.screenings == 0 && units.empty() &&
               end_ - begin_ <= kScreenedBytes && may_be_a_flag(begin_, read_) &&
               ++site.screenings > 0;
    }

    uint64_t begin_;
    uint64_t end_;
    const Access& read_;
    const Observer& who_;
};

// What a look by a wait has seen of the bytes that do not race.
void add_known_words(SharedVector<PastWait::Word>& words, uint64_t begin, uint64_t end,
                     const std::vector<RacingUnit>& units, const Observer& who) {
    const Shadow& shadow = shadow_of(begin);
    const Version* last = nullptr;
    shadow.look(begin, end, [&](uint64_t cell_begin, const Cell& cell) {
        const uint64_t from = std::max(begin, cell_begin);
        if (std::exchange(last, cell.history.get()) == cell.history.get()) return;
        if (words.size() >= kMostWordsNoted) return;
        const auto holds = [&](const RacingUnit& unit) {
            return unit.views.begin <= from && from < unit.views.end;
        };
        if (std::any_of(units.begin(), units.end(), holds)) return;
        const uint64_t to = std::min({end, cell.end, unit_end(from)});
        words.push_back(Views(shadow, from, to, who).describe(Views::kNewest));
    });
}

}  // namespace

uint64_t Looks::judge(uint64_t address, uint64_t bytes, Access& read, const Observer& who) {
    const uint64_t end = address + bytes;
    const bool is_copy =
        read.stamp.actor.pipe() != kScalar || read.is_udma() || read.core().is_host();
    if (first_address_ == 0) first_address_ = address;
    read.signal_value = is_copy ? first_address_ : 0;
    read.bytes = std::min<uint64_t>(bytes, UINT32_MAX);
    supersede(reader_of(read.core()), address, end, read, who);
    if (read.has(Access::kWait)) return 0;

    Judgement judgement(address, end, first_address_, read, who);
    try {
        judgement.reach_verdict();
    } catch (const InProbe&) {
        judgement.shown_old.clear();
        for (RacingUnit& unit : judgement.units) {
            const bool is_patched = Probe::current()->patch_at(unit.views.begin, unit.views.end);
            unit.needed_view = is_patched ? std::nullopt : std::optional(Views::kNewest);
        }
    }

    uint64_t lacked = 0;
    const Patch* patch = Probe::current() ? Probe::current()->patch_at(address, end) : nullptr;
    if (patch) {
        acquired_.join(patch->granted);
        lacked = patch->view;
        note_wait(read, address, {patch->word});
    }
    SharedVector<PastWait::Word> words;
    for (const RacingUnit& unit : judgement.units) {
        if (!unit.needed_view) continue;
        const Views& views = unit.views;
        if (!views.older().empty() && views.starts_unwritten())
            report_unset_flag(read, views.begin, views.end - views.begin);
        note_if_undecided(views, *unit.needed_view, read.site);
        acquired_.join(views.order_of(*unit.needed_view));
        waited_for_.emplace_back(views.begin, views.end);
        if (words.size() < kMostWordsNoted) words.push_back(views.describe(*unit.needed_view));
    }
    if (read.has(Access::kAtomic) && !patch)
        acquired_.join(Views(shadow_of(address), address, end, who).order_of(Views::kNewest));
    if (read.fetch && (judgement.site.is_wait || patch)) read.fetch.edit().is_by_wait = true;
    if (judgement.site.is_wait && !Probe::current()) {
        add_known_words(words, address, end, judgement.units, who);
        note_wait(read, address, std::move(words));
        read.after = reader_of(read.core()).last_wait;
    }
    for (const RacingUnit* unit : judgement.shown_old) {
        lacked = unit->needed_view.value_or(unit->views.oldest());
        show(unit->views, lacked);
    }
    return lacked;
}

void Looks::conclude(const Access& operation, const Observer& who) {
    if (!acquired_.empty()) who.clock.acquire(who.pipe, acquired_);
    for (const auto& [begin, end] : waited_for_)
        acquit(reader_of(operation.core()), operation.order, begin, end, who);
}

void end_wait(uint64_t address, uint64_t bytes, const Access& read, const Observer& who,
              bool blocks,
              const std::function<std::optional<long double>(const uint8_t*)>& value_if_it_holds) {
    if (Probe::current() && Probe::current()->patch_at(address, address + bytes)) return;
    const Views views(shadow_of(address), address, address + bytes, who);
    if (views.starts_unwritten()) report_unset_flag(read, address, bytes);
    const auto value_in = [&](uint64_t view) {
        return value_if_it_holds(views.contents(view).data());
    };
    const auto older = std::find_if(views.older().begin(), views.older().end(), value_in);
    const uint64_t view = older == views.older().end() ? Views::kNewest : *older;
    // Nothing makes the caller of a test heed its answer.
    if (!blocks && view != views.oldest()) {
        try {
            WaitTrials(address, address + bytes, read, who).outlast({&views});
        } catch (const InProbe&) {
            return who.clock.acquire(who.pipe, views.order_of(views.oldest()));
        }
    }
    note_if_undecided(views, view, read.site);
    who.clock.acquire(who.pipe, views.order_of(view));
    PastWait::Word word = views.describe(view);
    word.value = value_in(view).value_or(word.value);
    note_wait(read, address, {std::move(word)});
}

void end_showing() {
    for (auto& patches = hidden(); !patches.empty(); patches.pop_back()) {
        const Patch& patch = patches.back();
        std::copy(patch.bytes.begin(), patch.bytes.end(), reinterpret_cast<uint8_t*>(patch.begin));
    }
}

void forget_waits() {
    readers().unset_heaps.clear();
    for (auto& [id, site] : readers().sites) {
        site.disproofs = 0;
        site.is_undecided = false;
        for (auto& [key, span] : site.spans) span.proofs = span.disproofs = 0;
    }
}

}  // namespace shmemtest::model
