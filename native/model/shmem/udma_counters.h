// A UDMA queue's counters are plain scalar stores, with no lock and no flush. So a core may take
// over a queue only once it is ordered after the last user, and both have flushed their caches.
#pragma once

namespace shmemtest::model {

class Call;

void use_udma_counters(Call& call, int pe, bool changes_them);
}  // namespace shmemtest::model
