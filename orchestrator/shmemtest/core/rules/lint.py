"""The rules of `shmemtest lint`."""

from shmemtest.core.rules.rule import Rule, Sample, Section

HCCL_GROUP = (
    Rule(
        "hccl-literal",
        "lint",
        "A text file has `Hccl` followed by `::`, even in a comment, which a reviewer's "
        "grep finds.",
        "Remove or reword the text.",
        example=Sample("// Replaces Hccl" + "::AlltoAll.", "// Replaces the AlltoAll of HCCL."),
    ),
    Rule(
        "hccl-type",
        "lint",
        "The code names the `Hccl` type, an alias of it, or a support type such as `HcclHandle`.",
        "Move the data with SHMEM's puts, and wait with a quiet or a signal.",
        example=Sample(
            "HcclHandle handle;",
            "void Work() {\n"
            "    aclshmemx_udma_put_nbi(window, input, scratch, bytes, peer);\n"
            "    aclshmemx_udma_quiet(peer);\n"
            "}",
        ),
    ),
    Rule(
        "hccl-call",
        "lint",
        "A method is called on an `Hccl` object.",
        "Replace it with the SHMEM calls that the finding names.",
        example=Sample(
            "Hccl<HCCL_SERVER_TYPE_AICPU> hccl;\nvoid Work() { hccl.Wait(handle); }",
            "void Work() { aclshmemx_udma_quiet(peer); }",
        ),
    ),
    Rule(
        "hccl-context",
        "lint",
        "The code gets or sets HCCL's context.",
        "Pass the kernel a window from `aclshmem_malloc`, and reach a peer's with `aclshmem_ptr`.",
        example=Sample(
            "auto context = GetHcclContext<0>();", "auto theirs = aclshmem_ptr(window, peer);"
        ),
    ),
    Rule(
        "hccl-tiling",
        "lint",
        "The code uses one of HCCL's tiling types, such as `Mc2InitTiling`.",
        "Remove it from the tiling data. SHMEM needs none.",
        example=Sample(
            "struct Tiling { Mc2InitTiling init; int rows; };", "struct Tiling { int rows; };"
        ),
    ),
    Rule(
        "hccl-host-api",
        "lint",
        "The code uses one of HCCL's host functions or types.",
        "Start SHMEM with `aclshmemx_init_attr`, and launch a kernel for the collective.",
        example=Sample(
            "void Start() { HcclCommInitRootInfo(ranks, &root, rank, &comm); }",
            "void Start() { aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attributes); }",
        ),
    ),
    Rule(
        "hccl-include",
        "lint",
        "The code includes one of HCCL's headers.",
        "Include `shmem.h` instead.",
        example=Sample('#include "hccl/hccl.h"', '#include "shmem.h"'),
    ),
    Rule(
        "hccl-link",
        "lint",
        "A build links the HCCL library, or a program loads it.",
        "Link `shmem` instead.",
        example=Sample(
            "target_link_libraries(op PRIVATE hccl)",
            "target_link_libraries(op PRIVATE shmem)",
            file="CMakeLists.txt",
        ),
    ),
    Rule(
        "hccl-python-backend",
        "lint",
        "A Python process group uses HCCL.",
        "Use `gloo` for control, and SHMEM for the payload.",
        severity="warning",
        example=Sample(
            'dist.init_process_group(backend="hccl")',
            'dist.init_process_group(backend="gloo")',
            file="run.py",
        ),
    ),
    Rule(
        "hccl-wrapper",
        "lint",
        "The code uses a function, a macro or a class of another file that reaches HCCL.",
        "Replace it with SHMEM's calls, or with a helper that uses them.",
        example=Sample(
            '#include "legacy.h"\nvoid Work() { MeetPeers(); }',
            "void Work() { aclshmem_barrier_all(); }",
            beside=(
                "legacy.h",
                "// shmemtest: ignore-file[hccl] the old back end\n"
                "inline void MeetPeers() { HcclBarrier(comm, stream); }",
            ),
        ),
        page="lint.md#wrappers",
    ),
    Rule(
        "hccl-indirect",
        "lint",
        "The code uses something that runs on HCCL, such as `aclnnMatmulAllReduce` or "
        "`get_hccl_comm_name`.",
        "Launch a kernel that moves the data with SHMEM.",
        example=Sample(
            "void Work() { aclnnMatmulAllReduce(workspace, bytes, executor, stream); }",
            "void Work() { matmul_all_reduce<<<blocks, nullptr, stream>>>(a, b, c, window); }",
        ),
    ),
    Rule(
        "banned-name",
        "lint",
        "The code uses a name that the project's lint config lists under `ban`.",
        "Use what the config's entry advises.",
        example=Sample(
            "OldComm comm;",
            "NewComm comm;",
            beside=(".shmemtest-lint.yaml", "ban:\n  - OldComm use NewComm"),
        ),
        page="lint.md#the-config-file",
    ),
)

