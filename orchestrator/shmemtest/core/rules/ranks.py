"""The model's rules about what ranks do to each other."""

from shmemtest.core.rules.rule import Rule, Sample, Section

_ACROSS_RANKS = (
    Rule(
        "missing-quiet",
        "race",
        "A put or get is followed by a barrier or a signal, but by no `aclshmemx_udma_quiet`.",
        "Call `aclshmemx_udma_quiet` for that peer before the barrier, the signal or the "
        "use of the data.",
        detail="A UDMA call only posts a request. Neither a barrier nor `aclshmem_quiet` waits "
        "for that request, so its bytes can be read before they have arrived.",
    ),
    Rule(
        "read-before-arrival",
        "race",
        "Nothing makes a read wait for the put that fills its memory.",
        "After the sender's quiet, add a barrier, or a signal that the reader waits for.",
        detail="A quiet tells only the sender that its put is complete. The reader must be told "
        "too.",
    ),
    Rule(
        "signal-covers-other-put",
        "race",
        "A signal is taken to cover another request than its own.",
        "Call `aclshmemx_udma_quiet` between the earlier put and the signal.",
        detail="UDMA requests complete in any order. A put's signal says nothing about the puts "
        "before it.",
    ),
    Rule(
        "buffer-reuse",
        "race",
        "A window is filled again while a peer may still be reading it.",
        "Let the reader finish, drain its pipe, and meet the sender in a barrier before "
        "the next put. Or give each round a slot of its own.",
    ),
    Rule(
        "source-race",
        "race",
        "The source of a transfer changes before its quiet, or has not been written yet.",
        "Complete the write before the transfer starts, and call the quiet before the "
        "source changes.",
        example="source_changed",
    ),
    Rule(
        "overlapping-writes",
        "race",
        "A put and another write hit the same bytes, and nothing orders them.",
        "Give each writer bytes of its own, or order the two writes.",
    ),
    Rule(
        "flag-reset",
        "race",
        "A flag is written while a peer may be signalling it.",
        "Put a barrier between the reset and the peers' first signal, or count upwards "
        "and never reset.",
    ),
    Rule(
        "shared-udma-queue",
        "race",
        "Two cores use one peer's UDMA queue with no order between them, or hand it over "
        "within a kernel without both flushing their whole cache.",
        "Let one core serve each peer. To hand a queue over, order the cores and call "
        "`aclshmem_quiet` on both.",
        detail="The queue's counters lie in the cache of the core that last used it.",
    ),
    Rule(
        "shared-barrier",
        "misuse",
        "Kernels on two streams of one rank, or a kernel and the host, can be in one "
        "team's barrier at once.",
        "Order the two, or give each a team of its own.",
    ),
    Rule(
        "put-to-self",
        "misuse",
        "UDMA is aimed at the caller's own rank.",
        "Skip your own rank in the loop over peers, and copy that part with `DataCopy`.",
    ),
    Rule(
        "put-too-large",
        "misuse",
        "One put moves more than 256 MiB.",
        "Split it into puts of at most 256 MiB.",
    ),
    Rule(
        "bad-peer",
        "misuse",
        "A call names a rank that does not exist.",
        "Keep the peer between 0 and `aclshmem_n_pes() - 1`. Cores past the last rank "
        "must send nothing.",
    ),
    Rule(
        "translated-twice",
        "misuse",
        "A remote operand came from `aclshmem_ptr`.",
        "Pass your own symmetric address. The call translates it for the peer itself.",
    ),
    Rule(
        "not-symmetric",
        "misuse",
        "A remote operand is not in the symmetric heap.",
        "Allocate it with `aclshmem_malloc`, on every rank.",
    ),
    Rule(
        "engine-missing",
        "misuse",
        "UDMA or a scalar atomic is used on a chip, or in a session, that lacks it.",
        "Ask for the engine when SHMEM is initialised, or use the MTE calls, which every chip has.",
    ),
    Rule(
        "scratch-collision",
        "misuse",
        "Data in UB was overwritten by SHMEM's own scratch space, and then read.",
        "Give SHMEM a part of UB that the kernel does not use.",
        detail="A null UDMA buffer, a signal ADD, and a put that names no buffer all write to UB.",
    ),
    Rule(
        "pending-at-free",
        "misuse",
        "Memory is freed, SHMEM is finalised or a rank exits, while a request is not "
        "known to be complete.",
        "Call `aclshmemx_udma_quiet` before the kernel returns.",
    ),
    Rule(
        "asymmetric-allocation",
        "misuse",
        "Ranks allocate or free symmetric memory with different arguments.",
        "Make the same calls on every rank, with the largest size that any rank needs.",
    ),
    Rule(
        "collective-mismatch",
        "misuse",
        "Hosts meet in different collective calls.",
        "Make every rank make the same collective calls, in the same order.",
        example=Sample(
            "if (rank == 0) window = aclshmem_malloc(bytes);\naclshmem_barrier_all();",
            "window = aclshmem_malloc(bytes);\naclshmem_barrier_all();",
        ),
    ),
    Rule(
        "init-mismatch",
        "misuse",
        "Ranks disagree on `n_pes`, `ip_port` or the heap's size, or share a `my_pe`; or "
        "`n_pes` is not `--ranks`.",
        "Give every rank the same attributes, apart from `my_pe`.",
        example=Sample(
            "attributes.my_pe = 0;\nattributes.n_pes = ranks;",
            "attributes.my_pe = rank;\nattributes.n_pes = ranks;",
        ),
    ),
    Rule(
        "teardown-order",
        "misuse",
        "Teardown is out of order.",
        "Synchronise the streams, free symmetric memory, call `aclshmem_finalize`, and "
        "only then reset the device.",
        detail="An exit without `aclshmem_finalize` is only a warning, because it comes after "
        "the results. A request, a kernel or an access that it endangers is an error of "
        "its own.",
        example=Sample(
            "aclrtResetDevice(device);\naclshmem_finalize();",
            "aclshmem_finalize();\naclrtResetDevice(device);",
        ),
    ),
    Rule(
        "not-initialised",
        "misuse",
        "SHMEM or the device is used before it has started or after it has ended.",
        "Keep every use between the initialisation and the finalisation.",
    ),
    Rule(
        "bad-argument",
        "misuse",
        "An argument is one that the real call refuses or misreads.",
        "Pass a value in the range that the finding gives.",
    ),
)

SECTIONS = (Section("Across ranks", "model", _ACROSS_RANKS, suppressible=True),)
