#include "checker/settled_events.h"

#include <algorithm>

namespace shmemtest::model {
namespace {

// Enough for all the pipes and queues of a rank. Only requests that complete one by one, with no
// quiet, make more.
constexpr size_t kMostRunsInAPart = 2048;

}  // namespace

bool SettledEvents::Lineage::covers(const Lineage& other) const {
    return name_ == other.name_ || std::count(covered_.begin(), covered_.end(), other.name_) > 0;
}

void SettledEvents::Lineage::note_that_it_covers(const Lineage& other) const {
    if (covers(other)) return;
    std::copy_backward(covered_.begin(), covered_.end() - 1, covered_.end());
    covered_.front() = other.name_;
}

SettledEvents::Lineage SettledEvents::Lineage::grown() const {
    Lineage next;
    next.covered_ = covered_;
    next.note_that_it_covers(*this);
    return next;
}

size_t SettledEvents::first_reaching(Stamp stamp) const {
    const auto& entries = index_->entries;
    const auto is_before = [&](const Entry& entry) { return entry.end < stamp; };
    return std::partition_point(entries.begin(), entries.end(), is_before) - entries.begin();
}

uint64_t SettledEvents::end_of_run(Stamp stamp) const {
    if (empty()) return 0;
    const size_t place = first_reaching(stamp);
    if (place == index_->entries.size()) return 0;
    return index_->entries[place].part->events.end_of_run(stamp);
}

bool SettledEvents::contains_later(Stamp stamp) const {
    if (empty()) return false;
    const size_t place = first_reaching({stamp.actor, stamp.tick + 1});
    return place < index_->entries.size() &&
           index_->entries[place].part->events.contains_later(stamp);
}

bool SettledEvents::has_part_for(size_t place, const Run& run) const {
    return place < index_->entries.size() &&
           index_->entries[place].end.actor.slot() == run.actor.slot();
}

// The part that is to take the run or, if its rank has none, where one belongs.
size_t SettledEvents::place_for(const Run& run) const {
    const size_t place = first_reaching({run.actor, run.first - 1});
    return place > 0 && !has_part_for(place, run) && has_part_for(place - 1, run) ? place - 1
                                                                                  : place;
}

void SettledEvents::replace(size_t first, size_t last, const std::vector<Shared<Part>>& parts) {
    if (!index_.is_unique()) index_ = Shared<Index>(*index_);
    auto& [entries, lineage] = index_.edit();
    lineage = lineage.grown();
    if (last - first != parts.size()) {
        entries.erase(entries.begin() + first, entries.begin() + last);
        entries.insert(entries.begin() + first, parts.size(), {});
    }
    for (const Shared<Part>& part : parts) entries[first++] = {part->events.end()[-1].end(), part};
}

// Takes in the leading runs, as far as they belong in one part, and returns the first of the rest.
// `source` is the part that they come from, if any. It is shared when it is all that is needed.
const SettledEvents::Run* SettledEvents::absorb(const Run* begin, const Run* end,
                                                const Shared<Part>& source) {
    const auto& entries = index_->entries;
    const size_t first = place_for(*begin);
    const bool has_more_parts = has_part_for(first + 1, *begin);
    end = std::partition_point(begin + 1, end, [&](const Run& run) {
        return run.actor.slot() == begin->actor.slot() &&
               !(has_more_parts && entries[first].end < run.start());
    });
    const bool is_whole = source && begin == source->events.begin() && end == source->events.end();
    if (!has_part_for(first, *begin)) {
        replace(first, first, {is_whole ? source : Shared<Part>({{begin, end}, {}})});
        return end;
    }
    const Part& own = *entries[first].part;
    if (is_whole && !has_more_parts && source->lineage.covers(own.lineage)) {
        replace(first, first + 1, {source});
        return end;
    }

    EventSet all = own.events.with(begin, end);
    size_t last = first + 1;
    for (; has_part_for(last, *begin); ++last) {
        const EventSet& next = entries[last].part->events;
        if (all.ends_before(*next.begin())) break;
        all.add(next.begin(), next.end());
    }
    std::vector<Shared<Part>> parts;
    if (is_whole && all == source->events) {
        source->lineage.note_that_it_covers(own.lineage);
        parts.push_back(source);
    } else if (last == first + 1 && all == own.events) {
        if (is_whole) own.lineage.note_that_it_covers(source->lineage);
        return end;
    } else if (all.size() <= kMostRunsInAPart) {
        parts.emplace_back(Part{std::move(all), own.lineage.grown()});
        if (is_whole) parts.back()->lineage.note_that_it_covers(source->lineage);
    } else {
        const size_t count = all.size() / (kMostRunsInAPart / 2);
        const auto border = [&](size_t index) { return all.begin() + all.size() * index / count; };
        for (size_t index = 0; index < count; ++index)
            parts.emplace_back(Part{{border(index), border(index + 1)}, {}});
    }
    replace(first, last, parts);
    return end;
}

void SettledEvents::add(const EventSet& events) {
    if (empty() && !events.empty()) index_ = Shared<Index>(Index{});
    for (const Run* run = events.begin(); run != events.end();) run = absorb(run, events.end(), {});
}

void SettledEvents::join(const SettledEvents& other) {
    if (other.empty() || (!empty() && index_->lineage.covers(other.index_->lineage))) return;
    if (empty() || other.index_->lineage.covers(index_->lineage)) {
        index_ = other.index_;
        return;
    }
    const Lineage before = index_->lineage;
    const auto& theirs = other.index_->entries;
    size_t place = 0;
    for (const auto& [end, part] : theirs) {
        const auto& own = index_->entries;
        while (place < own.size() && own[place].end < end) ++place;
        if (place < own.size() &&
            (own[place].part == part || own[place].part->lineage.covers(part->lineage)))
            continue;
        for (const Run* run = part->events.begin(); run != part->events.end();)
            run = absorb(run, part->events.end(), part);
    }
    const auto& own = index_->entries;
    const auto is_same = [](const Entry& one, const Entry& two) { return one.part == two.part; };
    if (std::equal(own.begin(), own.end(), theirs.begin(), theirs.end(), is_same)) {
        index_ = other.index_;
        index_->lineage.note_that_it_covers(before);
    } else {
        index_->lineage.note_that_it_covers(other.index_->lineage);
    }
}

}  // namespace shmemtest::model
