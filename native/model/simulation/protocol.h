// What the model shares with the launcher.
// Written by tools/generate.py from orchestrator/shmemtest/protocol. Edit that.
#pragma once

#include <atomic>
#include <cstdint>

// clang-format off
namespace shmemtest::model {

namespace layout {
constexpr int kSlots = 384;
constexpr uint64_t kStatusTableOffset = 1048576;
constexpr uint64_t kStatusBytes = 1024;
constexpr uint64_t kStatusesPerSlot = 2048;
}

constexpr const char* kUnusedStatus = "-";
constexpr const char* kLaunchCall = "launch";

struct Control {
    std::atomic<uint64_t> case_number;
    std::atomic<uint64_t> seed;
    std::atomic<uint64_t> has_departed[384];
    std::atomic<uint64_t> removed_sites[64];
    std::atomic<uint64_t> progress;
};

enum class ActorKind : uint8_t {
    kHost,
    kCopier,
    kUdma,
    kVectorCore,
    kCubeCore,
};

inline const char* wire_name(ActorKind value) {
    static constexpr const char* kNames[] = {
        "HOST",
        "COPIER",
        "UDMA",
        "VECTOR_CORE",
        "CUBE_CORE",
    };
    return kNames[static_cast<int>(value)];
}

enum class Activity : uint8_t {
    kQueued,
    kRunning,
    kWaiting,
    kPolling,
    kReturned,
    kOutside,
    kExited,
};

inline const char* wire_name(Activity value) {
    static constexpr const char* kNames[] = {
        "QUEUED",
        "RUNNING",
        "WAITING",
        "POLLING",
        "RETURNED",
        "OUTSIDE",
        "EXITED",
    };
    return kNames[static_cast<int>(value)];
}

enum class Awaited : uint8_t {
    kPipeFlag,
    kQueue,
    kCrossCoreFlag,
    kFreeCore,
    kOverwrittenWord,
    kPassedValue,
    kSignal,
    kSyncAll,
    kBarrier,
    kHostCollective,
    kStream,
    kMemory,
    kNothing,
};

inline const char* wire_name(Awaited value) {
    static constexpr const char* kNames[] = {
        "PIPE_FLAG",
        "QUEUE",
        "CROSS_CORE_FLAG",
        "FREE_CORE",
        "OVERWRITTEN_WORD",
        "PASSED_VALUE",
        "SIGNAL",
        "SYNC_ALL",
        "BARRIER",
        "HOST_COLLECTIVE",
        "STREAM",
        "MEMORY",
        "NOTHING",
    };
    return kNames[static_cast<int>(value)];
}

}  // namespace shmemtest::model
// clang-format on
