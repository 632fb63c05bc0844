// The buffers and queues that a core's TPipe has placed in its on-chip memories.
#pragma once

#include <deque>

#include "ascendc/pipe_flags.h"
#include "ascendc/queue.h"

namespace shmemtest::model {

Store store_of(AscendC::TPosition position);

// Returns the address of a tensor's bytes. Reports what is wrong with them, and returns 0 if they
// are not there to be used.
uint64_t check_local(Call& call, const AscendC::TBuffAddr& tensor, uint64_t bytes,
                     uint32_t alignment = 32);

// Some of a 910B's vector calls overwrite these bytes, which are the kernel's if it makes none.
constexpr uint32_t kUbScratchBytesUsed = 256;
uint32_t ub_scratch_offset();
void use_ub_scratch(Call& call);

// A tensor for a raw __ubuf__ pointer, or an offset: the low 32 bits of either are the offset.
inline AscendC::TBuffAddr raw_ub(uint64_t address) {
    return {0, static_cast<uint32_t>(address), nullptr,
            static_cast<uint8_t>(AscendC::TPosition::VECCALC), 0};
}

struct Buffer {
    enum class State { kFree, kHeld, kQueued };

    AscendC::TBuffAddr tensor();

    AscendC::TPosition position;
    uint32_t offset;
    uint32_t bytes;
    SiteId site;

    const Queue* queue = nullptr;
    const BufferPool* pool = nullptr;
    State state = State::kFree;
    uint32_t lease = 0;
    Flag own_flag = {};
    Flag* handed_over_by = nullptr;  // Set by EnQue or FreeTensor, until the matching wait.
    bool is_listed_as_freed = false;
};

// Waits for whatever last used the free buffers of a queue or a pool, or with null for all of them.
void take_back_free_buffers(Call& call, const void* owner = nullptr);
// For a call that takes its work space from behind the TPipe's buffers.
AscendC::TBuffAddr unallocated(Call& call, AscendC::TPosition position);

struct Queue {
    Edge forward;
    size_t depth;
    std::vector<Buffer*> buffers = {};
    size_t next = 0;
    std::deque<Buffer*> queued = {};
};

struct Buffers : CorePart {
    SiteId owner_of(Store store, uint64_t offset) const override;
    const Buffer* holding(Store store, uint64_t offset) const;

    // What one TPipe has handed out.
    struct Ledger {
        AscendC::TPipe* pipe = nullptr;
        uint64_t used[static_cast<int>(Store::kCount)] = {};
        int queue_buffers[static_cast<int>(AscendC::TPosition::MAX)] = {};
        uint32_t buffer_count = 0;
        uint8_t reserved_ids[kPipes * kPipes] = {};
    } ledger;
    SiteId scratch_user = 0;  // An access to the scratch through a tensor placed by hand.

    // Kept until the kernel returns, since tensors may outlive a Reset.
    std::deque<Buffer> all;
    std::deque<Queue> queues;
    // Every free buffer whose last use has not been waited for is here.
    std::vector<Buffer*> freed;
};

}  // namespace shmemtest::model
