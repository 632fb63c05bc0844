import json

import pytest

from command import shmemtest
from shmemtest.bench.sweep import sizes

QUICK = ("--ranks", 4, "-n", 3, "-w", 1)


def test_sweeps():
    assert sizes(8, 128, 1 << 20, 4) == [8, 32, 128]
    assert sizes(0, 4, 1, 2) == [0, 1, 2, 4]
    assert sizes(10, 35, 10, None) == [10, 20, 30]


@pytest.mark.parametrize(
    ("op", "size", "count", "factor"),
    [
        ("all_reduce", 1000, 500, 1.5),
        ("all_gather", 960, 120, 0.75),
        ("reduce_scatter", 960, 120, 0.75),
        ("all_to_all", 960, 120, 0.75),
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
    assert header.split()[1:9] == [
        "size",
        "count",
        "type",
        "redop",
        "time",
        "algbw",
        "busbw",
        "#wrong",
    ]
    assert "no NPU was used" in outcome.text


def test_wrong_results_are_counted_even_without_extra_checks():
    outcome = shmemtest(
        "bench", "--op", "all_gather", *QUICK, "-b", "4K", "-c", 0, "--inject", "corrupt-link:1:2"
    )
    assert (outcome.code, outcome.report["cases"][0]["figures"]["wrong"]) == (1, 1)


def test_baseline(tmp_path):
    words = ("bench", *QUICK, "-b", "4K")
    report, path = shmemtest(*words).report, tmp_path / "old.json"

    def against(**change):
        path.write_text(json.dumps(report | change))
        return shmemtest(*words, "--baseline", path)

    (case,) = report["cases"]
    assert against(cases=[case | {"time_us": 1e9}]).code == 0
    regressed = against(cases=[case | {"time_us": 1e-3}])
    assert (regressed.code, regressed.rules) == (1, ["regression"])
    assert "has none of these cases" in against(cases=[]).report["error"]
    assert "is from back end ascend" in against(backend="ascend").report["error"]
    assert against(cases=3).code == 2


@pytest.mark.parametrize(
    "words", [("-b", "2M", "-e", "1M"), ("-b", "1", "-e", "1G", "-i", "1"), ("-b", "x")]
)
def test_impossible_sweep(words):
    assert shmemtest("bench", *words).code == 2
