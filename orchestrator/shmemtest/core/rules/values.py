"""The rules about an operator's layout, its puts and its output."""

from shmemtest.core.rules.rule import Rule, Sample, Section

_LAYOUTS = (
    Rule(
        "layout-overlap",
        "wrong-offset",
        "Two regions of the declared layout share bytes of the window.",
        "Correct the offsets or the lengths in `layout()`.",
    ),
    Rule(
        "layout-overrun",
        "wrong-offset",
        "A region of the declared layout ends past the window.",
        "Correct the region, or `window_bytes()`.",
    ),
    Rule(
        "layout-gap",
        "wrong-offset",
        "The declared layout does not fill the window exactly.",
        "Correct the offsets, or declare the unused bytes as a gap.",
    ),
    Rule(
        "layout-source",
        "wrong-offset",
        "A declared put does not come from another rank, or reads outside its source buffer.",
        "Correct the source rank or the source offset in `layout()`.",
    ),
    Rule(
        "heap-too-small",
        "capacity",
        "The window, with any symmetric buffers, does not fit the symmetric heap.",
        "Raise `--heap`, or use a smaller `--window`.",
    ),
)

_PUTS = (
    Rule(
        "put-destination",
        "wrong-offset",
        "A put lands at another offset than the layout says.",
        "Correct the destination offset.",
        example=Sample(
            "aclshmemx_udma_put_nbi(window + peer * bytes, input + peer * bytes, scratch, "
            "bytes, peer);",
            "aclshmemx_udma_put_nbi(window + me * bytes, input + peer * bytes, scratch, "
            "bytes, peer);",
        ),
    ),
    Rule(
        "put-source",
        "wrong-offset",
        "A put reads from another offset than the layout says.",
        "Correct the source offset.",
        example=Sample(
            "aclshmemx_udma_put_nbi(window + me * bytes, input + me * bytes, scratch, "
            "bytes, peer);",
            "aclshmemx_udma_put_nbi(window + me * bytes, input + peer * bytes, scratch, "
            "bytes, peer);",
        ),
    ),
    Rule(
        "put-length",
        "wrong-offset",
        "A put's length differs from the layout's.",
        "Correct the length.",
        example=Sample(
            "aclshmemx_udma_put_nbi(window + me * bytes, input + peer * bytes, scratch, "
            "bytes + 32, peer);",
            "aclshmemx_udma_put_nbi(window + me * bytes, input + peer * bytes, scratch, "
            "bytes, peer);",
        ),
    ),
    Rule(
        "put-missing",
        "wrong-offset",
        "Bytes that the layout plans are never put.",
        "Send them, including a last piece that is shorter than the others.",
        example=Sample(
            "for (int piece = 0; piece < bytes / kPiece; ++piece) Send(piece);",
            "for (int piece = 0; piece < CeilDiv(bytes, kPiece); ++piece) Send(piece);",
        ),
    ),
    Rule(
        "put-unplanned",
        "wrong-offset",
        "A put is not in the layout.",
        "Correct the put, or `layout()` in `spec.py`.",
    ),
    Rule(
        "peer-outside-call",
        "race",
        "A kernel uses a peer's symmetric input or output while that peer may be outside the call.",
        "Meet the peer before the first access. After the last, wait until it is complete, and "
        "meet the peer again.",
        detail="Before the call, the peer may still be writing its input or reading its last "
        "output. After the call, it may read its output and change its input.",
        example=Sample(
            "sender.Put(output + me * bytes, input, bytes, peer);\nsender.Quiet(peer);\n"
            "team.Barrier();",
            "team.Barrier();\nsender.Put(output + me * bytes, input, bytes, peer);\n"
            "sender.Quiet(peer);\nteam.Barrier();",
        ),
        page="operators.md#symmetric-buffers",
    ),
)

