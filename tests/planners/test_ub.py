import pytest

from command import shmemtest


def plan(*words):
    return shmemtest("plan", "ub", "--chip", "910b", *words)


def test_rows_are_padded_and_share_what_is_not_reserved_among_all_buffers():
    run = plan("--columns", 1000, "--in-queues", 2, "--reserve", "4K")
    assert (run.code, run.report["tile_rows"]) == (0, 180 * 1024 // (2016 * 3 * 2))
    assert "limited by UB" in run.text


@pytest.mark.parametrize(("chip", "rows"), [("910b", 4095), ("950", 248 * 1024 // 32)])
def test_short_rows_meet_the_block_count_limit_only_where_it_is_low(chip, rows):
    run = plan("--chip", chip, "--columns", 4, "--out-queues", 0, "--buffers", 1)
    assert (run.code, run.report["tile_rows"]) == (0, rows)
    assert ("limited by blockCount" in run.text) == (chip == "910b")


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        (("--columns", "64K"), "ub-overflow"),
        (("--columns", 4, "--rows", 4096, "--out-queues", 0, "--buffers", 1), "ub-block-count"),
        (("--columns", 4, "--in-queues", 5), "ub-queue-buffers"),
    ],
)
def test_what_cannot_work_fails(words, rule):
    run = plan(*words)
    assert (run.code, run.rules) == (1, [rule]), run.text


def test_no_queues_is_a_usage_error():
    run = plan("--columns", 4, "--in-queues", 0, "--out-queues", 0)
    assert run.code == 2
    assert "at least one queue" in run.text
