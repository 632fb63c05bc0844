"""An output option replaces an earlier output of its kind, and nothing else."""

import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

from command import SHMEMTEST
from shmemtest.api import outputs
from shmemtest.bisect.patch import BARRIER
from shmemtest.core.errors import UsageError
from shmemtest.core.results import Result
from shmemtest.report import kinds
from shmemtest.report.destination import Destination
from shmemtest.report.html import render_html
from shmemtest.report.json_report import render_json
from shmemtest.report.junit import render_junit
from shmemtest.report.sarif import render_sarif
from shmemtest.report.trace import render_trace

RESULT = Result("plan ub")
PATCH = b"--- a/k.cpp\n+++ b/k.cpp\n@@ -1,2 +1,3 @@\n Copy();\n+%s\n Add();\n"
OURS = {
    kinds.JSON: render_json(RESULT).encode(),
    kinds.JUNIT: render_junit(RESULT).encode(),
    kinds.HTML: render_html(RESULT).encode(),
    kinds.SARIF: render_sarif(RESULT).encode(),
    kinds.TRACE: render_trace(RESULT).encode(),
    outputs.PATCH: PATCH % BARRIER,
    kinds.LINT_BASELINE: b'{"lint_baseline": 1, "entries": []}',
    outputs.SUPPRESSIONS: b"memory-race k.cpp:3  # harmless\n",
}
LOOK_ALIKES = [
    b"#pragma once\n#include <vector>\n",
    b'{"format": 1, "name": "my data"}',
    b'<?xml version="1.0"?>\n<testsuites><testsuite name="pytest"/></testsuites>',
    b"<!doctype html><html><head><title>my page</title>",
    b'{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "other"}}}]}',
    b'{"traceEvents": []}',
    PATCH % (BARRIER + b" Mine();"),
    b"\n",
    bytes(range(256)),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.cpp").write_text("int a;\n")


def run(*words, **keywords):
    keywords.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [*SHMEMTEST, *words], stderr=subprocess.PIPE, text=True, timeout=300, **keywords
    )
    assert "Traceback" not in done.stderr
    return done


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def report(name="r.json"):
    return json.loads(Path(name).read_text())


@pytest.mark.parametrize("kind", OURS, ids=lambda kind: kind.name)
def test_each_kind_replaces_only_its_own(kind):
    path = Path("out")
    for content in [*LOOK_ALIKES, *(text for other, text in OURS.items() if other != kind)]:
        path.write_bytes(content)
        with pytest.raises(UsageError, match="out exists and is not an earlier"):
            Destination(path, kind).write(b"new")
        assert path.read_bytes() == content
    for content in (OURS[kind], b""):
        path.write_bytes(content)
        Destination(path, kind).write(b"new")
        assert path.read_bytes() == b"new"


@pytest.mark.parametrize(
    "words",
    [
        "lint --json b.cpp a.cpp",
        "lint . --sarif symbolic",
        "lint . --junit hard",
        "lint old.json --json old.json",
        "lint a.cpp --json new --junit ./new",
        "exec --trace b.cpp a.cpp",
        "exec a.cpp --html empty.h",
        "run --op broadcast --write-baseline b.cpp",
        "run --op broadcast --count 0 --inputs empty.bin --json empty.bin",
        "run --op broadcast --trace old.json",
        "bench --baseline old.json --html old.json",
        "bisect a.cpp --patch mine.patch",
        "report old.json --json linked.json",
        "new op --json b.cpp",
        "plan layout --op broadcast --junit b.cpp",
    ],
)
def test_command_refuses_before_it_does_anything(words):
    Path("b.cpp").write_text("int b;\n")
    Path("symbolic").symlink_to("b.cpp")
    Path("hard").hardlink_to("b.cpp")
    Path("empty.h").touch()
    Path("empty.bin").touch()
    Path("mine.patch").write_bytes(PATCH % b"Mine();")
    Path("old.json").write_bytes(OURS[kinds.JSON])
    Path("linked.json").hardlink_to("old.json")
    before = files()
    done = run(*words.split())
    assert (done.returncode, done.stdout, files()) == (2, "", before)
    assert done.stderr.startswith("error: --")
    assert not Path("op").exists()


