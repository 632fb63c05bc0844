"""What the model assumes, blames and admits, and how its memory grows."""

from pathlib import Path

import pytest

from command import line_of, lines_of, run_program

SOURCE = Path(__file__).with_name("protocols.cpp")


def run(name, *options, size=0, **keywords):
    return run_program(SOURCE, *options, arguments=[name, size], **keywords)


def test_a_program_that_counts_on_a_zeroed_heap_gets_one_finding_that_names_the_option():
    outcome = run("zeroed", "--schedules", 3)
    assert (outcome.code, outcome.rules) == (1, ["never-written"]), outcome.text
    [finding] = outcome.findings
    assert lines_of(finding) == {line_of(SOURCE, "ACLSHMEM_SIGNAL_ADD")}
    assert "--zero-heap" in finding["fix"]
    assert f"protocols.cpp:{line_of(SOURCE, 'aclshmem_align')} " in finding["fix"]


def test_with_the_option_it_passes_and_the_report_says_what_was_assumed():
    outcome = run("zeroed", "--zero-heap")
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    assert "--zero-heap zeroed every symmetric allocation" in outcome.text


@pytest.mark.parametrize(("wanted", "undecided"), [(5, True), (95, False)])
def test_a_wait_that_a_forgotten_value_may_end_is_undecided(wanted, undecided):
    outcome = run("run-ahead", size=wanted)
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    wait = f"protocols.cpp:{line_of(SOURCE, 'the late wait')} was written more often"
    assert (wait in " ".join(outcome.text.split())) == undecided, outcome.text


def test_a_wait_for_a_cores_own_signal_is_not_blamed():
    outcome = run("self-signalled")
    assert outcome.rules == ["memory-race"], outcome.text
    assert "nothing orders the two cores" in outcome.findings[0]["message"], outcome.text


def test_a_deadlock_says_so_if_the_model_could_not_queue_a_call():
    outcome = run("held-call", "--ranks", 1, size=256)
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    outcome = run("held-call", "--ranks", 1, size=257)
    assert outcome.rules == ["unset-flag"], outcome.text
    assert "a card goes on" in outcome.findings[0]["message"]


def test_the_checkers_memory_is_flat_over_rounds():
    """At 250 bytes a round, these would outgrow the limit."""
    outcome = run("rounds", size=4000, env={"SHMEMTEST_CHECKER_MEMORY": "1M"})
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


def test_it_is_flat_too_if_each_round_has_bytes_of_its_own():
    """At 600 bytes a round on each rank, these would outgrow the limit."""
    outcome = run("pieces", size=4000, env={"SHMEMTEST_CHECKER_MEMORY": "4M"})
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
