// Reads that race, but may yet be excused: by a later read of the same bytes, or as part of a wait.
#pragma once

#include "checker/races.h"

namespace shmemtest::model {

// What probes have shown about the reads made at one site.
struct PollSite {
    // A part of what the site reads.
    struct Span {
        uint64_t end = 0;
        bool is_waited_on = false;
        uint32_t proofs = 0;  // That the reader stays until a write of it has arrived.
        uint32_t disproofs = 0;
    };

    // By the size of the read, and the offset in it.
    SharedMap<std::pair<uint64_t, uint64_t>, Span> spans;
    bool is_wait = false;
    bool writes_while_waiting = false;
    uint32_t screenings = 0;
    uint32_t disproofs = 0;
    bool followed_to_its_end = false;
    bool is_undecided = false;
    uint64_t tries = UINT64_MAX;  // After so many it gives up.
};

// A core or a host.
struct Reader {
    // Another probe can tell nothing new for so many reads, unless someone else writes.
    struct Rest {
        uint64_t reads = 0;
        uint64_t others_writes = 0;
        uint32_t times = 0;
    };

    uint64_t settled_at = 0;   // No read before this order will be followed by another.
    uint64_t last_effect = 0;  // The order of its last computation or write of data.
    uint64_t writes = 0;
    uint64_t last_read = 0;
    bool is_paused = false;
    bool has_news = false;  // Something that it has read has changed since.
    Shared<PastWait> last_wait;

    SharedMultimap<uint64_t, Race> doubts;  // By address.
    uint64_t longest_doubt = 0;
    // Read again, but used first. By the two sites.
    SharedMap<std::pair<SiteId, SiteId>, Race> consumed;

    SharedMap<uint64_t, std::pair<uint64_t, uint32_t>> withheld;  // The view, and how often.
    SharedMap<SiteId, Rest> rests;
};

struct Readers {
    SharedMap<Actor, Reader> all;
    SharedMap<SiteId, PollSite> sites;
    // By the site of a symmetric allocation: the sites of its first never-written finding.
    SharedMap<SiteId, std::array<SiteId, 2>> unset_heaps;
    uint64_t writes = 0;
    uint32_t paused_with_news = 0;
    uint64_t case_number = 0;
};

// These are the simulation's to define.
Readers& readers();
bool is_remote(uint64_t address, Actor core);
// Whether another core could change the word under a reader that comes back to it.
bool may_be_a_flag(uint64_t address, const Access& read);
uint64_t next_order();
Shadow& shadow_of(uint64_t address);

Reader& reader_of(Actor core);
void count_write(Actor writer);
void bring_news(const Access& read);
void give_news(Reader& reader);
void set_paused(Reader& reader, bool paused);
bool is_consumed(const Access& read);
// Whether the access is a read by a wait, of whatever kind.
bool is_poll(const Access& access);

void doubt(const Race& race);
// Call before recording a read.
void supersede(Reader& reader, uint64_t begin, uint64_t end, const Access& read,
               const Observer& who);
// Drops the doubts that the read at `order` raised over a unit which it has waited for.
void acquit(Reader& reader, uint64_t order, uint64_t begin, uint64_t end, const Observer& who);
// Reports what nothing has excused, of the reads before `order`.
void settle_reads(Reader& reader, uint64_t order);
// For a host that is releasing memory, and the copies that its streams have made.
void settle_host_reads(Actor host);
// For a process or a run that ends: the readers of one slot, or all, unless they are polling.
void settle_all_reads(int slot = -1);

}  // namespace shmemtest::model
