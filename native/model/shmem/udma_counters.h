// A UDMA queue's counters are plain scalar stores, with no lock and no flush. So a core may take
// over a queue only once it is ordered after the last user, and both have flushed their caches.
#pragma once

namespace shmemtest::model {

class Call;
class Core;

void use_udma_counters(Call& call, int pe, bool changes_them);
// Also when the core returns from its kernel.
void note_whole_cache_flush(Core& core);

}  // namespace shmemtest::model
