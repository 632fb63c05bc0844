"""The rules about runs that do not come to a good end."""

from shmemtest.core.rules.rule import Rule, Sample, Section

_DEADLOCKS = (
    Rule(
        "unset-flag",
        "deadlock",
        "A `WaitFlag` has no `SetFlag`.",
        "Set the flag before waiting for it, with the same edge and id.",
    ),
    Rule(
        "queue-starved",
        "deadlock",
        "An `AllocTensor` or a `DeQue` can never be served.",
        "Pair each `AllocTensor` with a `FreeTensor`, and each `DeQue` with an `EnQue`.",
    ),
    Rule(
        "cross-core-wait",
        "deadlock",
        "A cross-core flag never rises.",
        "Use the same id and mode on both sides, and as many sets as waits.",
    ),
    Rule(
        "signal-wait",
        "deadlock",
        "A word never takes the value that is waited for, or has gone past it.",
        "Check that the writer runs, and sends the value that is waited for.",
        example="both_wait_first",
    ),
    Rule(
        "sync-all",
        "deadlock",
        "A core never reaches `SyncAll`.",
        "Make every core of the kernel call it, the same number of times.",
    ),
    Rule(
        "barrier",
        "deadlock",
        "A core or a rank never reaches a SHMEM barrier.",
        "Make every core of every rank call it, the same number of times.",
    ),
    Rule(
        "host-collective",
        "deadlock",
        "A host never reaches a collective call of SHMEM's, or a barrier or an all-to-all "
        "collective of MPI's.",
        "Make every rank make the same collective calls.",
    ),
    Rule(
        "stuck",
        "deadlock",
        "Everything waits, in a way that no other rule names.",
        "Follow the waits that the report lists, to the one that nothing can end.",
    ),
)

_DEATHS = (
    Rule(
        "timeout",
        "timeout",
        "Nothing made progress in time or, under `exec --timeout`, the program did not end.",
        "If it is only slow, raise `--timeout`. Otherwise find out why nothing writes "
        "what is polled.",
        detail="On the model, the report names the address that a loop polls.",
        example=Sample(
            "// No rank sets the flag.\nwhile (*flag == 0) FlushLine(flagTensor);",
            "aclshmemx_signal_op(flag, 1, ACLSHMEM_SIGNAL_SET, peer);\n"
            "while (*flag == 0) FlushLine(flagTensor);",
        ),
    ),
    Rule(
        "host-silent",
        "timeout",
        "A machine stopped answering. The run ends there.",
        "Check its power and its network.",
    ),
    Rule(
        "signal",
        "crash",
        "A rank was killed by a signal.",
        "Look at the line that the finding names, or run that rank under `exec --gdb RANK`.",
        example=Sample("int* counts = nullptr;\ncounts[0] = 1;", "int counts[1];\ncounts[0] = 1;"),
    ),
    Rule(
        "exit-status",
        "crash",
        "A program exited with a failure, or a rank left during a case.",
        "Read the rank's output, which the report keeps.",
    ),
    Rule(
        "lost",
        "crash",
        "A rank vanished, was killed, or was left waiting by another rank that failed first.",
        "Look for an earlier failure, and check whether the machine ran out of memory.",
    ),
    Rule(
        "unfinished-kernel",
        "misuse",
        "A program exits while a kernel that it launched is queued or running.",
        "Call `aclrtSynchronizeStream` before the exit, and check what it returns.",
        example=Sample(
            "kernel<<<1, nullptr, stream>>>(buffers);\nreturn 0;",
            "kernel<<<1, nullptr, stream>>>(buffers);\nreturn aclrtSynchronizeStream(stream);",
        ),
    ),
    Rule(
        "call-failed",
        "crash",
        "An ACL or SHMEM call that shmemtest itself made returned an error.",
        "Look up the error's code. If no kernel was running, run `shmemtest doctor`.",
        detail="It is a crash if a kernel was being launched or was running, and otherwise a "
        "fault of the environment.",
        other_kinds=("environment",),
    ),
    Rule(
        "out-of-memory",
        "environment",
        "The case does not fit the machine's memory.",
        "Use a smaller count, or fewer ranks.",
    ),
)

_LIMITS = (
    Rule(
        "model-limit",
        "environment",
        "A limit of the model stopped the run, which does not pass.",
        "Stay within the limit that the finding names, or run this case on a card.",
        page="model.md#limits",
    ),
)

SECTIONS = (
    Section(
        "Deadlocks",
        "launcher",
        _DEADLOCKS,
        introduction="A deadlock is proved when every host and core waits inside the API and "
        "nothing is pending. The report lists what each waits for, and what the others have done. "
        "The rule names the most telling wait, and may also be `cores-contended`.",
    ),
    Section(
        "Timeouts and deaths",
        "launcher",
        _DEATHS,
    ),
    Section(
        "Limits of the model",
        "model",
        _LIMITS,
    ),
)
