"""Seeds, the trace, and the model's own limits."""

import json

import pytest

from command import run_program, shmemtest, write_program

CASE = ("run", "--op", "all_reduce", "--ranks", 3, "--count", 5000, "--window", "4K")


def trace_of(tmp_path, seed):
    path = tmp_path / "trace.json"
    assert shmemtest(*CASE, "--seed", seed, "--trace", path).code == 0
    return json.loads(path.read_text())["traceEvents"]


def order_of(events):
    return [(e["pid"], e["tid"], e["name"], e["args"]) for e in events if e["ph"] == "X"]


@pytest.mark.sweep
def test_a_seed_replays_the_same_events_and_another_seed_does_not(tmp_path):
    first = order_of(trace_of(tmp_path, 5))
    assert len(first) > 1000
    assert [order_of(trace_of(tmp_path, 5)) for _ in range(2)] == [first, first]
    assert order_of(trace_of(tmp_path, 6)) != first


def test_trace_has_a_track_per_pipe_and_arrows_for_puts_and_flags(tmp_path):
    events = trace_of(tmp_path, 1)
    tracks = {(e["pid"], e["args"]["name"]) for e in events if e["name"] == "thread_name"}
    assert {(2, f"vector core 0 {pipe}") for pipe in ("S", "V", "MTE2", "MTE3")} <= tracks
    starts = {e["id"]: e for e in events if e["ph"] == "s"}
    ends = {e["id"]: e for e in events if e["ph"] == "f"}
    assert starts.keys() == ends.keys()
    assert {arrow["name"] for arrow in starts.values()} == {"put", "flag"}
    for key, start in starts.items():
        assert start["ts"] < ends[key]["ts"]
        assert (start["pid"] != ends[key]["pid"]) == (start["name"] == "put")


@pytest.mark.sweep
def test_checker_that_runs_out_of_memory_says_so_and_does_not_pass():
    outcome = shmemtest(*CASE, env={"SHMEMTEST_CHECKER_MEMORY": "8K"})
    assert (outcome.code, outcome.statuses) == (4, ["failed"])
    assert "checking stopped" in outcome.finding("model-limit")["message"]


@pytest.mark.sweep
def test_checker_memory_does_not_grow_with_the_iterations():
    outcome = shmemtest(*CASE, "--iterations", 900, env={"SHMEMTEST_CHECKER_MEMORY": "1536K"})
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


@pytest.mark.sweep
def test_a_put_lands_late_so_that_a_missing_quiet_reads_old_bytes(tmp_path):
    source = write_program(
        tmp_path,
        """aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());
        if (b.fixed) aclshmemx_udma_quiet(Peer());
        aclshmem_barrier_all();
        printf("saw %d\\n", b.window[0]);""",
    )
    assert "[rank 0] saw 0" in run_program(source).text
    assert "[rank 0] saw 2" in run_program(source, arguments=["fixed"]).text
