"""More ranks than a word has bits. Most tests fork C++ processes, which cost little."""

from pathlib import Path

import pytest

from command import GALLERY, line_of, lines_of, shmemtest
from shmemtest.core.options import MAX_MODEL_RANKS

SOURCE = Path(__file__).with_name("many_ranks.cpp")


def run(ranks, how):
    arguments = (ranks, "{ipport}", how)
    return shmemtest("exec", SOURCE, "-I", GALLERY, "--ranks", ranks, "--", *arguments)


@pytest.mark.parametrize("ranks", [70, pytest.param(MAX_MODEL_RANKS, marks=pytest.mark.sweep)])
def test_the_last_ranks_fault_is_found_and_no_other_rank_is_blamed(ranks):
    outcome = run(ranks, "unquiet")
    assert (outcome.code, outcome.rules) == (1, ["missing-quiet"]), outcome.text
    (finding,) = outcome.findings
    put, read = line_of(SOURCE, "udma_put_nbi"), line_of(SOURCE, "DataCopy(Tile()")
    assert lines_of(finding) == {put, read}
    assert {(at["line"], at["rank"]) for at in finding["locations"]} == {
        (put, ranks - 1),
        (read, ranks - 2),
    }


@pytest.mark.sweep
def test_the_twin_is_silent_and_every_rank_gets_its_word():
    outcome = run(70, "good")
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    assert outcome.report["cases"][0]["output"]["0"].count("received") == 70


@pytest.mark.sweep
def test_a_deadlock_is_proved_and_names_the_rank_that_stayed_away():
    outcome = run(70, "absent")
    assert outcome.code == 3, outcome.text
    message = outcome.finding("signal-wait")["message"]
    assert "rank 69 never arrived" in message
    assert "ranks 0-68, vector core 0: waiting for a SHMEM barrier" in message


@pytest.mark.sweep
def test_a_program_that_wants_more_than_the_limit_is_refused(tmp_path):
    source = tmp_path / "too_many.cpp"
    source.write_text(
        '#define OWN_MAIN\n#include "harness.h"\n'
        "int main() { aclInit(nullptr); aclrtSetDevice(0);\n"
        f'StartShmem({MAX_MODEL_RANKS + 1}, 0, "a"); }}\n'
    )
    outcome = shmemtest("exec", source, "-I", GALLERY, "--ranks", 1)
    assert outcome.code == 4
    assert f"at most {MAX_MODEL_RANKS} ranks" in outcome.finding("model-limit")["message"]


@pytest.mark.sweep
def test_an_operator_runs_and_is_verified_on_so_many_ranks():
    outcome = shmemtest("run", "--op", "all_reduce", "--ranks", 66, "--iterations", 1)
    assert (outcome.code, outcome.statuses) == (0, ["passed"]), outcome.text
