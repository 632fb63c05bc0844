// SHMEM's start and end, and the symmetric heap.
#include <cstring>

#include "acl/host_access.h"
#include "aclshmem/host.h"
#include "hosts/imports.h"
#include "shmem/bootstrap.h"
#include "shmem/collective.h"
#include "shmem/engines.h"
#include "shmem/from_host.h"
#include "shmem/library.h"
#include "shmem/requests.h"
#include "shmem/symmetric.h"
#include "shmem/teams.h"
#include "simulation/faults.h"
#include "simulation/journal.h"
#include "simulation/refusals.h"

namespace shmemtest::model {
namespace {

bool finalised = false;
uint64_t heap_bytes = 0;

// Ranks find each other by naming one address, as in the real library. No port is opened.
int check_against_earlier_ranks(HostCall& call, int pe) {
    const CollectiveCall& mine = own_slot().collective;
    const auto& arrived = job().init.arrived_pes;
    if (arrived.none()) return ACLSHMEM_SUCCESS;
    int other_pe = 0;
    while (!arrived[other_pe]) ++other_pe;
    const CollectiveCall& other = simulation().slots[job().slot_of_pe[other_pe]].collective;
    std::string problem;
    if (arrived[pe]) {
        problem = format("two processes both claim to be rank %d", pe);
    } else if (std::strcmp(mine.ip_port, other.ip_port) != 0) {
        problem = format("rank %d bootstraps at '%s' and rank %d at '%s'", pe, mine.ip_port,
                         other_pe, other.ip_port);
    } else if (mine.bytes != other.bytes) {
        problem = format("rank %d asks for a heap of %lu bytes and rank %d for %lu", pe, mine.bytes,
                         other_pe, other.bytes);
    } else if (mine.detail != other.detail) {
        problem = format("rank %d counts %lu ranks and rank %d counts %lu", pe, mine.detail,
                         other_pe, other.detail);
    } else {
        return ACLSHMEM_SUCCESS;
    }
    call.fail(
        rule::kInitMismatch, problem,
        "give each process its own my_pe, and all the same n_pes, ip_port and local_mem_size");
    return ACLSHMEM_BOOTSTRAP_ERROR;
}

int check_attributes(HostCall& call, const aclshmemx_init_attr_t& attributes) {
    const auto refuse = [&](int code, Rule broken, const std::string& why, const char* fix) {
        call.fail(broken, "aclshmemx_init_attr fails: " + why, fix);
        return code;
    };
    const auto fails = [&](int code) { return refused(code, &heap_bytes, call.name); };
    const uint64_t bytes = attributes.local_mem_size;
    if (process.pe >= 0) return fails(ACLSHMEM_INNER_ERROR);
    if (attributes.my_pe < 0 || attributes.n_pes <= 0) return fails(ACLSHMEM_INVALID_VALUE);
    if (attributes.my_pe >= attributes.n_pes) return fails(ACLSHMEM_INVALID_PARAM);
    if (attributes.n_pes > layout::kSlots)
        give_up(format("the model runs at most %d ranks", layout::kSlots), "use fewer");
    if (const int started = settings().launched_ranks;
        started > 0 && !process.forked && attributes.n_pes != started) {
        return refuse(ACLSHMEM_BOOTSTRAP_ERROR, rule::kInitMismatch,
                      format("n_pes is %d, but --ranks is %d", attributes.n_pes, started),
                      "pass {ranks} and {rank} to the program, or make --ranks what it expects");
    }
    if (bytes == 0 || bytes > ACLSHMEM_MAX_LOCAL_SIZE || bytes % ACLSHMEM_PAGE_SIZE != 0) {
        return refuse(ACLSHMEM_INVALID_VALUE, rule::kBadArgument,
                      format("local_mem_size is %lu", bytes),
                      "use a multiple of 2 MiB, up to 40 GiB");
    }
    if (attributes.option_attr.data_op_engine_type &
        (ACLSHMEM_DATA_OP_SDMA | ACLSHMEM_DATA_OP_ROCE))
        give_up("the model lacks the SDMA and RoCE engines", "ask only for MTE and UDMA");
    if (attributes.option_attr.data_op_engine_type & ACLSHMEM_DATA_OP_UDMA && !chip().has_udma) {
        return refuse(ACLSHMEM_NOT_SUPPORTED, rule::kEngineMissing,
                      "the " + chip().name + " has no UDMA", "use --chip 950");
    }
    return ACLSHMEM_SUCCESS;
}

void map_heaps(int pe_count) {
    static uint64_t mapped[layout::kSlots];
    const uint64_t span = span_of_pool(heap_bytes);
    for (int pe = 0; pe < pe_count; ++pe) {
        const int slot = job().slot_of_pe[pe];
        if (mapped[slot] >= span) continue;
        map_shared(layout::heap_of(slot) + mapped[slot], span - mapped[slot]);
        mapped[slot] = span;
    }
}

// A block may be most of a large heap, so its pages are dropped and not filled.
void assume_zeroed(HostCall& call, uint64_t address, uint64_t bytes) {
    Operation(call, kScalar).write(address, bytes);
    release_shared_pages(address, bytes);
    if (static bool said; !std::exchange(said, true))
        note("--zero-heap zeroed every symmetric allocation, which SHMEM does not promise");
}

void* allocate_symmetric(const char* name, uint64_t bytes, uint64_t alignment, bool zeroed) {
    if (process.slot < 0) return nullptr;
    HostCall call(name);
    if (!check_initialised(call)) return nullptr;
    const bool valid = bytes > 0 && alignment > 0 && (alignment & (alignment - 1)) == 0;
    const uint64_t address = valid ? allocate(Pool::kHeap, bytes, alignment, call.site()) : 0;
    if (address != 0 && zeroed) {
        host_fill(call, address, 0, bytes);
    } else if (address != 0 && settings().zero_heap) {
        assume_zeroed(call, address, bytes);
    }
    if (address != 0) {
        note_allocation();
    } else if (valid) {
        note_failed_allocation(call, bytes, describe_shortage(Pool::kHeap, bytes),
                               "raise local_mem_size or ask for less");
    } else if (bytes == 0) {
        note_failed_allocation(call, 0, "the size is 0", "ask for at least a byte");
    } else {
        note_failed_allocation(call, bytes, format("the alignment is %lu", alignment),
                               "pass a power of two first, and then the size");
    }
    meet_hosts(call, bytes, alignment);
    return user_pointer(address);
}

}  // namespace
}  // namespace shmemtest::model

