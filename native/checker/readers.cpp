#include "checker/readers.h"

#include <algorithm>

#include "checker/probe.h"

namespace shmemtest::model {
namespace {

const PollSite* wait_at(SiteId site) {
    const auto found = readers().sites.find(site);
    return found != readers().sites.end() && found->second.is_wait ? &found->second : nullptr;
}

// Whether bytes that a wait fetched have also served as data.
bool served_as_data(const Race& race) {
    const Access& read = race.read();
    const PollSite* site = wait_at(read.site);
    return site && read.fetch && !site->writes_while_waiting &&
           was_used(*read.fetch, race.address, race.address + race.bytes);
}

bool is_part_of_wait(const Race& race) {
    const Access& read = race.read();
    const PollSite* site = wait_at(read.site);
    if (!site || served_as_data(race)) return false;
    if (read.signal_value == 0) return true;  // The scalar unit reads one word at a time.
    uint64_t offset = race.address - read.signal_value;
    const uint64_t end = offset + race.bytes;
    bool has_spans = false;
    for (auto span = site->spans.lower_bound({read.bytes, 0});
         span != site->spans.end() && span->first.first == read.bytes; ++span) {
        if (!span->second.is_waited_on) continue;
        has_spans = true;
        if (span->first.second <= offset) offset = std::max(offset, span->second.end);
    }
    // Made-up contents show that a site waits, but not on which of its bytes.
    return has_spans ? offset >= end : race.address == read.signal_value;
}

void keep(Reader& reader, const Race& race) {
    reader.longest_doubt = std::max(reader.longest_doubt, race.bytes);
    reader.doubts.emplace(race.address, race);
}

// Takes the part from `begin` to `end` out of each doubt that `test` picks, and returns those.
template <class Test>
std::vector<Race> cut_out(Reader& reader, uint64_t begin, uint64_t end, Test test) {
    std::vector<Race> taken;
    auto entry = reader.doubts.lower_bound(begin - std::min(begin, reader.longest_doubt));
    while (entry != reader.doubts.end() && entry->first < end) {
        const Race& race = entry->second;
        const bool picked = race.address + race.bytes > begin && test(race);
        if (picked) taken.push_back(race);
        entry = picked ? reader.doubts.erase(entry) : std::next(entry);
    }
    for (Race& race : taken) {
        const uint64_t first = race.address, last = race.address + race.bytes;
        const auto narrow = [&](uint64_t from, uint64_t to) -> const Race& {
            race.address = from;
            race.bytes = to - from;
            return race;
        };
        if (first < begin) keep(reader, narrow(first, begin));
        if (last > end) keep(reader, narrow(end, last));
        narrow(std::max(first, begin), std::min(last, end));
    }
    if (reader.doubts.empty()) reader.longest_doubt = 0;
    return taken;
}

}  // namespace

// Nearly every access asks, and a reader never moves.
Reader& reader_of(Actor core) {
    static std::pair<Actor, Reader*> recent[256];
    core = core.on(kScalar);
    auto& [actor, reader] = recent[(core.slot() * 17 + core.unit()) % std::size(recent)];
    if (!reader || !(actor == core)) reader = &readers().all[actor = core];
    return *reader;
}

void count_write(Actor writer) {
    ++readers().writes;
    if (!writer.is_udma()) ++reader_of(writer).writes;
}

void bring_news(const Access& read) {
    if (!read.has(Access::kGlobal) || read.has(Access::kWrite)) return;
    Reader& reader = reader_of(read.core());
    if (read.order > reader.settled_at) give_news(reader);
}

void give_news(Reader& reader) {
    if (!std::exchange(reader.has_news, true)) readers().paused_with_news += reader.is_paused;
}

void set_paused(Reader& reader, bool paused) {
    if (reader.is_paused && reader.has_news) --readers().paused_with_news;
    reader.is_paused = paused;
    reader.has_news = false;
}

// What the scalar unit does with a value cannot be followed. It counts if it was sent to this
// reader, or if the reader has done any work since.
bool is_consumed(const Access& read) {
    if (read.has(Access::kConsumed) || (read.fetch && read.fetch->was_worked_on)) return true;
    if (read.fetch && !read.fetch->was_looked_at) return false;
    return read.has(Access::kTakesDelivery) || reader_of(read.core()).last_effect > read.order;
}

bool is_poll(const Access& access) {
    return !access.has(Access::kWrite) && (access.has(Access::kWait) || wait_at(access.site));
}

void doubt(const Race& race) {
    const Access& read = race.read();
    if (const Probe* probe = Probe::current(); probe && !probe->follows(race)) return;
    Reader& reader = reader_of(read.core());
    if (read.order > reader.settled_at) return keep(reader, race);
    if (!is_part_of_wait(race)) report_race(race);
}

void supersede(Reader& reader, uint64_t begin, uint64_t end, const Access& read,
               const Observer& who) {
    if (reader.doubts.empty()) return;
    const auto is_older = [&](const Race& race) { return race.read().order != read.order; };
    for (const Race& race : cut_out(reader, begin, end, is_older)) {
        if (Probe::current() && race.read().site == read.site)
            Probe::current()->see_retry(read.site);
        // Once the write has arrived, a read at the same site is the next round and no retry.
        const bool is_next_round = race.read().site == read.site && who.knows(race.write().stamp);
        // Only a wait excuses a race between one core's pipes.
        const bool is_own = race.read().core().same_core(race.write().stamp.actor);
        if (served_as_data(race)) {
            report_race(race);
        } else if ((is_next_round || is_own || is_consumed(race.read())) &&
                   !wait_at(race.read().site)) {
            reader.consumed.try_emplace({race.earlier.site, race.later.site}, race);
        }
    }
}

void acquit(Reader& reader, uint64_t order, uint64_t begin, uint64_t end, const Observer& who) {
    const auto has_arrived = [&](const Race& race) {
        return race.later.order == order &&
               who.first_unarrived(race.earlier.stamp, begin, end) == end;
    };
    // Other blocks of a strided read may lie in the same unit.
    for (const Race& race : cut_out(reader, begin, end, has_arrived)) {
        cut_out(reader, begin & -kUnitBytes, unit_end(begin), [&](const Race& other) {
            return other.later.order == order && other.earlier.stamp == race.earlier.stamp;
        });
    }
}

void settle_reads(Reader& reader, uint64_t order) {
    std::vector<Race> races;
    for (const auto& [sites, race] : std::exchange(reader.consumed, {})) {
        if (!wait_at(race.read().site)) races.push_back(race);
    }
    const auto is_older = [&](const Race& race) { return race.read().order < order; };
    for (const Race& race : cut_out(reader, 0, UINT64_MAX, is_older)) {
        if (!is_part_of_wait(race)) races.push_back(race);
    }
    if (const Probe* probe = Probe::current()) {
        // Another wait cannot succeed while the probe holds bytes back, so it cannot be told apart.
        const auto may_wait = [&](const Race& race) {
            return probe->has_retried(race.read().site);
        };
        races.erase(std::remove_if(races.begin(), races.end(), may_wait), races.end());
    }
    // The first race is the likeliest cause of the rest.
    std::stable_sort(races.begin(), races.end(), [](const Race& one, const Race& other) {
        return one.later.order < other.later.order;
    });
    std::for_each(races.begin(), races.end(), report_race);
    reader.settled_at = order - 1;
    reader.withheld.clear();
    reader.rests.clear();
}

void settle_host_reads(Actor host) {
    auto entry = readers().all.lower_bound(Actor::of(host.slot(), 0, 0));
    for (; entry != readers().all.end() && entry->first.slot() == host.slot(); ++entry) {
        if (entry->first.same_core(host) || entry->first.unit() == Actor::kStreamCopier)
            settle_reads(entry->second, next_order());
    }
}

void settle_all_reads(int slot) {
    for (auto& [actor, reader] : readers().all) {
        if (slot >= 0 && actor.slot() != slot) continue;
        if (!reader.is_paused) settle_reads(reader, next_order());
        set_paused(reader, false);
    }
}

}  // namespace shmemtest::model
