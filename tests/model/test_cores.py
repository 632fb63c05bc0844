"""A card's cores: how many each part has, and launches of more blocks than that."""

import pytest

from command import GALLERY, lines_of, run_program, shmemtest, write_program
from shmemtest.core.chips import find_chip

FAULTS = GALLERY.parents[1] / "tests" / "faults"
NUMBER_THE_BLOCKS = """\
    Duplicate(Tile<int32_t>(), int32_t(GetBlockIdx() + GetBlockNum()), 8);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<int32_t>(b.output)[GetBlockIdx() * 8], Tile<int32_t>(), 8);"""
READ_THE_NUMBERS = """LAUNCH
    static int32_t numbers[500][8];
    CHECK(aclrtSynchronizeStream(rank.stream));
    CHECK(aclrtMemcpy(numbers, sizeof numbers, rank.buffers.output, sizeof numbers,
                      ACL_MEMCPY_DEVICE_TO_HOST));
    for (int block = 0; block < 500; ++block) CHECK(numbers[block][7] != block + 500);"""


@pytest.mark.parametrize(
    ("name", "cores"),
    [
        ("910b", (20, 40)),
        ("910B2", (24, 48)),
        ("Ascend910B4-1", (20, 40)),
        ("950", (28, 56)),
        ("Ascend950PR_958b", (32, 64)),
        ("950dt_95a1", (36, 72)),
        ("Ascend950PR_950z", (4, 8)),
    ],
)
def test_each_part_has_its_own_cores_and_can_be_named_again(name, cores):
    chip = find_chip(name)
    assert (chip.cube_cores, chip.vector_cores) == cores
    assert find_chip(chip.option) == chip


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(("chip", "status"), [("910b", "skipped"), ("910b1", "passed")])
def test_a_case_runs_only_on_a_part_that_has_its_cores(chip, status):
    run = shmemtest("run", "--op", "all_gather", "--ranks", 2, "--cores", 48, "--chip", chip)
    assert run.statuses == [status], run.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize("options", [(), ("--no-check",)])
def test_blocks_that_never_meet_may_outnumber_the_cores(tmp_path, options):
    program = write_program(tmp_path, NUMBER_THE_BLOCKS, blocks=500, host=READ_THE_NUMBERS)
    run = run_program(program, *options)
    assert (run.code, run.findings) == (0, []), run.text


def test_taking_turns_on_a_core_does_not_order_two_blocks(tmp_path):
    store = "if (GetBlockIdx() % 70 == 0) DataCopy(Global(b.output), Tile(), 32);"
    kernel = f"Duplicate(Tile<int32_t>(), 1, 8); Order<HardEvent::V_MTE3>();\n{store}"
    run = run_program(write_program(tmp_path, kernel, blocks=71))
    assert lines_of(run.finding("memory-race")) == {4}


def test_a_shared_barrier_names_both_streams():
    run = run_program(FAULTS / "ranks" / "barrier_on_two_streams.cpp")
    message = run.finding("shared-barrier")["message"]
    assert "kernel on stream 1" in message
    assert "kernel on stream 2" in message


def test_a_handover_is_advised_only_the_flush_that_it_lacks():
    run = run_program(FAULTS / "ranks" / "queue_counters_stale.cpp")
    fix = run.finding("shared-udma-queue")["fix"]
    assert fix.count("aclshmem_quiet") == 1
    assert "before " in fix
    assert "SyncAll" not in fix
