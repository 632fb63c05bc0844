"""The model's rules about the pipes and the memories of one core."""

from shmemtest.core.rules.rule import Rule, Sample, Section

_WITHIN_A_CORE = (
    Rule(
        "pipe-race",
        "race",
        "Two pipes touch the same bytes with no edge between them, or with the wrong one.",
        "Add `SetFlag` and `WaitFlag` on the edge from the first pipe to the second, or "
        "pass the tensor through a queue.",
        detail="The pipes of a core run side by side, whatever the order of the lines.",
    ),
    Rule(
        "auto-sync-hazard",
        "race",
        "Two pipes touch the same bytes with no edge between them, but the compiler's "
        "auto-sync adds that edge.",
        "Add the edge yourself, if the kernel may be built without auto-sync.",
        detail="Under `--no-auto-sync` it is an error.",
        severity="warning",
        example="auto_synced_scalar",
    ),
    Rule(
        "missing-mem-bar",
        "race",
        "Within one vector function, a load or a store may overtake another that touches the "
        "same bytes.",
        "Put the `LocalMemBar` that the finding names between them.",
        page="api.md#vector-registers",
    ),
    Rule(
        "double-set",
        "misuse",
        "A flag is set twice with no wait between.",
        "Wait before the second set, or take an id of its own for each with `AllocEventID`.",
    ),
    Rule(
        "leftover-set",
        "misuse",
        "A kernel returns with a flag still set.",
        "Wait for the flag before the kernel returns.",
    ),
    Rule(
        "atomic-left-on",
        "misuse",
        "A kernel returns with atomic copies still on, which can change a later kernel's stores.",
        "Call `SetAtomicNone` after the last atomic copy.",
    ),
    Rule(
        "event-id",
        "misuse",
        "An event id is past 7, no id is left, or the kernel itself picks the reserved 6 or 7.",
        "Use the ids 0 to 5, or take them from the `TPipe`.",
        detail="The ids 6 and 7 are an error on the edges to and from a vector core's scalar "
        "unit, where auto-sync adds flags. On other edges they are a warning: the vendor "
        "reserves them, but no Ascend C or SHMEM call uses them.",
    ),
    Rule(
        "mutex-misuse",
        "misuse",
        "A mutex is locked while it is held, is unlocked by a pipe that does not hold it, "
        "or is a reserved one.",
        "Take the id from `AllocMutexID`, and unlock it on the pipe that locked it.",
    ),
    Rule(
        "in-place-overlap",
        "misuse",
        "A vector call overwrites its source before it has read it, as a widening `Cast` does.",
        "Give the result a buffer of its own.",
    ),
    Rule(
        "local-overflow",
        "capacity",
        "`InitBuffer` outgrows UB, L1, an L0 or the bias table.",
        "Use smaller tiles or fewer buffers. `shmemtest plan` finds sizes that fit.",
    ),
    Rule(
        "ub-reserve",
        "capacity",
        "A kernel keeps data in the top 8 KiB of UB.",
        "Stay below the top 8 KiB.",
        detail="A 950 keeps that part for itself. On a 910B it is an error only if the kernel "
        "also calls `Select`, whose scratch space is there.",
    ),
    Rule(
        "too-many-buffers",
        "capacity",
        "There are over 8 queue buffers at one position, or too many buffers in a `TPipe`.",
        "Merge queues, or use fewer buffers.",
    ),
    Rule(
        "queue-misuse",
        "misuse",
        "A tensor goes to the wrong queue or past the queue's depth, or there are two `TPipe`s.",
        "Return each tensor to the queue that it came from, stay within the depth, and "
        "use one `TPipe`.",
    ),
    Rule(
        "use-after-free-tensor",
        "misuse",
        "A tensor is used after `FreeTensor`.",
        "Free it after its last use.",
    ),
    Rule(
        "misaligned",
        "misuse",
        "An address is misaligned, or a `DataCopy` or a `Compare` drops a tail.",
        "Align the address and the length as the finding says. `DataCopyPad` copies any length.",
    ),
    Rule(
        "copy-limit",
        "capacity",
        "A copy's `blockCount`, `blockLen` or padding is past its limit.",
        "Split the copy.",
    ),
    Rule(
        "local-bounds",
        "out-of-bounds",
        "An access leaves its on-chip buffer.",
        "Correct the offset, the length or the stride, or make the buffer larger.",
    ),
    Rule(
        "divide-by-zero",
        "misuse",
        "A kernel divides an integer by 0, or takes the remainder of that.",
        "Test the divisor first, even if the result is never used.",
        detail="The run goes on as if the divisor were 1.",
    ),
    Rule(
        "unsupported-type",
        "misuse",
        "The chip lacks the operation for this type.",
        "Cast to a type for which the chip has it.",
    ),
    Rule(
        "never-written",
        "uninitialized",
        "Bytes that nothing wrote are used, or a wait could look at its flag before the "
        "flag has a first value.",
        "Write the bytes first, or leave them out of the result. `aclshmem_malloc` does "
        "not zero, but `aclshmem_calloc` does.",
        page="model.md#unwritten-bytes",
    ),
)

_CUBE = (
    Rule(
        "api-missing",
        "misuse",
        "The chip has no such call, parameter structure or type.",
        "Use the form that this chip has, or pass the `--chip` that the kernel is for.",
        example=Sample(
            "// On a 910B.\nFixpipe(result, sums, FixpipeParamsArch3510<>(16, 16, 16, 16));",
            "Fixpipe(result, sums, FixpipeParamsV220(16, 16, 16, 16, false));",
        ),
    ),
    Rule(
        "wrong-memory",
        "misuse",
        "A tensor is in the wrong on-chip memory for its place in the call.",
        "Load the operands into L0A and L0B, and keep the result in L0C.",
    ),
    Rule(
        "cube-limit",
        "capacity",
        "A size, a step or a stride is past the call's range.",
        "Split the work into calls that are within the range.",
    ),
    Rule(
        "unit-flag",
        "misuse",
        "`Mmad` or `Fixpipe` has a `unitFlag`, and no earlier call of the other has "
        "handed its part of L0C over with a 3.",
        "Give the last `Mmad` of a result, and the last `Fixpipe` that reads it, a "
        "`unitFlag` of 3.",
    ),
    Rule(
        "unwritten-operand",
        "uninitialized",
        "Bytes that nothing wrote reach a result of the cube.",
        "Zero the tail of K, let the first `Mmad` initialise L0C, and store only the real "
        "rows and columns.",
        detail="Padding may pass through `LoadData` and `Mmad`, as long as `Fixpipe` does not "
        "store what came of it.",
    ),
)

SECTIONS = (
    Section("Within a core", "model", _WITHIN_A_CORE, suppressible=True),
    Section("The cube core", "model", _CUBE, suppressible=True),
)