SYNC_GROUP = (
    Rule(
        "l0c-read-unsynced",
        "lint",
        "L0C is read without the edges that the chip needs.",
        "Add `M_FIX` before the read and, if L0C may be written again, `FIX_M` after it. "
        "On the 310P they are `M_V` and `V_M`.",
        severity="warning",
        example=Sample(
            "void Work() {\n"
            "    Mmad(sums, left, right, params);\n"
            "    Fixpipe(result, sums, fixParams);\n"
            "}",
            "void Work() {\n"
            "    Mmad(sums, left, right, params);\n"
            "    SetFlag<HardEvent::M_FIX>(0);\n"
            "    WaitFlag<HardEvent::M_FIX>(0);\n"
            "    Fixpipe(result, sums, fixParams);\n"
            "    SetFlag<HardEvent::FIX_M>(0);\n"
            "    WaitFlag<HardEvent::FIX_M>(0);\n"
            "}",
        ),
    ),
    Rule(
        "flag-unpaired",
        "lint",
        "The edge of a `SetFlag` or a `WaitFlag` has no partner in the operator.",
        "Add the partner, on the same edge.",
        severity="warning",
        example=Sample(
            "void Work() {\n    SetFlag<HardEvent::V_MTE3>(0);\n}",
            "void Work() {\n"
            "    SetFlag<HardEvent::V_MTE3>(0);\n"
            "    WaitFlag<HardEvent::V_MTE3>(0);\n"
            "}",
        ),
    ),
    Rule(
        "flag-id-reserved",
        "lint",
        "A literal flag id is one that the system uses.",
        "Avoid the event ids 6 and 7, and the cross-core ids 11 to 14.",
        severity="warning",
        example=Sample(
            "void Work() {\n"
            "    SetFlag<HardEvent::V_MTE3>(7);\n"
            "    WaitFlag<HardEvent::V_MTE3>(7);\n"
            "}",
            "void Work() {\n"
            "    SetFlag<HardEvent::V_MTE3>(5);\n"
            "    WaitFlag<HardEvent::V_MTE3>(5);\n"
            "}",
        ),
    ),
    Rule(
        "flag-id-range",
        "lint",
        "A literal flag id does not exist.",
        "Event ids go from 0 to 7. Cross-core ids go from 0 to 15, or to 31 in mode 4.",
        example=Sample(
            "void Work() {\n"
            "    SetFlag<HardEvent::V_MTE3>(8);\n"
            "    WaitFlag<HardEvent::V_MTE3>(8);\n"
            "}",
            "void Work() {\n"
            "    SetFlag<HardEvent::V_MTE3>(0);\n"
            "    WaitFlag<HardEvent::V_MTE3>(0);\n"
            "}",
        ),
    ),
    Rule(
        "udma-no-quiet",
        "lint",
        "An operator has a UDMA transfer, and no quiet anywhere.",
        "Call `aclshmemx_udma_quiet` for the peer.",
        severity="warning",
        example=Sample(
            "void Work() {\n    aclshmemx_udma_put_nbi(window, input, scratch, bytes, peer);\n}",
            "void Work() {\n"
            "    aclshmemx_udma_put_nbi(window, input, scratch, bytes, peer);\n"
            "    aclshmemx_udma_quiet(peer);\n"
            "}",
        ),
    ),
    Rule(
        "chip-lacks-api",
        "lint",
        "The code uses an API that the chip lacks.",
        "Use another API, put this one under an `#if`, or pass the `--chip` that the code is for.",
        severity="warning",
        example=Sample(
            "void Work() {\n"
            "    aclshmemx_udma_put_nbi(window, input, scratch, bytes, peer);\n"
            "    aclshmemx_udma_quiet(peer);\n"
            "}",
            "void Work() {\n    aclshmem_putmem(window, input, bytes, peer);\n}",
            chip="910b",
        ),
    ),
)

_ALWAYS_ON = (
    Rule(
        "unreadable-file",
        "lint",
        "A file or a folder could not be checked.",
        "Make it readable and well formed, or leave it out with `--exclude`.",
        page="lint.md#limits",
        example=Sample("/* This comment never ends.", "/* This comment ends. */"),
    ),
    Rule(
        "bad-suppression",
        "lint",
        "A suppression has no rule, an unknown rule or no reason.",
        "Name the rule in brackets, and give the reason after it.",
        example=Sample(
            "HcclHandle handle;  // shmemtest: ignore[hccl-type]",
            "HcclHandle handle;  // shmemtest: ignore[hccl-type] for the comparison",
        ),
    ),
    Rule(
        "unused-suppression",
        "lint",
        "A suppression of HCCL rules hides nothing.",
        "Remove it.",
        severity="warning",
        example=Sample(
            "int handle;  // shmemtest: ignore[hccl-type] for the comparison", "int handle;"
        ),
    ),
)

SECTIONS = (
    Section(
        "Lint: the group `hccl`",
        "lint",
        HCCL_GROUP,
        introduction="`run`, `exec` and `wrap` apply these too. See [lint.md](lint.md).",
        suppressible=True,
    ),
    Section(
        "Lint: the group `sync`",
        "lint",
        SYNC_GROUP,
        introduction="These read the text alone, so they stay silent where they cannot tell.",
        suppressible=True,
    ),
    Section(
        "Lint: always on",
        "lint",
        _ALWAYS_ON,
        introduction="These are about the lint's own input, and cannot be turned off.",
    ),
)
