"""The model's rules about a program's host code."""

from shmemtest.core.rules.rule import Rule, Section

_ON_THE_HOST = (
    Rule(
        "device-pointer",
        "out-of-bounds",
        "Host code reads or writes device memory, itself or through a call such as "
        "`memcpy` or `fread`.",
        "Work in host memory, and copy with `aclrtMemcpy`.",
    ),
    Rule(
        "pinned-race",
        "race",
        "A buffer of `aclrtMallocHost` is changed, read or freed while an asynchronous "
        "copy may be using it.",
        "Wait for the copy's stream, or for an event recorded after the copy.",
    ),
    Rule(
        "use-after-free",
        "out-of-bounds",
        "An access hits memory that was freed, or the heap of a rank that has exited.",
        "Synchronise the stream before the free, and meet the other ranks before the exit.",
        detail="The finding names the free.",
    ),
    Rule(
        "failed-allocation",
        "capacity",
        "The null pointer from a failed allocation is used.",
        "Check the result, and ask for less or make the heap larger.",
        detail="The finding gives the size that was asked for, and the room there was.",
    ),
    Rule(
        "ignored-error",
        "misuse",
        "An ACL or SHMEM call returned an error and was not made again with success, and "
        "the program still exited with 0.",
        "Check what the call returns, and stop or try again.",
        detail="It is an error for a copy or a fill. For a call that writes no memory it is a "
        "warning, because whatever depends on that call is checked when it is used.",
    ),
    Rule(
        "capture-misuse",
        "misuse",
        "A call fails because of a graph capture: it waits for a captured stream, copies "
        "synchronously in a mode that forbids that, or leaves a branch unjoined.",
        "Join every branch to the stream that began the capture, and wait or copy only "
        "after the capture has ended.",
    ),
)

SECTIONS = (Section("On the host", "model", _ON_THE_HOST, suppressible=True),)
