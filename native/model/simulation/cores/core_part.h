// State that a library keeps on each core. Derive from CorePart, and call core.part<Mine>(): the
// core makes one at its first use in a kernel, and destroys it when the kernel has ended.
#pragma once

#include "checker/finding.h"
#include "simulation/cores/stores.h"

namespace shmemtest::model {

class Core;

class CorePart {
public:
    virtual ~CorePart() = default;

    // Runs on the core itself, when its kernel function has returned and its pipes are free.
    virtual void on_return(Core&) {}
    // Runs once the other cores that ran beside it have returned too.
    virtual void on_retire(Core&) {}
    // For reports: the call that gave out this byte of on-chip memory, or 0.
    virtual SiteId owner_of(Store, uint64_t /*offset*/) const { return 0; }

private:
    friend class Core;

    static inline size_t kinds_ = 0;
    template <class Part>
    static inline const size_t kIndex = kinds_++;
};

}  // namespace shmemtest::model
