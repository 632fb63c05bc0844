// Who performs events. An actor's events are numbered from 1; an actor and a number are a stamp.
#pragma once

#include <cstdint>

namespace shmemtest::model {

// The pipes of a core. Scalar stores count as a pipe of their own, because they reach the other
// pipes only through a flag, while whatever else the scalar unit has done precedes what it issues.
enum Pipe : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kFix, kScalarStore, kPipes };

inline const char* pipe_name(Pipe pipe) {
    static constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "S"};
    return kNames[pipe];
}

class Actor {
public:
    // Units below this are vector cores.
    static constexpr uint32_t kFirstCubeCore = 128;
    // Names the writer of bytes that several cores of a rank have written, each its own.
    static constexpr uint32_t kSomeCore = 253;
    // Makes the copies that the host enqueues, and counts as a host.
    static constexpr uint32_t kStreamCopier = 254;
    static constexpr uint32_t kHost = 255;
    static constexpr uint32_t kFirstUdmaQueue = 256;

    constexpr Actor() = default;
    static constexpr Actor of(uint32_t slot, uint32_t stream, uint32_t unit) {
        return Actor(uint64_t{slot} << 32 | stream << 24 | unit << 4);
    }

    Actor on(Pipe pipe) const { return Actor((bits_ & ~kPipeBits) | pipe << 1); }
    Pipe pipe() const { return Pipe((bits_ & kPipeBits) >> 1); }
    uint32_t unit() const { return bits_ >> 4 & 0xfffff; }
    // Of a core, the stream that it runs for; of a host, its thread.
    uint32_t stream() const { return bits_ >> 24 & 255; }
    int slot() const { return bits_ >> 32; }

    bool is_host() const { return unit() == kHost || unit() == kStreamCopier; }
    bool is_udma() const { return unit() >= kFirstUdmaQueue; }
    bool is_vector_core() const { return unit() < kFirstCubeCore; }
    bool same_core(Actor other) const { return (bits_ | kPipeBits) == (other.bits_ | kPipeBits); }

    // Stands for the single units of this actor's writes, and sorts just after the actor.
    Actor units() const { return Actor(bits_ | kUnitsBit); }
    bool is_units() const { return bits_ & kUnitsBit; }
    Actor whole() const { return Actor(bits_ & ~kUnitsBit); }

    bool operator==(Actor other) const { return bits_ == other.bits_; }
    bool operator<(Actor other) const { return bits_ < other.bits_; }

private:
    static constexpr uint64_t kUnitsBit = 1;
    static constexpr uint64_t kPipeBits = 7 << 1;

    constexpr explicit Actor(uint64_t bits) : bits_(bits) {}
    uint64_t bits_ = 0;
};

struct Stamp {
    Actor actor;
    uint64_t tick = 0;

    bool operator==(const Stamp& other) const { return actor == other.actor && tick == other.tick; }
    // For sorting. It says nothing of which happened first.
    bool operator<(const Stamp& other) const {
        return actor == other.actor ? tick < other.tick : actor < other.actor;
    }
};

// Memory arrives in units: the part of one write that lies in an aligned block of this size.
constexpr uint64_t kUnitBytes = 512;
// Enough to number the blocks of the largest heap.
constexpr int kUnitBits = 27;

inline uint64_t unit_end(uint64_t address) { return (address | (kUnitBytes - 1)) + 1; }

// The arrival of one unit of a write, as an event.
inline Stamp unit_of(Stamp write, uint64_t address) {
    return {write.actor.units(), write.tick << kUnitBits | address / kUnitBytes % (1 << kUnitBits)};
}

}  // namespace shmemtest::model