def test_one_output_cannot_be_the_folder_of_another():
    done = run("lint", "a.cpp", "--json", "out", "--junit", "out/r.xml")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--json names its folder as a file" in done.stderr


def test_report_is_renewed_through_its_link_with_its_permissions():
    Path("real.json").write_bytes(OURS[kinds.JSON])
    Path("real.json").chmod(0o640)
    Path("r.json").symlink_to("real.json")
    assert run("lint", ".", "--json", "r.json", "--junit", "new/r.xml").returncode == 0
    assert Path("r.json").is_symlink()
    assert report("real.json")["command"] == "lint"
    assert Path("real.json").stat().st_mode & 0o777 == 0o640
    assert Path("new/r.xml").is_file()


def test_full_disk_leaves_the_old_report_and_no_other_says_passed():
    Path("r.sarif").write_bytes(OURS[kinds.SARIF])
    done = run(
        *("lint", "a.cpp", "--json", "r.json", "--sarif", "r.sarif"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500)),
    )
    assert (done.returncode, done.stderr) == (4, "error: cannot write r.sarif: File too large\n")
    assert Path("r.sarif").read_bytes() == OURS[kinds.SARIF]
    assert report()["exit_code"] == 4
    assert {path.name for path in files()} == {"a.cpp", "r.json", "r.sarif"}


def test_streams_are_added_to():
    Path("log").write_text("earlier\n")
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    with Path("log").open("a") as log:
        done = run("lint", "a.cpp", "--json", "/dev/stdout", "--junit", "pipe", stdout=log)
    earlier, summary, document = Path("log").read_text().split("\n", 2)
    assert (done.returncode, earlier, json.loads(document)["status"]) == (0, "earlier", "passed")
    assert summary.startswith("1 file scanned")
    assert os.read(reader, 5) == b"<?xml"
    os.close(reader)


def test_only_a_lint_that_passes_renews_its_baseline():
    words = ("lint", "a.cpp", "--baseline", "old.json", "--write-baseline", "old.json")
    Path("old.json").write_bytes(OURS[kinds.LINT_BASELINE])
    Path("a.cpp").write_text("Hccl<> h;\nint a;  // shmemtest: ignore\n")
    assert (run(*words).returncode, report("old.json")["entries"]) == (1, [])
    Path("a.cpp").write_text("Hccl<> h;\n")
    assert run(*words).returncode == 0
    assert report("old.json")["entries"]


@pytest.mark.sweep
def test_only_a_bench_that_passes_renews_its_baseline():
    words = ("bench", "--ranks", "1", "-b", "4K", "-n", "1", "-w", "0", "--json", "r.json")
    assert run(*words).returncode == 0
    fast = report()
    fast["cases"][0] |= {"time_us": 1e-3, "figures": {}}
    Path("r.json").write_text(json.dumps(fast))
    failed = run(*words, "--baseline", "r.json")
    assert (failed.returncode, report()) == (1, fast)
    assert "r.json is as it was" in failed.stdout
    assert run(*words, "--baseline", "r.json", "--threshold", "1e15").returncode == 0
    assert report()["cases"][0]["time_us"] > 1e-3


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("break_stdout", "code", "complaint"),
    [
        (lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1), 4, "No space left on device"),
        (lambda: os.close(1), 4, "it is closed"),
        (lambda: os.dup2(os.pipe()[1], 1), 2, "the output was closed"),
    ],
    ids=["full", "closed", "unread"],
)
def test_broken_stdout_costs_one_line_and_no_report(break_stdout, code, complaint):
    done = run("plan", "layout", "--op", "broadcast", "--json", "r.json", preexec_fn=break_stdout)
    assert (done.returncode, report()["exit_code"]) == (code, code)
    (line,) = done.stderr.splitlines()
    assert line.endswith(complaint)
