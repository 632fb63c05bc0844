#include "shmem/bootstrap.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "simulation/processes/jobs.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {
namespace {

// Tells one mpirun's ranks from another's. MPICH's launchers give each rank a socket to themselves.
std::string mpi_world() {
    if (!settings().wrapped) return "MPI";
    for (const char* variable : {"PMIX_NAMESPACE", "PMI_PORT"}) {
        if (const char* name = std::getenv(variable)) return format("MPI world %s", name);
    }
    ucred launcher = {};
    socklen_t bytes = sizeof launcher;
    if (const char* socket = std::getenv("PMI_FD"))
        getsockopt(std::atoi(socket), SOL_SOCKET, SO_PEERCRED, &launcher, &bytes);
    return format("MPI world %d", launcher.pid ? launcher.pid : getppid());
}

std::string name_meeting_point(Call& call, aclshmemx_bootstrap_t mode,
                               const aclshmemx_init_attr_t& attributes) {
    if (mode == ACLSHMEMX_INIT_WITH_MPI) return mpi_world();
    if (mode == ACLSHMEMX_INIT_WITH_DEFAULT && attributes.ip_port[0] != 0)
        return {attributes.ip_port, strnlen(attributes.ip_port, sizeof attributes.ip_port)};
    const auto* id = static_cast<const aclshmemx_uniqueid_t*>(attributes.comm_args);
    const bool takes_id =
        mode == ACLSHMEMX_INIT_WITH_DEFAULT || mode == ACLSHMEMX_INIT_WITH_UNIQUEID;
    if (takes_id && id && id->version == ACLSHMEM_UNIQUEID_VERSION && id->internal[0] != 0)
        return {id->internal, strnlen(id->internal, sizeof id->internal)};
    call.fail(rule::kBadArgument,
              takes_id ? "aclshmemx_init_attr is given neither an ip_port nor a unique id"
                       : format("%u is not a bootstrap mode", mode),
              "set ip_port, or give every rank the id that aclshmemx_get_uniqueid made on rank 0");
    return "";
}

}  // namespace

std::string meeting_point(Call& call, aclshmemx_bootstrap_t mode,
                          const aclshmemx_init_attr_t& attributes) {
    const std::string name = name_meeting_point(call, mode, attributes);
    if (!name.empty()) enter_job(name, attributes.my_pe, attributes.n_pes);
    return name;
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

int aclshmemx_get_uniqueid(aclshmemx_uniqueid_t* id) {
    if (id == nullptr) return ACLSHMEM_INVALID_PARAM;
    static std::atomic<int> made = 0;
    *id = ACLSHMEM_UNIQUEID_INITIALIZER;
    std::snprintf(id->internal, sizeof id->internal, "unique id %d-%d-%ld", getpid(), made++,
                  now_ms());
    return ACLSHMEM_SUCCESS;
}

int aclshmemx_set_attr_uniqueid_args(int pe, int pe_count, int64_t heap_bytes,
                                     aclshmemx_uniqueid_t* id, aclshmemx_init_attr_t* attributes) {
    if (attributes == nullptr) return ACLSHMEM_INVALID_PARAM;
    if (static_cast<uint64_t>(heap_bytes) > ACLSHMEM_MAX_LOCAL_SIZE ||
        pe_count > ACLSHMEM_MAX_PES || pe >= ACLSHMEM_MAX_PES)
        return ACLSHMEM_INVALID_VALUE;
    attributes->my_pe = pe;
    attributes->n_pes = pe_count;
    attributes->local_mem_size = heap_bytes;
    attributes->comm_args = id;
    return ACLSHMEM_SUCCESS;
}
