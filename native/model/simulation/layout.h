// The address space of the simulation. It is the same in every process, so an address
// alone says whose memory it is. Shared parts lie in the simulation's memfd at (address - kBase).
#pragma once

#include <cstdint>

#include "simulation/protocol.h"

namespace shmemtest::model::layout {

constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr uint64_t kGiB = uint64_t{1} << 30;

constexpr int kStreams = 16;

// Just above AddressSanitizer's shadow memory.
constexpr uint64_t kBase = uint64_t{17} << 40;

// The launcher writes the control block and reads the status table: see protocol.h.
constexpr uint64_t kControl = kBase;
constexpr uint64_t kStatusTable = kBase + kStatusTableOffset;

constexpr uint64_t kSimulation = kStatusTable + kSlots * kStatusesPerSlot * kStatusBytes;
constexpr uint64_t kArena = kSimulation + 128 * kMiB;

// Per slot: the shared symmetric heap, then the private memory behind aclrtMalloc. The later slots
// have less of that, because 47 bits must hold all the slots twice: see kAlias.
constexpr uint64_t kGlobal = kBase + 1024 * kGiB;
constexpr uint64_t kHeapSpan = 48 * kGiB;
constexpr int kWideSlots = 64;
constexpr uint64_t kWideSlotSpan = kHeapSpan + 64 * kGiB;
constexpr uint64_t kNarrowSlotSpan = kHeapSpan + 16 * kGiB;
constexpr uint64_t kNarrowSlots = kGlobal + kWideSlots * kWideSlotSpan;
constexpr uint64_t kGlobalEnd = kNarrowSlots + (kSlots - kWideSlots) * kNarrowSlotSpan;

// Per core, private. The spacing makes the low 32 bits of a UB pointer its real offset.
constexpr uint64_t kLocal = kGlobalEnd;
constexpr uint64_t kCoreSpan = 4 * kGiB;
constexpr uint64_t kLocalEnd = kLocal + kStatusesPerSlot * kCoreSpan;

// A program's device pointers are this far past the memory itself, where nothing is mapped. So a
// host that uses one faults, as it does beside a card.
constexpr uint64_t kAlias = kLocalEnd - kGlobal;
// From here on lie AddressSanitizer's heap, and then programs and their libraries.
static_assert(kGlobalEnd + kAlias <= uint64_t{80} << 40);

inline bool is_global(uint64_t address) { return address >= kGlobal && address < kGlobalEnd; }
inline bool is_users_alias(uint64_t address) { return is_global(address - kAlias); }
inline int slot_of(uint64_t address) {
    return address < kNarrowSlots ? (address - kGlobal) / kWideSlotSpan
                                  : kWideSlots + (address - kNarrowSlots) / kNarrowSlotSpan;
}
inline uint64_t heap_of(int slot) {
    return slot < kWideSlots ? kGlobal + slot * kWideSlotSpan
                             : kNarrowSlots + (slot - kWideSlots) * kNarrowSlotSpan;
}
inline uint64_t private_bytes_of(int slot) { return heap_of(slot + 1) - heap_of(slot) - kHeapSpan; }
inline bool is_heap(uint64_t address) {
    return is_global(address) && address - heap_of(slot_of(address)) < kHeapSpan;
}

}  // namespace shmemtest::model::layout

namespace shmemtest::model {

inline uint64_t address_of(const volatile void* pointer) {
    const auto value = reinterpret_cast<uint64_t>(pointer);
    return layout::is_users_alias(value) ? value - layout::kAlias : value;
}

template <class T = uint8_t>
T* pointer_to(uint64_t address) {
    return reinterpret_cast<T*>(address);
}

// What the program is given for an address.
inline void* user_pointer(uint64_t address) {
    return pointer_to(layout::is_global(address) ? address + layout::kAlias : address);
}

}  // namespace shmemtest::model
