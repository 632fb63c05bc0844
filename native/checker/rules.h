// Every rule that the model reports.
// Written by tools/generate.py from orchestrator/shmemtest/core/rules. Edit that.
#pragma once

namespace shmemtest::model {

struct Rule {
    const char* kind;
    const char* name;
    bool is_warning = false;
};

namespace rule {

// Across ranks.
inline constexpr Rule kMissingQuiet{"race", "missing-quiet"};
inline constexpr Rule kReadBeforeArrival{"race", "read-before-arrival"};
inline constexpr Rule kSignalCoversOtherPut{"race", "signal-covers-other-put"};
inline constexpr Rule kBufferReuse{"race", "buffer-reuse"};
inline constexpr Rule kSourceRace{"race", "source-race"};
inline constexpr Rule kOverlappingWrites{"race", "overlapping-writes"};
inline constexpr Rule kFlagReset{"race", "flag-reset"};
inline constexpr Rule kSharedUdmaQueue{"race", "shared-udma-queue"};
inline constexpr Rule kSharedBarrier{"misuse", "shared-barrier"};
inline constexpr Rule kPutToSelf{"misuse", "put-to-self"};
inline constexpr Rule kPutTooLarge{"misuse", "put-too-large"};
inline constexpr Rule kBadPeer{"misuse", "bad-peer"};
inline constexpr Rule kTranslatedTwice{"misuse", "translated-twice"};
inline constexpr Rule kNotSymmetric{"misuse", "not-symmetric"};
inline constexpr Rule kEngineMissing{"misuse", "engine-missing"};
inline constexpr Rule kScratchCollision{"misuse", "scratch-collision"};
inline constexpr Rule kPendingAtFree{"misuse", "pending-at-free"};
inline constexpr Rule kAsymmetricAllocation{"misuse", "asymmetric-allocation"};
inline constexpr Rule kCollectiveMismatch{"misuse", "collective-mismatch"};
inline constexpr Rule kInitMismatch{"misuse", "init-mismatch"};
inline constexpr Rule kTeardownOrder{"misuse", "teardown-order"};
inline constexpr Rule kNotInitialised{"misuse", "not-initialised"};
inline constexpr Rule kBadArgument{"misuse", "bad-argument"};

// On the host.
inline constexpr Rule kDevicePointer{"out-of-bounds", "device-pointer"};
inline constexpr Rule kPinnedRace{"race", "pinned-race"};
inline constexpr Rule kUseAfterFree{"out-of-bounds", "use-after-free"};
inline constexpr Rule kFailedAllocation{"capacity", "failed-allocation"};
inline constexpr Rule kIgnoredError{"misuse", "ignored-error"};
inline constexpr Rule kCaptureMisuse{"misuse", "capture-misuse"};

// Across cores.
inline constexpr Rule kMemoryRace{"race", "memory-race"};
inline constexpr Rule kHostRace{"race", "host-race"};
inline constexpr Rule kUnflushedStore{"race", "unflushed-store"};
inline constexpr Rule kStaleLoad{"race", "stale-load"};
inline constexpr Rule kSharedCacheLine{"race", "shared-cache-line"};
inline constexpr Rule kCrossCoreLeftover{"misuse", "cross-core-leftover"};
inline constexpr Rule kCrossCoreId{"misuse", "cross-core-id"};
inline constexpr Rule kCrossCoreOverflow{"capacity", "cross-core-overflow"};
inline constexpr Rule kNeedsMixKernel{"misuse", "needs-mix-kernel"};
inline constexpr Rule kTooManyCores{"capacity", "too-many-cores"};
inline constexpr Rule kCoresContended{"capacity", "cores-contended"};
inline constexpr Rule kFftsUnset{"misuse", "ffts-unset"};
inline constexpr Rule kGlobalBounds{"out-of-bounds", "global-bounds"};
inline constexpr Rule kHostPointer{"out-of-bounds", "host-pointer"};

// Within a core.
inline constexpr Rule kPipeRace{"race", "pipe-race"};
inline constexpr Rule kAutoSyncHazard{"race", "auto-sync-hazard", true};
inline constexpr Rule kMissingMemBar{"race", "missing-mem-bar"};
inline constexpr Rule kDoubleSet{"misuse", "double-set"};
inline constexpr Rule kLeftoverSet{"misuse", "leftover-set"};
inline constexpr Rule kAtomicLeftOn{"misuse", "atomic-left-on"};
inline constexpr Rule kEventId{"misuse", "event-id"};
inline constexpr Rule kMutexMisuse{"misuse", "mutex-misuse"};
inline constexpr Rule kInPlaceOverlap{"misuse", "in-place-overlap"};
inline constexpr Rule kLocalOverflow{"capacity", "local-overflow"};
inline constexpr Rule kUbReserve{"capacity", "ub-reserve"};
inline constexpr Rule kTooManyBuffers{"capacity", "too-many-buffers"};
inline constexpr Rule kQueueMisuse{"misuse", "queue-misuse"};
inline constexpr Rule kUseAfterFreeTensor{"misuse", "use-after-free-tensor"};
inline constexpr Rule kMisaligned{"misuse", "misaligned"};
inline constexpr Rule kCopyLimit{"capacity", "copy-limit"};
inline constexpr Rule kLocalBounds{"out-of-bounds", "local-bounds"};
inline constexpr Rule kDivideByZero{"misuse", "divide-by-zero"};
inline constexpr Rule kUnsupportedType{"misuse", "unsupported-type"};
inline constexpr Rule kNeverWritten{"uninitialized", "never-written"};

// The cube core.
inline constexpr Rule kApiMissing{"misuse", "api-missing"};
inline constexpr Rule kWrongMemory{"misuse", "wrong-memory"};
inline constexpr Rule kCubeLimit{"capacity", "cube-limit"};
inline constexpr Rule kUnitFlag{"misuse", "unit-flag"};
inline constexpr Rule kUnwrittenOperand{"uninitialized", "unwritten-operand"};

// Limits of the model.
inline constexpr Rule kModelLimit{"environment", "model-limit"};

}  // namespace rule
}  // namespace shmemtest::model
