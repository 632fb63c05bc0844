// What the shadow forgets, and what it must not.
#pragma once

#include "bare_checker.h"

// Two cores in turn write the pieces of a buffer, and a third reads each.
struct Pieces {
    static constexpr uint64_t kCount = 40, kBytes = 128;

    Pieces() {
        for (uint64_t index = 0; index < kCount; ++index) {
            CoreClock& writer = writers[index % 2];
            const Access write = access_by(writer, Access::kWrite);
            record_access(shadow, start(index), kBytes, write, {writer, kMte3});
            add_version(shadow, start(index), kBytes, write, Shared<Clock>(writer.known(kMte3)));
            reader.acquire(kScalar, writer.release(kMte3));
            record_access(shadow, start(index), kBytes, access_by(reader, 0, 2), {reader, kMte3});
            after.push_back(reader.release(kMte3));
        }
    }

    uint64_t start(uint64_t index) const {
        return reinterpret_cast<uint64_t>(memory) + index * kBytes;
    }
    size_t cells_left_by(const std::vector<const Outlook*>& outlooks) {
        retire_accesses(shadow, start(0), start(kCount), outlooks);
        return shadow.size();
    }

    alignas(512) uint8_t memory[kCount * kBytes] = {};
    Shadow shadow;
    CoreClock writers[2] = {CoreClock(core(0)), CoreClock(core(1))}, reader{core(2)};
    std::vector<Clock> after;  // Each piece.
};

TEST(pieces_that_all_know_become_one_cell) {
    Pieces pieces;
    const Outlook all{{pieces.after.back()}, {}}, none;
    EXPECT(pieces.cells_left_by({&all, &none}) == Pieces::kCount);
    const Outlook cached{all.clocks, {{pieces.start(7) + 64, pieces.start(8)}}};
    EXPECT(pieces.cells_left_by({&all, &cached}) == 3);
    EXPECT(pieces.cells_left_by({&all}) == 1);
    pieces.shadow.look(pieces.start(0), pieces.start(1), [](uint64_t, const Cell& cell) {
        EXPECT(cell.defined() && cell.write.site == 1 && cell.since.all.empty());
        EXPECT(cell.history->core.unit() == Actor::kSomeCore);
    });
}

TEST(a_core_that_lags_still_races_with_each_access_that_it_does_not_know) {
    constexpr uint64_t kKnown = 25;
    Pieces pieces;
    const Outlook outlook{{pieces.after.back(), pieces.after[kKnown - 1]}, {}};
    EXPECT(pieces.cells_left_by({&outlook}) == 1 + Pieces::kCount - kKnown);
    CoreClock late(core(3));
    late.adopt(pieces.after[kKnown - 1]);
    record_access(pieces.shadow, pieces.start(0), sizeof pieces.memory,
                  access_by(late, Access::kWrite, 3), {late, kMte3});
    settle_reads(reader_of(core(2)), next_order());
    EXPECT(reported.size() == 2 * (Pieces::kCount - kKnown));
    for (const Race& race : reported) EXPECT(race.address >= pieces.start(kKnown));
}
