"""One copy of the kernel holds every fault, each switched on by its own N, to share one build."""

import shutil

import pytest

from command import line_of, lines_of, shmemtest
from shmemtest.core.resources import COLLECTIVES

# For each fault: correct text, and what replaces it. FAULT is true in that fault's case.
FAULTS = {
    "none": ("", ""),
    "flag_index": (
        "PIPE_MTE2>(ArrivedFlag(tile))",
        "PIPE_MTE2>(ArrivedFlag(tile + (FAULT ? 3 : 0)))",
    ),
    "early_reuse": ("if (tile >= plan.buffers) {", "if (tile >= plan.buffers + FAULT) {"),
    "scale_put": (
        "sender.Put(at.Incoming(at.me, 0).scales,",
        "sender.Put(at.Incoming(FAULT ? peer : at.me, 0).scales,",
    ),
    "tile_put": (
        "at.Outgoing(peer, tile).data,",
        "at.Outgoing(peer, FAULT && at.me == 2 && tile == 1 ? 0 : tile).data,",
    ),
    "scale_read": (
        "tile * plan_.tileRows * scaleRowBytes,",
        "(FAULT && source == 2 ? 0 : tile) * plan_.tileRows * scaleRowBytes,",
    ),
    "dropped_k": (
        ".From(column), plan.k);",
        ".From(column), plan.k - 64 * (FAULT && source == 1));",
    ),
    "l0b_overflow": (
        "matmul(pipe, plan.blocking);",
        "matmul(pipe, FAULT ? Blocking{16, 256, 256, 256} : plan.blocking);",
    ),
}
COLUMNS = {name: 49 + index for index, name in enumerate(FAULTS)}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broken") / "broken"
    shutil.copytree(COLLECTIVES / "all_to_all_matmul", folder)
    text = (folder / "kernel.cpp").read_text()
    for name, (correct, broken) in FAULTS.items():
        assert correct in text
        plan = "plan_" if "plan_" in correct else "plan"
        text = text.replace(correct, broken.replace("FAULT", f"({plan}.n == {COLUMNS[name]})"), 1)
    (folder / "kernel.cpp").write_text(text)
    return folder / "kernel.cpp"


@pytest.fixture(scope="module")
def found(kernel):
    """The findings of each fault, by rule."""
    shapes = {name: f"64x{columns}x256" for name, columns in COLUMNS.items()}
    run = shmemtest(
        *("run", "--op", kernel.parent, "--ranks", 3, "--dtype", "mxfp8", "--tile", 16),
        *("--ring", 2, "--iterations", 1, "--shape", ",".join(shapes.values())),
    )
    assert run.statuses == ["passed"] + ["failed"] * (len(FAULTS) - 1), run.text
    return {
        name: {finding["rule"]: finding for finding in run.findings if shape in finding["case"]}
        for name, shape in shapes.items()
    }


@pytest.mark.sweep
def test_with_no_fault_switched_on_the_copy_is_silent(found):
    assert found["none"] == {}


def test_a_mismatched_flag_index_is_a_deadlock_that_names_the_flag(found, kernel):
    (finding,) = found["flag_index"].values()
    assert finding["kind"] == "deadlock"
    assert "cross-core flag 3" in finding["message"]
    assert line_of(kernel, "PIPE_MTE2>(ArrivedFlag") in lines_of(finding)


def test_a_buffer_reused_a_round_early_is_a_race_between_the_put_and_the_cube(found, kernel):
    finding = found["early_reuse"]["buffer-reuse"]
    put = line_of(kernel, "sender.Put(at.Incoming(at.me, tile)")
    assert lines_of(finding) == {put, line_of(kernel, "matmul.Add(")}


def test_scales_put_at_the_wrong_offset_are_held_against_the_layout(found):
    message = found["scale_put"]["put-destination"]["message"]
    assert "'s scales for rank" in message
    assert "it belongs at window+" in message


def test_a_tile_sent_from_the_wrong_rows_is_traced_to_them(found):
    assert "rank 2's tile 1 for rank" in found["tile_put"]["put-source"]["message"]
    message = found["tile_put"]["output-misplaced"]["message"]
    assert "tile 1 (rows 16 to 31, ring buffer 1)" in message
    assert "source rank 2's term uses the elements of tile 0" in message


def test_scales_read_at_the_wrong_offset_name_the_tile_and_the_source_rank(found):
    message = found["scale_read"]["output-misplaced"]["message"]
    assert "rank 0's tile 1 " in message
    assert "source rank 2's term uses the scales of tile 0" in message
    assert "cosine 0." in message
    assert "NRMSE 0." in message


def test_a_dropped_block_of_k_is_named(found):
    message = found["dropped_k"]["output-term-missing"]["message"]
    assert "K 192 to 255 of source rank 1's term is missing" in message


def test_an_l0b_overflow_gives_the_sizes_and_the_line(found, kernel):
    finding = found["l0b_overflow"]["local-overflow"]
    assert "unwritten-operand" not in found["l0b_overflow"]
    assert "L0B to 131072 bytes; the 950 has 65536" in finding["message"]
    assert lines_of(finding) == {line_of(kernel, "matmul(pipe")}
