"""Blame and the reports for 48 hosts of 8 cards, from simulated measurements."""

import pytest

from bringup.simulated import Fault, Machine
from shmemtest.core.cluster import Condition, Inventory
from shmemtest.core.results import CaseResult, Result
from shmemtest.report.bringup_text import BringupReporter
from shmemtest.report.html import render_html
from shmemtest.report.json_report import render_json
from shmemtest.report.stored import read_result

FAULTS = [
    Fault("slow", "uplink", tuple(range(56, 64))),
    Fault("dead", "card", (203,)),
    Fault("corrupt", "direction", (17, 340)),
    Fault("congested", "link", (96, 99)),
    Fault("killed", "card", (300,)),
]


def surveyed():
    machine = Machine(48, 8, FAULTS, busy=0.1)
    survey, fine = machine.survey(), Condition("ok", 0, 0, 51)
    versions = ("25.2.0", "7.7.0", "9.0.0", "ACLSHMEM v1.0.0")
    result = Result(
        "bringup",
        "cpu",
        "950",
        cases=[CaseResult("links[ranks=384]", "links", 384, "failed")],
        findings=machine.findings(survey),
        ranks=machine.seats,
        stages={"init": "passed", "links": "failed", "load": "failed", "barrier": "not-run"},
        speed="not judged",
        inventory=[
            Inventory(seat.rank, seat.soc, 36, 72, 128 << 30, *versions, "0000:c1:00.0", fine, fine)
            for seat in machine.seats
        ],
        cards=survey.cards,
        links=list(survey.links.values()),
    )
    return machine, result


@pytest.fixture(scope="module")
def pod():
    return surveyed()


@pytest.mark.sweep
def test_each_fault_is_blamed_and_few_links_are_tested_alone(pod):
    machine, result = pod
    assert [(finding.rule, finding.culprits) for finding in result.findings] == [
        ("dead-card", [203]),
        ("corrupt-direction", [17, 340]),
        ("slow-host", list(range(56, 64))),
        ("congested-link", [96, 99]),
    ]
    assert result.findings[2].message.startswith("host node07, with ranks 56-63, is at fault")
    # The schedule has 766 and 383 rounds. The slow host's 6,000 links take the most of the rest.
    assert machine.rounds < 3000


@pytest.mark.sweep
def test_the_terminal_has_a_line_for_each_host_and_detail_on_demand(pod, capsys):
    BringupReporter(pod[1], detail=["node25"]).measured("links")
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 90
    assert max(map(len, lines)) <= 100
    (slow,) = (line.split() for line in lines if "node07" in line)
    assert (slow[1], slow[4], slow[-1]) == ("56-63", "0.2", "<-")
    (sound,) = (line.split() for line in lines if "node08" in line)
    assert sound[-1] == "0"
    assert sum(line.count("DEAD") for line in lines) == 3 * 14


@pytest.mark.sweep
def test_the_page_goes_by_host(pod):
    page = render_html(pod[1])
    assert len(page) < 3 << 20
    assert page.count('<summary class="host">') == 48
    assert 'title="node02 to node42: corrupt. 1 of 64 links bad"' in page
    assert '<details class="failed">\n<summary class="host"><span class="status">node07' in page
    assert "put latency, us" in page
    assert ", speed not judged</span></h1>" in page


@pytest.mark.sweep
def test_its_report_opens_whole(pod, tmp_path):
    path = tmp_path / "pod.json"
    path.write_text(render_json(pod[1]))
    assert render_json(read_result(path)) == path.read_text()
