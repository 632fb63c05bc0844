import itertools

import pytest

from command import shmemtest
from shmemtest.core.chips import CHIPS
from shmemtest.core.shapes import Shape
from shmemtest.plan.tiling import plan_tiling


def plan(*words):
    return shmemtest("plan", "tiling", "--chip", "910b", "--dtype", "fp16", *words)


def sizes(run):
    return [run.report[name] for name in ("block_m", "block_n", "block_k", "l1_step")]


def test_the_910b_single_buffered():
    run = plan("--buffers", 1)
    assert (run.code, run.findings, sizes(run)) == (0, [], [128, 256, 128, 128])


def test_the_910b_double_buffered_and_how_full_that_leaves_each_memory():
    run = plan()
    assert (run.code, run.findings, sizes(run)) == (0, [], [128, 256, 64, 256])
    fullness = {line.split()[0]: line.split()[6] for line in run.text.splitlines()[1:]}
    assert fullness == {"L0A": "50%", "L0B": "100%", "L0C": "100%", "L1": "75%"}


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("blocks", "code", "rule", "words"),
    [
        ("256x256", 1, "tiling-overflow", "L0C needs 262144 bytes"),
        ("128x256x128", 1, "tiling-overflow", "L0B needs 131072 bytes"),
        ("128x256x64/512", 1, "tiling-overflow", "L1 needs 786432 bytes"),
        ("128x256x64/64", 0, "tiling-no-ping-pong", "never alternate"),
        ("100x256x64", 1, "tiling-size", "block M is 100, which is not a multiple of 16"),
    ],
)
def test_traps_are_rejected_or_flagged(blocks, code, rule, words):
    run = plan("--blocks", blocks)
    assert (run.code, run.rules) == (code, [rule]), run.text
    assert words in run.text


@pytest.mark.parametrize(
    ("words", "complaint"),
    [(("--dtype", "mxfp8"), "does not multiply mxfp8_e4m3"), (("--blocks", "7"), "'7' is not MxN")],
)
def test_bad_input_is_refused(words, complaint):
    run = plan(*words)
    assert run.code == 2
    assert complaint in run.text


def test_the_950_uses_its_larger_l0c_and_counts_the_scales_in_l1():
    tiling = plan_tiling(CHIPS["950"], "mxfp8_e4m3")
    assert (tiling.m, tiling.n, tiling.k, tiling.l1_step) == (256, 256, 128, 384)


def test_every_chosen_tiling_passes_its_own_checks_and_is_no_larger_than_the_shape_needs():
    sides = (1, 17, 100, 250, 5000)
    for chip, dtype, buffers, *shape in itertools.product(
        CHIPS.values(), ("fp16", "fp32", "mxfp8_e5m2"), (1, 2, 3), sides, sides, sides
    ):
        if chip.name == "910b" and dtype == "mxfp8_e5m2":
            continue
        tiling = plan_tiling(chip, dtype, Shape(*shape), buffers=buffers)
        assert tiling.findings() == [], tiling
        assert tiling.m < shape[0] + 16
        assert tiling.n < shape[1] + 16
