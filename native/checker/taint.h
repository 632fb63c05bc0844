// Follows bytes through copies and arithmetic. Those that nothing wrote may pad a transfer, but
// may not reach a result, an address or a branch.
#pragma once

#include "checker/shadow.h"

namespace shmemtest::model {

struct TaintedRun {
    uint64_t offset;
    uint64_t bytes;
    Shared<Taint> taint;  // Null where nothing has written.
};

using Taints = std::vector<TaintedRun>;

// For a read whose every byte matters.
void require_defined(const Taints& found, uint64_t address, const Access& read);
// For a read that only passes its bytes on. Returns what they carry.
Taints pass_on(Taints found, uint64_t address, uint64_t bytes, const Access& read);

// The taint of bytes that were made from two others. Only the first may be null.
Shared<Taint> merge(const Shared<Taint>& one, const Shared<Taint>& other);
// For a finding: what follows "comes from", and the advice.
std::string describe_garbage(const Taint& taint);
std::string cure_for_garbage(const Taint& taint);

// For a result whose elements have another width than their source's.
Taints rescale(Taints taints, uint64_t from_width, uint64_t to_width);
// Call after recording the write of the bytes.
void apply_taints(Shadow& shadow, uint64_t address, const Taints& taints, const Access& write);
// For a copy into a buffer that a caller will take as a result. A copy in whole units of
// `padding` bytes may carry less than one of them by accident.
void require_defined_result(const Taints& taints, uint64_t address, uint64_t padding,
                            const Access& write);

bool was_used(const Fetch& fetch, uint64_t begin, uint64_t end);
// For a wait that could have looked before the first write of its flag.
void report_unset_flag(const Access& read, uint64_t address, uint64_t bytes);

}  // namespace shmemtest::model