_OUTPUTS = (
    Rule(
        "output-misplaced",
        "wrong-offset",
        "The output holds bytes that belong elsewhere.",
        "Check the offsets of the block that the finding names.",
        example=Sample(
            "Copy(output + me * bytes, window + peer * bytes, bytes);",
            "Copy(output + peer * bytes, window + peer * bytes, bytes);",
        ),
    ),
    Rule(
        "output-shifted",
        "wrong-offset",
        "The output holds the right data, moved by some bytes.",
        "Look for an offset that is wrong by that much, such as elements taken for bytes.",
    ),
    Rule(
        "output-never-written",
        "wrong-value",
        "A part of the output still holds poison.",
        "Write every byte of the output, including the tail and the rank's own block.",
    ),
    Rule(
        "output-from-unwritten",
        "wrong-value",
        "The output was made from memory that nothing had written.",
        "Wait until the data has arrived, and read it from the offset that it was put to.",
    ),
    Rule(
        "output-stale",
        "wrong-value",
        "The output holds the data of another iteration.",
        "Wait for this iteration's data, and do not refill a window that a peer still reads.",
    ),
    Rule(
        "output-term-missing",
        "wrong-value",
        "A reduction left a rank out.",
        "Check the bounds of the loop over ranks.",
        example=Sample(
            "for (int rank = 1; rank < ranks - 1; ++rank) Add(sum, sum, Load(rank), count);",
            "for (int rank = 1; rank < ranks; ++rank) Add(sum, sum, Load(rank), count);",
        ),
    ),
    Rule(
        "output-term-wrong",
        "wrong-value",
        "In a matrix product, one source rank's term is scaled, or is wrong in another way.",
        "Check that rank's operands and scales, and that its term is added once.",
    ),
    Rule(
        "output-nan",
        "wrong-value",
        "The output holds a NaN, and matches nothing known.",
        "Look for an operand that was not loaded, or that was read as the wrong type.",
    ),
    Rule(
        "output-mismatch",
        "wrong-value",
        "The output is wrong, and matches nothing known.",
        "Fix the other findings first. Then try the smallest count and the fewest ranks "
        "that still fail.",
    ),
    Rule(
        "output-tolerance",
        "wrong-value",
        "The output is further from the reference than the case's tolerance allows.",
        "Accumulate in a wider type. If the algorithm cannot do better, raise `rtol` or `atol`.",
    ),
    Rule(
        "output-golden",
        "wrong-value",
        "The output differs from the case's golden file.",
        "Check that the golden file was made from the same inputs, type and number of ranks.",
    ),
    Rule(
        "output-guard",
        "out-of-bounds",
        "Bytes before or after the output changed.",
        "Copy the tail with its exact length, as `DataCopyPad` does.",
    ),
    Rule(
        "input-changed",
        "wrong-value",
        "The kernel wrote to its input.",
        "Keep intermediate results in the window or in the output.",
    ),
    Rule(
        "ranks-differ",
        "wrong-value",
        "Outputs that must have the same bits on every rank do not.",
        "Reduce in the same order on every rank, or reduce each part once and share the result.",
    ),
    Rule(
        "differs-from-mpi",
        "wrong-value",
        "Under `bench --vs-mpi`, the output differs from that of MPI's own collective.",
        "Run the case with `shmemtest run`, and check `run_with_mpi()` in `spec.py`.",
    ),
    Rule(
        "regression",
        "performance",
        "Under `bench --baseline`, a size is slower than before by more than the threshold.",
        "Look at what has changed since the baseline, and at what else the machine was doing.",
        page="bench.md#comparing-with-an-earlier-run",
    ),
    Rule(
        "slow-collective",
        "performance",
        "A collective's bus bandwidth is under `--min-busbw`.",
        "Look at what the links share, such as a switch, and at what else the machine was doing.",
        page="bench.md#comparing-with-an-earlier-run",
    ),
    Rule(
        "unexpected-pass",
        "misuse",
        "A case that is marked `xfail` passed.",
        "Remove the `xfail` from the suite.",
    ),
    Rule(
        "missing-barrier",
        "race",
        "`bisect` found that a barrier at this place cures the failure.",
        "Apply the patch. Then narrow each barrier to the edge that is needed.",
        page="bisect.md",
    ),
)

SECTIONS = (
    Section(
        "Layouts",
        "launcher",
        _LAYOUTS,
        introduction="The layout in an operator's `spec.py` is checked before anything runs.",
    ),
    Section(
        "Puts",
        "launcher",
        _PUTS,
        introduction="On the model, each put of an operator is compared with its layout.",
        suppressible=True,
    ),
    Section(
        "Outputs",
        "launcher",
        _OUTPUTS,
        introduction="A wrong output is traced back to where its bytes came from, and the rule "
        "says what was found.",
    ),
)
