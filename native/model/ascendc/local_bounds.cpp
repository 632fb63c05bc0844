// Whether a call may use some bytes of its core's own memories.
#include "ascendc/pipe_turn.h"
#include "ascendc/queues.h"
#include "simulation/call.h"

namespace shmemtest::model {
namespace {

constexpr uint32_t kUbReserveOf950 = 8 << 10;

// FreeTensor may give a buffer back, and the TPipe may end, while a call on them is still queued.
const KeptForQueuedCalls kKept([](Core& core) -> std::function<void()> {
    Buffers& buffers = core.part<Buffers>();
    std::vector<uint32_t> leases;
    for (const Buffer& buffer : buffers.all) leases.push_back(buffer.lease);
    return [&buffers, ledger = buffers.ledger, leases]() mutable {
        std::swap(buffers.ledger, ledger);
        for (size_t index = 0; index < leases.size(); ++index)
            std::swap(buffers.all[index].lease, leases[index]);
    };
});

}  // namespace

uint64_t check_local(Call& call, const AscendC::TBuffAddr& tensor, uint64_t bytes,
                     uint32_t alignment) {
    const Store store = store_of(AscendC::TPosition(tensor.logicPos));
    const uint64_t address = call.core().base_of(store) + tensor.bufferAddr;
    const uint64_t end = tensor.bufferAddr + bytes;
    const auto* buffer = reinterpret_cast<const Buffer*>(tensor.bufferHandle);
    const auto what = [&] {
        return format("%s uses %s", call.name, call.core().describe_local(address, bytes).c_str());
    };
    if (buffer && buffer->lease != tensor.lease) {
        call.fail(rule::kUseAfterFreeTensor, what() + " after FreeTensor gave it back",
                  "move FreeTensor after the tensor's last use");
    }
    if (tensor.bufferAddr % alignment != 0) {
        call.fail(rule::kMisaligned, what() + format(", which is not %u-byte aligned", alignment),
                  format("use an offset that is a multiple of %u bytes", alignment));
    }
    if (buffer && (tensor.bufferAddr < buffer->offset || end > buffer->offset + buffer->bytes)) {
        call.fail(rule::kLocalBounds,
                  what() + format(", but the tensor's buffer from %s is the %u bytes at +0x%04x",
                                  at(buffer->site).c_str(), buffer->bytes, buffer->offset),
                  "shorten the access, or enlarge the buffer");
    }
    const uint32_t capacity = capacity_of(store);
    if (store == Store::kUb && !buffer && end > ub_scratch_offset()) {
        if (tensor.bufferAddr < ub_scratch_offset() + kUbScratchBytesUsed)
            call.core().part<Buffers>().scratch_user = call.site();
        if (chip().is_950() && end <= capacity + kUbReserveOf950) {
            call.fail(rule::kUbReserve,
                      what() + ", in the top 8 KiB of UB, which Ascend C's own calls overwrite",
                      format("keep within the first %u KiB", capacity >> 10));
            return address;
        }
    }
    if (end > capacity) {
        // InitBuffer has already reported a buffer that does not fit.
        if (!buffer)
            call.fail(rule::kLocalBounds, what() + format(", but there are only %u", capacity),
                      "correct the offset or the length");
        return 0;
    }
    return address;
}

}  // namespace shmemtest::model
