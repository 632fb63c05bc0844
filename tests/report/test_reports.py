import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from command import need, run_program, shmemtest, write_program

HOSTILE = "<script>alert(1)</script>]]>&amp;"
# Written by the first release. Every later one must open it whole.
FORMAT_1 = Path(__file__).with_name("format_1.json")


def in_browser(page, tmp_path):
    """Return the page's DOM, as Chromium builds it."""
    need(shutil.which("chromium"), "chromium")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={tmp_path / 'profile'}"]
    done = subprocess.run(
        ["chromium", *flags, "--dump-dom", page.as_uri()],
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout


def test_users_text_stays_text_and_the_environment_stays_out(tmp_path):
    source = write_program(
        tmp_path,
        f'DataCopy(Tile(4), Global(b.input), 32); // {HOSTILE}\nprintf("{HOSTILE}\\x01\\n");',
    )
    page, junit = tmp_path / "page.html", tmp_path / "junit.xml"
    outcome = run_program(source, "--html", page, "--junit", junit, env={"MY_TOKEN": "s3cr3t"})
    assert "s3cr3t" not in page.read_text() + junit.read_text() + json.dumps(outcome.report)

    test = ElementTree.parse(junit).find("testsuite/testcase")
    assert test.find("failure").get("type") == "misuse"
    assert f"[rank 1] {HOSTILE}" in test.find("system-out").text

    dom = in_browser(page, tmp_path)
    assert "<script" not in dom
    (marked,) = re.findall(r'<span class="hit">(.*?)</span>', dom)
    assert html.unescape(marked).endswith(f"32); // {HOSTILE}")


def test_stored_report_becomes_a_page_with_every_part(tmp_path):
    stored = shutil.copy(FORMAT_1, tmp_path / "result.json")
    assert shmemtest("report", stored, "--html", tmp_path / "page.html").report == json.loads(
        FORMAT_1.read_text()
    )
    text = (tmp_path / "page.html").read_text()
    assert not re.search(r"https?:|src=|url\(|@import", text)

    dom = in_browser(tmp_path / "page.html", tmp_path)
    assert '<span class="status">FAILED</span>' in dom
    assert "no NPU was used" in dom
    assert dom.count('class="heat"') == 3
    assert 'title="2 to 1: dead. nothing of the put arrived">dead<' in dom
    assert dom.count("<polyline") == 4
    assert 'aria-label="Expected and actual layout of the window"' in dom
    assert dom.count('class="dot ') == sum(
        c["op"] != "doctor" for c in json.loads(FORMAT_1.read_text())["cases"]
    )


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("{", "is not JSON"),
        ("[]", "has no `format`"),
        ('{"format": 2}', "this release reads 1"),
        ('{"format": 1, "cases": [{"id": "x"}]}', "cases.0.op: Field required"),
        (
            '{"format": 1, "links": [{"source": 99999999, "target": 0, "state": "good"}]}',
            "links.0.source",
        ),
    ],
)
def test_file_that_is_no_report(tmp_path, content, complaint):
    (tmp_path / "r.json").write_text(content)
    outcome = shmemtest("report", tmp_path / "r.json")
    assert outcome.code == 2
    assert complaint in outcome.text


def test_report_that_cannot_be_written_is_refused_first(tmp_path):
    outcome = shmemtest("run", "--junit", tmp_path)
    assert (outcome.code, outcome.statuses) == (2, [])
    assert "it is a folder" in outcome.text
