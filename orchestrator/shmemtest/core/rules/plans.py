"""The rules of `shmemtest plan`."""

from shmemtest.core.rules.rule import Rule, Sample, Section

_PLANS = (
    Rule(
        "tiling-overflow",
        "capacity",
        "L0A, L0B, L0C or L1 is too small for the blocks.",
        "Use smaller blocks, a shorter L1 step, or fewer buffers.",
        example=Sample(
            "shmemtest plan tiling --chip 910b --dtype fp16 --blocks 128x256x128",
            "shmemtest plan tiling --chip 910b --dtype fp16 --blocks 128x256x64",
        ),
    ),
    Rule(
        "tiling-size",
        "misuse",
        "A size is not whole fractals (64 of K for MXFP8) or is too long for `LoadData`, "
        "or the step is not whole blocks.",
        "Use the nearest size, which the finding gives.",
        example=Sample(
            "shmemtest plan tiling --chip 910b --dtype fp16 --blocks 100x256x64",
            "shmemtest plan tiling --chip 910b --dtype fp16 --blocks 112x256x64",
        ),
    ),
    Rule(
        "tiling-no-ping-pong",
        "misuse",
        "The L1 step holds one block of K, so within a step the L0 buffers never alternate.",
        "Make the step at least two blocks of K.",
        severity="warning",
        example=Sample(
            "shmemtest plan tiling --chip 910b --dtype fp16 --blocks 128x256x64/64",
            "shmemtest plan tiling --chip 910b --dtype fp16 --blocks 128x256x64/128",
        ),
    ),
    Rule(
        "ub-overflow",
        "capacity",
        "The rows, or even one row, do not fit UB.",
        "Use fewer or shorter rows, or fewer buffers.",
        example=Sample(
            "shmemtest plan ub --chip 910b --dtype fp16 --columns 1000 --rows 32",
            "shmemtest plan ub --chip 910b --dtype fp16 --columns 1000 --rows 16",
        ),
    ),
    Rule(
        "ub-block-count",
        "capacity",
        "There are more rows than `blockCount` takes: 4095 on the 910B, and 65535 on the 950.",
        "Use fewer rows in a tile.",
        example=Sample(
            "shmemtest plan ub --chip 910b --dtype fp16 --columns 16 --rows 4096",
            "shmemtest plan ub --chip 910b --dtype fp16 --columns 16 --rows 1024",
        ),
    ),
    Rule(
        "ub-queue-buffers",
        "capacity",
        "There are more than 8 queue buffers at one position.",
        "Merge queues, or use fewer buffers.",
        example=Sample(
            "shmemtest plan ub --chip 910b --dtype fp16 --columns 16 --in-queues 5",
            "shmemtest plan ub --chip 910b --dtype fp16 --columns 16 --in-queues 4",
        ),
    ),
)

SECTIONS = (
    Section("Plans", "launcher", _PLANS, introduction="The [planners](planners.md) report these."),
)
