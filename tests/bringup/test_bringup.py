import json
import random
import shlex

import pytest

from command import shmemtest


def bringup(*options, ranks=8):
    return shmemtest(
        "bringup", "--backend", "cpu", "--ranks", ranks, "--link-size", "256K", *options
    )


def injected(*faults, options=(), ranks=8):
    return bringup(
        *(word for fault in faults for word in ("--inject", fault)), *options, ranks=ranks
    )


def verdicts(outcome):
    return [(finding["rule"], finding.get("culprits")) for finding in outcome.findings]


STAGES = ["doctor", "init", "memory", "links", "load", "teardown", "barrier", "collectives"]


@pytest.mark.sweep
@pytest.mark.parametrize("chip", ["950", pytest.param("Ascend910B3:2", marks=pytest.mark.sweep)])
def test_healthy_machine_passes_every_stage_and_is_a_baseline(chip, tmp_path):
    outcome = bringup("--chip", chip, "--soak", "1s", "--devices", "1,4-5", ranks=3)
    report = outcome.report
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    # The model has no health to read.
    passed = dict.fromkeys([*STAGES, "bandwidth", "soak"], "passed")
    assert list(report["stages"].items()) == [*passed.items(), ("health", "skipped")]
    assert [row["logical_device"] for row in report["ranks"]] == [1, 4, 5]
    assert [link["state"] for link in report["links"]] == ["good"] * 6
    assert all(link["gb_s"].keys() == {"put", "get", "both"} for link in report["links"])
    assert all(min(*k["gb_s"].values(), *k["latency_us"].values()) > 0 for k in report["links"])
    assert all(len(card["gb_s"]) == 4 for card in report["cards"])
    assert {card["before"]["health"] for card in report["inventory"]} == {"unknown"}
    assert report["cases"][-1]["figures"]["rounds"] >= 1
    assert report["speed"] == "not judged"
    assert ", speed not judged in " in outcome.text.splitlines()[-1]
    assert "speed was not judged for links within a host" in outcome.text

    for link in report["links"]:
        link["gb_s"] = {test: 1000 * speed for test, speed in link["gb_s"].items()}
    good = tmp_path / "good.json"
    good.write_text(json.dumps(report | {"cards": []}))
    slower = bringup("--chip", chip, "--baseline", good, ranks=3)
    assert (verdicts(slower), slower.report["speed"]) == ([("slow-fabric", [])], "judged")
    assert f"{good} has" in slower.findings[0]["message"]
    for change, complaint in [
        ({"status": "failed"}, "did not pass"),
        ({"link_bytes": 4096}, "--link-size of 4 KiB"),
        ({"command": "bench"}, "not a JSON report of `shmemtest bringup`"),
    ]:
        good.write_text(json.dumps(report | change))
        assert complaint in bringup("--chip", chip, "--baseline", good).report["error"]


@pytest.mark.sweep
def test_it_never_falls_back_to_the_model():
    for backend in ((), ("--backend", "auto")):
        outcome = shmemtest("bringup", *backend)
        assert (outcome.code, outcome.report["backend"]) == (4, "ascend")
        assert outcome.report["stages"]["init"] == "not-run"
        assert "pass --backend cpu" in outcome.text


@pytest.mark.parametrize("engine", ["udma", pytest.param("mte", marks=pytest.mark.sweep)])
def test_no_fault_hides_another(engine):
    faults = ("dead-link:2:5", "corrupt-link:0:7", "corrupt-link:7:0", "slow-link:6:1")
    others = ("killed-rank:3", "bad-memory:4", "slow-host-copy:5", "congested-link:4:6")
    outcome = injected(*faults, *others, "overloaded-rank:1", options=("--engine", engine))
    assert verdicts(outcome) == [
        ("bad-memory", [4]),
        ("slow-copy", [5]),
        ("signal", [3]),
        ("dead-direction", [2, 5]),
        ("corrupt-link", [0, 7]),
        ("slow-direction", [6, 1]),
        ("congested-card", [1]),
        ("congested-link", [4, 6]),
    ], outcome.text
    assert "rank 3 crashed with SIGKILL" in outcome.finding("signal")["message"]
    assert outcome.finding("slow-direction")["kind"] == "performance"
    rest = [k["state"] for k in outcome.report["links"] if 3 not in (k["source"], k["target"])]
    assert rest.count("good") == 36
    assert (outcome.code, outcome.report["stages"]["barrier"]) == (1, "not-run")


@pytest.mark.sweep
def test_links_after_one_that_hangs_are_still_tested():
    outcome = injected("hung-link:1:2", "dead-link:2:0", ranks=3)
    assert verdicts(outcome) == [("hung-direction", [1, 2]), ("dead-direction", [2, 0])]
    assert outcome.code == 3


