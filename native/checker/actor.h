// Who performs events. An actor's events are numbered from 1; an actor and a number are a stamp.
#pragma once

#include <cstdint>

namespace shmemtest::model {

// The pipes of a core. Scalar stores have a lane of their own, because they reach the other
// pipes only through a flag, while whatever else the scalar unit has done precedes what it issues.
enum Lane : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kFix, kScalarStore, kLanes };

inline const char* lane_name(Lane lane) {
    static constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "S"};
    return kNames[lane];
}

class Actor {
public:
    // Units below this are vector cores.
    static constexpr uint32_t kFirstCubeCore = 128;
    // Makes the copies that the host enqueues, and counts as a host.
    static constexpr uint32_t kStreamCopier = 254;
    static constexpr uint32_t kHost = 255;
    static constexpr uint32_t kFirstUdmaQueue = 256;

    constexpr Actor() = default;
    static constexpr Actor of(uint32_t slot, uint32_t stream, uint32_t unit) {
        return Actor(slot << 20 | stream << 12 | unit << 3);
    }

    Actor on(Lane lane) const { return Actor((bits_ & ~7u) | lane); }
    Lane lane() const { return Lane(bits_ & 7); }
    uint32_t unit() const { return bits_ >> 3 & 511; }
    // Of a core, the stream that it runs for; of a host, its thread.
    uint32_t stream() const { return bits_ >> 12 & 255; }
    int slot() const { return bits_ >> 20; }

    bool is_host() const { return unit() == kHost || unit() == kStreamCopier; }
    bool is_udma() const { return unit() >= kFirstUdmaQueue; }
    bool is_vector_core() const { return unit() < kFirstCubeCore; }
    bool same_core(Actor other) const { return bits_ >> 3 == other.bits_ >> 3; }

    bool operator==(Actor other) const { return bits_ == other.bits_; }
    bool operator<(Actor other) const { return bits_ < other.bits_; }

private:
    constexpr explicit Actor(uint32_t bits) : bits_(bits) {}
    uint32_t bits_ = 0;
};

struct Stamp {
    Actor actor;
    uint64_t tick = 0;

    bool operator==(const Stamp& other) const { return actor == other.actor && tick == other.tick; }
};

}  // namespace shmemtest::model
