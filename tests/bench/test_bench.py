import csv
import json
import os
import shlex
import statistics
from unittest.mock import Mock

import numpy as np
import pytest

from command import shmemtest
from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.sites import Sites
from shmemtest.bench.baseline import Baseline, EarlierCase, EarlierReport
from shmemtest.bench.bench_run import Bench
from shmemtest.bench.options import Sweep
from shmemtest.bench.sweep import sizes
from shmemtest.core.cases import Case
from shmemtest.core.resources import COLLECTIVES
from shmemtest.core.results import CaseResult
from shmemtest.protocol.orders import CaseDone, Measured, Timing
from shmemtest.rank.binding import bound_to_own_cpus, share_of
from shmemtest.rank.timed_run import TimedRun
from shmemtest.report import kinds
from shmemtest.runner.suite_run import Trial

QUICK = ("--ranks", 4, "-n", 3, "-w", 1)


def test_sweeps():
    assert sizes(8, 128, 1 << 20, 4) == [8, 32, 128]
    assert sizes(0, 4, 1, 2) == [0, 1, 2, 4]
    assert sizes(10, 35, 10, None) == [10, 20, 30]
    assert (sizes(8, 32, 0, None), sizes(8, 32, 0, 2)) == ([8], [8, 16, 32])


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("op", "size", "count", "factor"),
    [
        ("all_reduce", 1000, 500, 1.5),
        ("all_gather", 960, 120, 0.75),
        pytest.param("reduce_scatter", 960, 120, 0.75, marks=pytest.mark.sweep),
        pytest.param("all_to_all", 960, 120, 0.75, marks=pytest.mark.sweep),
    ],
)
def test_sizes_counts_and_bus_factors_are_those_of_nccl_tests(op, size, count, factor):
    outcome = shmemtest(
        "bench", "--op", op, *QUICK, "-b", 1000, "-e", "1M", "-f", 1000, "-d", "half"
    )
    first, last = outcome.report["cases"]
    assert (outcome.code, first["bytes"], first["figures"]["count"]) == (0, size, count)
    figures = last["figures"]
    assert figures["algbw_gb_s"] == pytest.approx(last["bytes"] / last["time_us"] / 1e3, rel=0.01)
    assert figures["busbw_gb_s"] == pytest.approx(factor * figures["algbw_gb_s"], rel=0.01)
    assert 0 < figures["p50_us"] <= figures["p99_us"]
    header = next(line for line in outcome.text.splitlines() if "busbw" in line)
    speeds = ["time", "algbw", "busbw", "#wrong"]
    assert header.split()[1:14] == ["size", "count", "type", "redop", "root", *speeds, *speeds]
    assert (figures["in_place_wrong"], len(last["rank_times_us"])) == (0, 4)
    keys = ("busbw_gb_s", "in_place_busbw_gb_s")
    mean = statistics.fmean(case["figures"][key] for case in (first, last) for key in keys)
    assert f"# Avg bus bandwidth    : {mean:g}" in outcome.text
    assert "no NPU was used" in outcome.text


@pytest.mark.sweep
def test_wrong_results_are_counted_even_without_extra_checks():
    outcome = shmemtest(
        "bench", "--op", "all_gather", *QUICK, "-b", "4K", "-c", 0, "--inject", "corrupt-link:1:2"
    )
    assert (outcome.code, outcome.report["cases"][0]["figures"]["wrong"]) == (1, 1)


@pytest.mark.sweep
def test_baseline_and_its_rerun_line(tmp_path):
    words = ("bench", "--ranks", 2, "-n", 3, "-w", 1, "-b", "4K")
    report, path = shmemtest(*words).report, tmp_path / "old.json"

    def against(**change):
        path.write_text(json.dumps(report | change))
        return shmemtest(*words, "--baseline", path)

    def of_release_0_1(time):
        case = {
            "id": "all_reduce[ranks=2,fp32,count=1024,sum]",
            "status": "passed",
            "time_us": time,
        }
        return [case | {"figures": {"p50_us": time, "p99_us": time}}]

    passed = against(cases=of_release_0_1(1e9))
    assert (passed.code, passed.report["cases"][0]["figures"]["baseline_time_us"]) == (0, 1e9)
    regressed = against(cases=of_release_0_1(1e-3))
    assert (regressed.code, regressed.finding("regression")["kind"]) == (1, "performance")
    assert shmemtest(*shlex.split(regressed.report["cases"][0]["rerun"])[1:]).rules == [
        "regression"
    ]
    assert "has none of these cases" in against(cases=[]).report["error"]
    assert "is from back end ascend" in against(backend="ascend").report["error"]
    assert against(cases=3).code == 2


