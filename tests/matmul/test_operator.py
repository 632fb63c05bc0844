"""The fused operator through the real command: what passes, what is skipped and what is refused."""

import pytest

from command import shmemtest

OPERATOR = ("--op", "all_to_all_matmul")


@pytest.mark.sweep
def test_tails_and_a_row_too_long_for_one_copy_pass_under_several_schedules():
    run = shmemtest(
        *("run", *OPERATOR, "--ranks", 2, "--dtype", "bf16,mxfp8", "--no-auto-sync"),
        *("--shape", "270x260x600,1x17x65,2x3x66000", "--iterations", 2, "--schedules", 2),
    )
    assert (run.code, run.findings, run.statuses) == (0, [], ["passed"] * 6), run.text


def test_the_deepest_ring_stays_within_the_flag_counters():
    run = shmemtest("run", *OPERATOR, "--ranks", 2, "--shape", "140x8x8", "--tile", 1, "--ring", 64)
    assert (run.code, run.findings) == (0, []), run.text


@pytest.mark.sweep
def test_the_910b_runs_16_bits_over_mte_and_skips_mxfp8_with_the_reason():
    run = shmemtest(
        *("run", *OPERATOR, "--chip", "910b", "--ranks", 3, "--dtype", "fp16,mxfp8"),
        *("--shape", "70x300x300", "--tile", 32, "--ring", 2, "--cores", 1),
    )
    assert (run.code, run.findings, run.statuses) == (0, [], ["passed", "skipped"]), run.text
    assert run.report["cases"][1]["reason"] == "the 910b has no mxfp8_e4m3"


def test_bench_gives_tflops_and_agrees_with_mpi_and_numpy():
    run = shmemtest(
        *("bench", *OPERATOR, "--ranks", 2, "-d", "fp16,mxfp8_e4m3_e5m2", "--shape", "40x50x100"),
        *("-n", 1, "-w", 0, "--vs-mpi"),
    )
    assert (run.code, run.statuses) == (0, ["passed"] * 2), run.text
    for case in run.report["cases"]:
        assert case["figures"]["mpi_time_us"] > 0
        flops = 2 * 2 * 40 * 50 * 100
        assert case["figures"]["tflop_s"] == pytest.approx(flops / case["time_us"] / 1e6, abs=1e-4)


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (("--shape", "64x64"), "--shape: '64x64' is not MxNxK"),
        (("--shape", "0x1x1"), "not between 1 and"),
        (("--count", "5"), "--count does not apply to all_to_all_matmul; give the sizes with"),
        (("--out-dtype", "int8"), "the result cannot be int8"),
        (("--shape", "1x1x2M"), "ranks times K is 8388608; the limit is 4194304"),
        (("--tile", "64", "--window", "4K"), "need a window of 32768 bytes"),
        (("--blocks", "128x256x128"), "L0B needs 131072 bytes"),
    ],
)
def test_impossible_cases_are_refused_with_the_cause(words, complaint):
    run = shmemtest("run", *OPERATOR, *words)
    assert run.code == 2
    assert complaint in run.text
