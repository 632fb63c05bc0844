#include "shmem/symmetric.h"

#include "aclshmem/host.h"
#include "simulation/refusals.h"

namespace shmemtest::model {
namespace {

bool check_symmetric(Call& call, uint64_t address, int pe) {
    // A core's translation to its own rank changes nothing, so any of its memory will do.
    const bool is_own = layout::is_global(address) && layout::slot_of(address) == process.slot;
    if (is_own && pe == process.pe && !call.on_host()) return true;
    if (!layout::is_heap(address)) {
        if (blame_failed_allocation(call, address)) return false;
        call.fail(rule::kNotSymmetric,
                  format("%s names %s for another rank, but that is not in the symmetric heap",
                         call.name, describe_bytes(address, 1).c_str()),
                  "allocate it with aclshmem_malloc or aclshmem_align");
        return false;
    }
    if (const int slot = layout::slot_of(address); slot != process.slot) {
        call.fail(
            rule::kTranslatedTwice,
            format("%s is given an address in rank %d's heap, and translates it a second time",
                   call.name, rank_of(slot)),
            "pass this rank's own symmetric address, not the result of aclshmem_ptr");
        return false;
    }
    return true;
}

}  // namespace

bool check_initialised(Call& call) {
    if (process.pe >= 0) return true;
    call.fail(
        rule::kNotInitialised, format("%s is called while SHMEM is not initialised", call.name),
        "call aclshmemx_init_attr first, and finalise only after the stream has been synchronised");
    return false;
}

bool check_peer(Call& call, int pe) {
    if (!check_initialised(call)) return false;
    if (pe >= 0 && pe < process.pe_count) return true;
    call.fail(rule::kBadPeer,
              format("%s names rank %d; there are %d", call.name, pe, process.pe_count),
              "let cores with an index past the last rank skip the call");
    return false;
}

uint64_t translate(Call& call, uint64_t address, uint64_t bytes, int pe, const char* verb) {
    if (!check_peer(call, pe) || !check_symmetric(call, address, pe)) return 0;
    const uint64_t remote = peer_address(address, pe);
    return call.check_global(remote, bytes, verb) ? remote : 0;
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

int aclshmem_my_pe() { return process.pe; }

int aclshmem_n_pes() { return process.pe < 0 ? -1 : process.pe_count; }

void* aclshmem_ptr(void* pointer, int pe) {
    if (process.slot < 0) return nullptr;
    Locked locked(current_core == nullptr);
    Call call("aclshmem_ptr");
    if (!check_peer(call, pe) || !check_symmetric(call, address_of(pointer), pe)) return nullptr;
    return user_pointer(peer_address(address_of(pointer), pe));
}
