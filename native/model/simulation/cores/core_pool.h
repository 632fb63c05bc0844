// The card's physical cores, which all its streams share. A block gets its cores when enough are
// free, and keeps them until it returns. Only the device thread comes here.
#pragma once

namespace shmemtest::model {

class Call;
class Core;
struct Launch;

// From when its stream reaches it until its last core returns.
void add_to_pool(Launch& launch);
void remove_from_pool(Launch& launch);

// Before and after a core runs its kernel.
void await_free_core(Core& core);
void give_core_back(Core& core);

// For a call that waits for every block of the kernel. Reports if they may never all run at once,
// and returns false if they surely cannot.
bool check_all_blocks_can_meet(Call& call, bool with_other_ranks = false);

}  // namespace shmemtest::model
