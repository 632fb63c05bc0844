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


@pytest.mark.parametrize("chip", ["950", "910b"])
def test_healthy_machine_passes_every_stage(chip):
    outcome = bringup("--chip", chip, "--soak", "1s", "--devices", "1,4-5", ranks=3)
    assert (outcome.code, outcome.findings) == (0, []), outcome.text
    assert list(outcome.report["stages"].items()) == [
        (name, "passed") for name in ("doctor", "init", "links", "barrier", "collectives", "soak")
    ]
    assert [row["logical_device"] for row in outcome.report["ranks"]] == [1, 4, 5]
    assert [link["state"] for link in outcome.report["links"]] == ["good"] * 6
    assert all(
        min(*link["gb_s"].values(), *link["latency_us"].values()) > 0
        for link in outcome.report["links"]
    )
    assert outcome.report["cases"][-1]["figures"]["rounds"] >= 1


def test_it_never_falls_back_to_the_model():
    for backend in ((), ("--backend", "auto")):
        outcome = shmemtest("bringup", *backend)
        assert (outcome.code, outcome.report["backend"]) == (4, "ascend")
        assert outcome.report["stages"]["init"] == "not-run"
        assert "pass --backend cpu" in outcome.text


@pytest.mark.parametrize("engine", ["udma", "mte"])
def test_one_bad_link_does_not_hide_the_others(engine):
    faults = ("dead-link:2:5", "corrupt-link:0:7", "corrupt-link:7:0", "slow-link:6:1")
    outcome = injected(*faults, options=("--engine", engine))
    assert verdicts(outcome) == [
        ("corrupt-link", [0, 7]),
        ("dead-direction", [2, 5]),
        ("slow-direction", [6, 1]),
    ]
    assert [link["state"] for link in outcome.report["links"]].count("good") == 52
    assert (outcome.code, outcome.report["stages"]["barrier"]) == (1, "not-run")


def test_links_after_one_that_hangs_are_still_tested():
    outcome = injected("hung-link:1:3", "dead-link:7:6", options=("--timeout", 3))
    assert verdicts(outcome) == [("hung-direction", [1, 3]), ("dead-direction", [7, 6])]
    assert outcome.code == 3


@pytest.mark.parametrize(
    ("faults", "rule"),
    [(("dead-link:4:*", "dead-link:*:4"), "dead-card"), (("slow-rank:4",), "slow-card")],
)
def test_a_whole_bad_row_is_the_card(faults, rule):
    assert verdicts(injected(*faults)) == [(rule, [4])]


def test_floor_catches_links_that_are_all_equally_slow():
    assert verdicts(bringup("--min-bandwidth", 10_000, ranks=3)) == [("slow-fabric", [])]


@pytest.mark.parametrize(
    ("fault", "code", "stage", "says"),
    [
        ("stopped-rank", 3, "links", "rank 5 never arrived"),
        ("killed-rank", 1, "links", "rank 5 crashed with SIGKILL"),
        (
            "init-failure",
            4,
            "init",
            "rank 5: aclshmemx_init_attr returned -3 during initialisation",
        ),
        ("teardown-failure", 4, "init", "rank 5: aclshmem_finalize returned -4 during teardown"),
    ],
)
def test_a_bad_rank_is_named_and_nobody_else(fault, code, stage, says):
    outcome = injected(f"{fault}:5", options=("--timeout", 3))
    assert (outcome.code, outcome.report["stages"][stage]) == (code, "failed")
    (finding,) = outcome.findings
    assert says in finding["message"].partition("\n")[0]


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


def test_doctor_names_a_missing_compiler_and_checks_the_rest():
    outcome = shmemtest("doctor", env={"SHMEMTEST_CXX": "no-such-g++"})
    assert outcome.code == 4
    assert "install g++" in outcome.finding("setup")["message"]
    assert outcome.statuses == ["failed", "passed", "passed", "passed", "not-run", "not-run"]
