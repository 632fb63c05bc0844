"""The model's rules about the cores of one card."""

from shmemtest.core.rules.rule import Rule, Section

_ACROSS_CORES = (
    Rule(
        "memory-race",
        "race",
        "Two cores access the same global memory, and nothing orders them.",
        "Order them with `SyncAll` or a cross-core flag, on the pipe that moves the data; "
        "or give each core bytes of its own.",
        detail="Accesses through raw pointers, and to a kernel's global variables, count too.",
        example="copy_without_sync",
    ),
    Rule(
        "host-race",
        "race",
        "A host call touches memory that a kernel, a copy or another thread may be using.",
        "Synchronise the stream, or wait for an event, before the call.",
        example="host_reads_early",
    ),
    Rule(
        "unflushed-store",
        "race",
        "A scalar store is used elsewhere while it may still be in its core's cache.",
        "Flush the line with `DataCacheCleanAndInvalid` after the store.",
        detail="A barrier does not flush the cache, and UDMA reads memory and not the cache.",
    ),
    Rule(
        "stale-load",
        "race",
        "A scalar load hits a cached line whose memory has since changed.",
        "Invalidate the line with `DataCacheCleanAndInvalid` before the load.",
    ),
    Rule(
        "shared-cache-line",
        "race",
        "The write-back of a cache line can undo another write to that line.",
        "Keep what different cores write in different 64-byte lines.",
    ),
    Rule(
        "cross-core-leftover",
        "misuse",
        "A kernel ends with a cross-core flag still set.",
        "Wait for each flag as often as it is set.",
    ),
    Rule(
        "cross-core-id",
        "misuse",
        "A cross-core flag's id is past 15, and would silently wrap.",
        "Use a lower id.",
    ),
    Rule(
        "cross-core-overflow",
        "capacity",
        "Nothing keeps a cross-core flag's counter within 15.",
        "Make the setter wait for an answer before it runs more than 15 sets ahead.",
    ),
    Rule(
        "needs-mix-kernel",
        "misuse",
        "`SyncAll` or a cross-core flag is used in a kernel that is not of a MIX type.",
        "Give the kernel a MIX type, even if it has no work for the cube.",
    ),
    Rule(
        "too-many-cores",
        "capacity",
        "A `SyncAll`, a SHMEM barrier or a mode 0 flag waits for more blocks than the "
        "card runs at once.",
        "Launch fewer blocks, and let each loop over its share of the work.",
        detail="The rule also reports over 48 cores in the SHMEM barrier of a vector-only "
        "kernel, and over 65,535 blocks. A card would hang or refuse the launch.",
        suppressible=False,
    ),
    Rule(
        "cores-contended",
        "capacity",
        "Kernels on different streams each wait for all their blocks, and together they "
        "want more cores than the card has.",
        "Launch fewer blocks, or order the kernels. `__schedmode__(1)` cures it too, "
        "unless they also wait for other ranks.",
        detail="It is a deadlock when a block never gets a core, because the blocks that hold "
        "the cores wait for it.",
        other_kinds=("deadlock",),
        example="waiter_holds_every_core",
    ),
    Rule(
        "ffts-unset",
        "misuse",
        "A 910B core synchronises without the FFTS address.",
        "Pass `util_get_ffts_config()` to the kernel, and set it on every core before it "
        "synchronises.",
        detail="This is checked only under `--cce-auto-set-ffts=false`. Otherwise the compiler "
        "sets the address.",
    ),
    Rule(
        "global-bounds",
        "out-of-bounds",
        "An access to global memory leaves its allocation.",
        "Correct the offset or the length, or allocate more.",
        example="put_past_allocation",
    ),
    Rule(
        "host-pointer",
        "out-of-bounds",
        "A kernel uses an address that is not device memory.",
        "Allocate with `aclrtMalloc`, and copy the data there.",
    ),
)

SECTIONS = (Section("Across cores", "model", _ACROSS_CORES, suppressible=True),)