def judged(earlier_times, *runs):
    """The rules that a size breaks, and how many of the runs it took to say so."""
    case = Case(str(COLLECTIVES / "all_reduce"), 1, "fp32", 4, "sum")
    earlier = EarlierCase(
        id=case.id, status="passed", time_us=1, figures={"p75_us": np.percentile(earlier_times, 75)}
    )
    report = EarlierReport(format=1, command="bench", backend="cpu", chip="950", cases=[earlier])
    waiting, evidence = list(runs), Evidence(Sites())

    class Ranks:
        def run(self, *_, **__):
            return [CaseDone(mismatch=None, measured=Measured(times_us=tuple(waiting.pop(0))))]

    bench = Bench([], Sweep(in_place_too=False), Baseline(report, "old.json", 10))
    bench._measure(Trial(Ranks(), case, None, 1, evidence, CaseResult(case.id, case.op, 1)))
    return [finding.rule for finding in evidence.findings()], len(runs) - len(waiting)


def test_a_regression_is_measured_again_and_allows_for_the_spread(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    steady, slower = [100.0] * 20, [115.0] * 20
    assert judged(steady, *[slower] * 6) == (["regression"], 6)
    assert judged(steady, slower, slower, steady) == ([], 3)
    assert judged(steady, [100.0] * 8 + [9000.0] * 12) == ([], 1)
    noise = np.random.default_rng(1)
    for _ in range(100):
        earlier, *runs = noise.lognormal(5, 1, (7, 20)).tolist()
        assert judged(earlier, *runs)[0] == []


def test_a_script_of_hccl_test_or_nccl_tests_runs(tmp_path):
    table = tmp_path / "table.csv"
    words = "-p 3 -g 1 -r 2 -o avg -i 0 -b 4K -e 64K -n 2 -w 0 -d uint8,double,fp8e4m3 --by-rank"
    outcome = shmemtest("bench", "--op", "broadcast", *words.split(), "--csv", table)
    assert outcome.statuses == ["passed"] * 3, outcome.text
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [(r["type"], r["ranks"], r["size"], r["root"], r["in_place_wrong"]) for r in rows] == [
        (dtype, "3", "4096", "2", "0") for dtype in ("uint8", "fp64", "fp8_e4m3")
    ]
    assert outcome.text.count("own put (us), ranks 0-2:") == 3
    assert kinds.CSV.recognises(table.read_bytes())
    assert not kinds.CSV.recognises(b"op,ranks\nmine,8\n")


@pytest.mark.sweep
def test_a_straggler_is_named():
    words = ("-b", "64K", "-e", "256K", "-f", 2, "-o", "avg", "-r", 0, "--inject", "slow-rank:2")
    outcome = shmemtest("bench", *QUICK, *words)
    assert outcome.code == 0, outcome.text
    assert "straggler: of 4 ranks, rank 2 took" in outcome.text


def test_registering_symmetric_buffers_times_both_placements():
    words = ("--op", "all_to_all", "--ranks", 2, "-n", 2, "-w", 0, "-b", "4M", "-R", 2)
    outcome = shmemtest("bench", *words)
    (case,) = outcome.report["cases"]
    assert (outcome.code, case["id"]) == (0, "all_to_all[ranks=2,fp32,count=524288,symmetric]")
    assert (case["figures"]["wrong"], case["figures"]["in_place_wrong"]) == (0, 0)
    assert "# all_to_all, 2 ranks, symmetric buffers," in outcome.text


def test_timed_ranks_share_the_cpus_evenly_and_get_them_all_back():
    assert [share_of({1, 3, 5, 7, 9}, rank, 2) for rank in range(2)] == [{1, 5, 9}, {3, 7}]
    assert [share_of({0, 1}, rank, 4) for rank in range(4)] == [{0}, {1}, {0}, {1}]
    assert share_of({0, 1}, 2, 3) == {0, 1}
    allowed = os.sched_getaffinity(0)
    with bound_to_own_cpus(0, len(allowed)):
        assert os.sched_getaffinity(0) == {min(allowed)}
    assert os.sched_getaffinity(0) == allowed


def test_mpi_is_timed_with_no_heartbeat_between_its_calls():
    events = []
    run = object.__new__(TimedRun)
    run.case = Case(str(COLLECTIVES / "all_gather"), 2, "int8", 4)
    run.output_bytes, run.mismatch = 8, None
    run.world = Mock(**{"communicator.Barrier": lambda: events.append("start")})
    run.operator = Mock(run_with_mpi=lambda *_: events.append("call"))
    run.session = Mock(on_model=False, download=lambda *_: np.zeros(8, np.uint8))
    run.make_input = lambda _: np.zeros(4, np.uint8)
    run.report_stage = lambda _: events.append("heartbeat")
    run._time_mpi(Mock(), Timing(warmup=0, calls=101, checks=0, vs_mpi=True))
    assert events == ["heartbeat", "start", *["call"] * 100, "heartbeat", "start", "call"]


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    "words",
    [
        ("-b", "2M", "-e", "1M"),
        ("-b", "1", "-e", "1G", "-i", "1"),
        ("-b", "x"),
        ("-g", 8),
        ("-R", 3),
        ("-R", 0, "--symmetric"),
    ],
)
def test_impossible_sweep(words):
    assert shmemtest("bench", *words).code == 2
