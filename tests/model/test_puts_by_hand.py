"""A kernel that copies into a peer's heap itself is held against its layout like any other."""

import pytest

from command import line_of, lines_of, shmemtest

PUT = "sender.Put(window + me * slotBytes, input + done, bytes, peer);"
BY_HAND = """AscendC::LocalTensor<uint8_t> tile(AscendC::TPosition::VECIN, 200 << 10, 4096);
    LoadTile(tile, input + done, bytes);
    AscendC::PipeBarrier<PIPE_ALL>();
    StoreTile((GM_ADDR)aclshmem_ptr(window + SLOT * slotBytes, peer), tile, bytes);
    AscendC::PipeBarrier<PIPE_ALL>();"""


def run(folder):
    return shmemtest("run", "--op", folder, "--ranks", 2, "--dtype", "fp16", "--count", 1001)


@pytest.mark.sweep
def test_the_right_slot_passes(copy_operator):
    outcome = run(copy_operator("all_gather", {PUT: BY_HAND.replace("SLOT", "me")}))
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


@pytest.mark.sweep
def test_the_wrong_slot_is_named_with_its_line(copy_operator):
    folder = copy_operator("all_gather", {PUT: BY_HAND.replace("SLOT", "peer")})
    found = run(folder).finding("put-destination")
    assert lines_of(found) == {line_of(folder / "kernel.cpp", "StoreTile")}
