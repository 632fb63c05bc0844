"""The SHMEM call that takes the place of each HCCL one."""

PUT = "aclshmemx_udma_put_nbi"
_COMPLETE = "then aclshmemx_udma_quiet and aclshmem_barrier_all"
INITIALISE = "use aclshmemx_init_attr on the host"
GENERAL = f"move data with {PUT} and aclshmemx_udma_quiet"
ADDRESSES = "use aclshmem_ptr for addresses, and aclshmem_my_pe and aclshmem_n_pes for ranks"

# By the start of a method's name, or of a host function's after its prefix. The first match wins.
_BY_PREFIX = {
    ("allgather", "alltoall", "broadcast", "scatter"): f"use {PUT} to each peer, {_COMPLETE}",
    ("allreduce", "reduce"): f"use {PUT} to each peer, {_COMPLETE}, and reduce locally",
    ("batchwrite", "batchsendrecv", "batchput"): f"use {PUT}",
    ("send",): "use aclshmemx_udma_put_signal_nbi",
    ("recv", "receive"): "use aclshmem_signal_wait_until",
    ("commit",): f"drop it: {PUT} starts the transfer itself",
    ("wait", "query", "iterate"): "use aclshmemx_udma_quiet, or aclshmem_signal_wait_until",
    ("barrier", "queuebarrier", "interhcclgroupsync"): "use aclshmem_barrier_all",
    ("getrankid",): "use aclshmem_my_pe",
    ("getrankdim", "getranksize"): "use aclshmem_n_pes",
    ("getwindows", "gethcclbuffer"): "use aclshmem_malloc on the host and aclshmem_ptr",
    ("getrootinfo", "rootinfo"): "use aclshmemx_get_uniqueid",
    ("createsubcomm", "creategroup"): "use aclshmem_team_split_strided",
    ("finalize", "commdestroy", "destroy"): "use aclshmem_finalize on the host",
    ("init", "comminit", "setcctiling"): INITIALISE,
}


def instead_of(operation: str) -> str | None:
    name = operation.lower()
    return next((advice for starts, advice in _BY_PREFIX.items() if name.startswith(starts)), None)