using namespace shmemtest::model;

int aclshmemx_init_attr(aclshmemx_bootstrap_t mode, aclshmemx_init_attr_t* attributes) {
    if (attributes == nullptr) return refused(ACLSHMEM_INVALID_PARAM, &heap_bytes);
    if (process.device < 0) return refused(ACLSHMEM_INNER_ERROR, &heap_bytes);
    replace_imports_of_new_modules();
    HostCall call("aclshmemx_init_attr");
    refuse_second_instance(*attributes);
    if (const int code = check_attributes(call, *attributes)) return code;
    const int pe = attributes->my_pe;
    if (has_rank_fault("init-failure", pe)) return ACLSHMEM_SMEM_ERROR;
    CollectiveCall& mine = own_slot().collective = {
        "", "", attributes->local_mem_size, static_cast<uint64_t>(attributes->n_pes), call.site()};
    if (meeting_point(call, mode, *attributes).copy(mine.ip_port, sizeof mine.ip_port - 1) == 0)
        return ACLSHMEM_INVALID_PARAM;
    if (const int code = check_against_earlier_ranks(call, pe)) return code;

    own_slot().pe = pe;
    job().slot_of_pe[pe] = process.slot;
    meet_hosts_at(job().init, call, pe, attributes->n_pes);
    heap_bytes = attributes->local_mem_size;
    map_heaps(attributes->n_pes);
    open_pool(Pool::kHeap, heap_bytes);
    process.pe = pe;
    process.pe_count = attributes->n_pes;
    process.udma = attributes->option_attr.data_op_engine_type & ACLSHMEM_DATA_OP_UDMA;
    open_library(*attributes);
    note_success(&heap_bytes);
    finalised = false;
    if (settings().whole_program)
        journal(format(R"({"type":"joined","ranks":%d})", process.pe_count));
    return ACLSHMEM_SUCCESS;
}

int aclshmemx_init_status() {
    return process.pe >= 0 ? ACLSHMEM_STATUS_IS_INITIALIZED : ACLSHMEM_STATUS_NOT_INITIALIZED;
}

int32_t aclshmemx_set_conf_store_tls(bool enable, const char*, const uint32_t) {
    return enable ? refused(ACLSHMEM_NOT_SUPPORTED) : ACLSHMEM_SUCCESS;
}

// The model has findings in place of a log.
int32_t aclshmemx_set_log_level(int level) {
    return level >= 0 && level <= 4 ? ACLSHMEM_SUCCESS : refused(ACLSHMEM_INVALID_PARAM);
}

void aclshmem_info_get_version(int* major, int* minor) {
    if (major && minor)
        std::tie(*major, *minor) = std::pair(ACLSHMEM_MAJOR_VERSION, ACLSHMEM_MINOR_VERSION);
}

void aclshmem_info_get_name(char* name) {
    if (name) std::strcpy(name, "ACLSHMEM (the CPU model of shmemtest)");
}

int aclshmem_finalize() {
    if (process.pe < 0) return refused(ACLSHMEM_NOT_INITED);
    if (has_rank_fault("teardown-failure", process.pe)) return ACLSHMEM_INNER_ERROR;
    HostCall call("aclshmem_finalize");
    await_shmem_stream(call);
    land_all_requests();
    meet_hosts(call);
    for (const Allocation& allocation : live_allocations(Pool::kHeap))
        host_release(call, Pool::kHeap, allocation);
    release_shared_pages(layout::heap_of(process.slot), span_of_pool(heap_bytes));
    forget_teams();
    default_ub = {};
    process.pe = -1;
    finalised = true;
    return ACLSHMEM_SUCCESS;
}

void* aclshmem_malloc(size_t size) { return allocate_symmetric("aclshmem_malloc", size, 1, false); }

void* aclshmem_calloc(size_t count, size_t size) {
    size_t bytes = 0;
    return allocate_symmetric(
        "aclshmem_calloc", __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes, 1, true);
}

void* aclshmem_align(size_t alignment, size_t size) {
    return allocate_symmetric("aclshmem_align", size, alignment, false);
}

void aclshmem_free(void* pointer) {
    if (pointer == nullptr || process.slot < 0) return;
    HostCall call("aclshmem_free");
    if (finalised) {
        return call.fail(rule::kTeardownOrder, "aclshmem_free is called after aclshmem_finalize",
                         "free symmetric memory first");
    }
    if (!check_initialised(call)) return;
    land_all_requests();
    meet_hosts(call, 0, address_of(pointer) - layout::heap_of(process.slot));
    if (const auto allocation = allocation_at(Pool::kHeap, address_of(pointer))) {
        host_release(call, Pool::kHeap, *allocation);
    } else {
        call.fail(rule::kBadArgument,
                  "aclshmem_free is given an address that is not a live symmetric allocation" +
                      describe_earlier_free(address_of(pointer)),
                  "free each allocation once");
    }
}