@pytest.mark.sweep
def test_a_slow_majority_is_blamed_whatever_the_floor():
    outcome = injected(
        *(f"slow-rank:{rank}" for rank in (0, 1, 3)), options=("--min-bandwidth", 1e-6), ranks=4
    )
    assert verdicts(outcome) == [("slow-card", [rank]) for rank in (0, 1, 3)]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("floor", "verdict"),
    [
        ("--min-bandwidth-within", ("slow-fabric", [])),
        pytest.param("--min-busbw", ("slow-collective", None), marks=pytest.mark.sweep),
    ],
)
def test_a_floor_catches_what_is_slow_everywhere_and_so_does_the_rerun_line(floor, verdict):
    outcome = bringup(floor, 10_000, ranks=3)
    assert verdicts(outcome)[0] == verdict
    rerun = next(case["rerun"] for case in outcome.report["cases"] if "rerun" in case)
    assert verdicts(shmemtest(*shlex.split(rerun)[1:])) == verdicts(outcome)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("fault", "stage", "says"),
    [
        pytest.param("stopped-rank", "links", "rank 2 never arrived", marks=pytest.mark.sweep),
        ("init-failure", "init", "rank 2: aclshmemx_init_attr returned -3 during initialisation"),
        pytest.param(
            "teardown-failure",
            "teardown",
            "rank 2: aclshmem_finalize returned -4 during teardown",
            marks=pytest.mark.sweep,
        ),
    ],
)
def test_a_bad_rank_keeps_its_number_after_another_is_lost(fault, stage, says):
    outcome = injected("init-failure:0", f"{fault}:2", ranks=4)
    assert (outcome.code, outcome.report["stages"][stage]) == (4, "failed")
    assert sorted(finding["culprits"] for finding in outcome.findings) == [[0], [2]]
    assert any(says in finding["message"].partition("\n")[0] for finding in outcome.findings)
    good = [(k["source"], k["target"]) for k in outcome.report["links"] if k["state"] == "good"]
    assert {(1, 3), (3, 1)} <= set(good)


@pytest.mark.sweep
def test_ranks_that_die_together_are_all_blamed():
    outcome = injected("killed-rank:0", "killed-rank:1", ranks=4)
    assert sorted(rank for found in outcome.findings for rank in found["culprits"]) == [0, 1]


ON_A_LINK = {
    "dead-link": "dead-direction",
    "corrupt-link": "corrupt-direction",
    "slow-link": "slow-direction",
    "congested-link": "congested-link",
}
ON_A_RANK = {
    "slow-rank": "slow-card",
    "overloaded-rank": "congested-card",
    "bad-memory": "bad-memory",
    "slow-host-copy": "slow-copy",
    "killed-rank": "signal",
}


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(12))
def test_planted_combinations_are_blamed_rightly(seed):
    pick, faults, expected = random.Random(seed), [], []
    free = pick.sample(range(6), 6)
    for kind in pick.choices([*ON_A_LINK, *ON_A_RANK], k=1 + seed % 3):
        ends = [free.pop() for _ in range(2 if kind in ON_A_LINK else 1)]
        ends = sorted(ends) if kind == "congested-link" else ends
        faults.append(":".join(map(str, [kind, *ends])))
        expected.append(((ON_A_LINK | ON_A_RANK)[kind], ends))
    outcome = injected(*faults, ranks=6)
    # Ranks that die together are one finding.
    found = [
        (rule, blamed)
        for rule, ranks in verdicts(outcome)
        for blamed in ([[rank] for rank in ranks] if rule == "signal" else [ranks])
    ]
    assert sorted(found) == sorted(expected), outcome.text


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(5))
def test_a_healthy_machine_is_not_blamed(seed):
    outcome = bringup("--seed", seed, ranks=3)
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("ded-link:1:2", "did you mean 'dead-link'"),
        ("dead-link:1", "write it as dead-link:FROM:TO"),
        ("dead-link:1:1", "write it as"),
        ("killed-rank:2", "a run of 2 does not have"),
    ],
)
def test_fault_that_could_not_happen_is_refused(fault, complaint):
    outcome = injected(fault, ranks=2)
    assert outcome.code == 2
    assert complaint in outcome.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("backend", "ranks", "limit"), [("cpu", 385, "384"), ("ascend", 1025, "1024")]
)
def test_too_many_ranks_are_refused_before_any_stage(backend, ranks, limit):
    outcome = shmemtest("bringup", "--backend", backend, "--ranks", ranks)
    assert (outcome.code, outcome.statuses) == (2, [])
    assert limit in outcome.report["error"]


def test_doctor_names_a_missing_compiler_and_checks_the_rest():
    outcome = shmemtest("doctor", env={"SHMEMTEST_CXX": "no-such-g++"})
    assert outcome.code == 4
    assert "install g++" in outcome.finding("setup")["message"]
    assert outcome.statuses == ["failed", "passed", "passed", "passed", "not-run", "not-run"]
