"""Users accept a hazard by a comment or in a file. That hides nothing else."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from command import (
    GALLERY,
    PLACEHOLDERS,
    REPOSITORY,
    lines_of,
    run_program,
    shmemtest,
    write_program,
)
from shmemtest import api
from shmemtest.accept.acceptance import Acceptance
from shmemtest.accept.file import extended, read_entries
from shmemtest.core.errors import UsageError
from shmemtest.core.results import Finding, Location
from shmemtest.core.rules import RULES
from shmemtest.core.rules.suppressible import hazard_rules, is_failure_rule

# Two races of one rule, on lines 3 and 4 and on lines 5 and 6.
TWO_RACES = """DataCopy(Tile(), Global(b.input), 64);{}
DataCopy(Global(b.output), Tile(), 64);{}
DataCopy(Tile(4096), Global(b.input), 64);{}
DataCopy(Global(b.output + 4096), Tile(4096), 64);{}"""
IGNORE = "  // shmemtest: ignore[pipe-race] nobody reads <it>"
WRITE, READ = "DataCopy(Global(b.output), Tile(), 64);", "DataCopy(Tile(), Global(b.output), 64);"
ACCEPT = "  // shmemtest: ignore[memory-race] harmless"
SARIF_SCHEMA = REPOSITORY / "tests/lint/data/sarif-schema-2.1.0.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(*comments, before=""):
    return write_program(Path.cwd(), before + TWO_RACES.format(*comments, *[""] * 4))


def race(*lines, file="k.cpp", rule="memory-race", callers=(), severity="error"):
    places = [Location(str(Path(file).absolute()), line, callers=callers) for line in lines]
    return Finding("race", rule, "a race", severity, locations=places)


def accepts(text, finding):
    Path("accepted").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Acceptance(tuple(read_entries(Path("accepted")))).of(finding)


def test_comment_accepts_one_race_and_leaves_the_other_and_the_unused_are_named():
    other_rule = "  // shmemtest: ignore[memory-race] an old story"
    for_the_lint = "  // shmemtest: ignore[udma-no-quiet] the caller does it"
    Path("accepted").write_text("pipe-race program.cpp:3  # again\npipe-race gone.cpp  # why\n")
    source = program(IGNORE, IGNORE, other_rule, for_the_lint)
    twice = ("--suppressions", "accepted", "--suppressions", Path("accepted").absolute())
    outcome = run_program(source, *twice)
    (note,) = outcome.report["notes"]
    assert note.startswith("2 suppressions accepted nothing in this run: ")
    assert note.endswith("accepted:2, program.cpp:5")
    assert (outcome.code, outcome.report["suppressed"]) == (1, 1)
    assert lines_of(outcome.finding("pipe-race")) == {5, 6}
    (accepted,) = outcome.report["suppressed_findings"]
    assert lines_of(accepted) == {3, 4}


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("accesses", "races"),
    [
        # One core's second write takes the place of its first.
        ([(0, WRITE, ""), (0, WRITE, ACCEPT), (1, READ, "")], [{4, 6}]),
        # A write takes the place of the one that it races with.
        ([(0, WRITE, ""), (1, WRITE, ACCEPT), (1, READ, "")], [{4, 6}]),
        ([(0, READ, ""), (1, WRITE, ACCEPT), (1, WRITE, "")], [{4, 6}]),
        # The twin: only the accepted line races.
        ([(0, WRITE, ""), (1, WRITE, ACCEPT), (0, READ, "")], []),
    ],
)
def test_accepted_race_hides_no_other_on_the_same_bytes_under_any_schedule(accesses, races):
    lines = [
        f"if (GetBlockIdx() == {core}) {{ {access} PipeBarrier<PIPE_ALL>(); }}{comment}"
        for core, access, comment in accesses
    ]
    fill = "DataCopy(Tile(), Global(b.input), 64); PipeBarrier<PIPE_ALL>();"
    source = write_program(Path.cwd(), "\n".join([fill, *lines]), blocks=2)
    outcome = run_program(source, "--ranks", 1, "--schedules", 12)
    assert outcome.report["suppressed"]
    assert [(lines_of(found), found["schedules"]) for found in outcome.findings] == [
        (lines, 12) for lines in races
    ]


def test_every_report_counts_what_was_suppressed():
    source = program(IGNORE, "", "", IGNORE)
    reports = ("--junit", "r.xml", "--html", "r.html", "--sarif", "r.sarif", "--github")
    outcome = run_program(source, *reports, "--schedules", 2, "--strict")
    assert (outcome.code, outcome.findings, outcome.report["suppressed"]) == (0, [], 2)
    assert "PASSED 1 passed, 2 findings suppressed" in outcome.text
    assert "::notice title=shmemtest::2 findings suppressed" in outcome.text
    junit = ElementTree.parse("r.xml")
    assert junit.find("testsuite/properties/property[@name='suppressed']").get("value") == "2"
    page = Path("r.html").read_text()
    assert "2 findings suppressed" in page
    assert "nobody reads &lt;it&gt;" in page
    sarif = json.loads(Path("r.sarif").read_text())
    jsonschema.validate(sarif, json.loads(SARIF_SCHEMA.read_text(encoding="utf-8")))
    assert [result["suppressions"] for result in sarif["runs"][0]["results"]] == [
        [{"kind": "inSource", "justification": "nobody reads <it>"}]
    ] * 2

    Path("r.json").write_text(json.dumps(outcome.report))
    assert shmemtest("report", "r.json").report == outcome.report
    result = api.run_program(source, include=GALLERY, arguments=PLACEHOLDERS)
    assert (result.status, result.suppressed) == ("passed", 2)
    assert "2 findings suppressed" in api.explain(result)
    linted = shmemtest("lint", source, "--strict")
    assert (linted.code, linted.findings) == (0, [])


@pytest.mark.sweep
def test_baseline_survives_edits_but_does_not_accept_a_new_race():
    written = run_program(program(), "--write-baseline", "ci/accepted")
    assert (written.code, written.report["suppressed"]) == (0, 2)
    assert "pipe-race ../program.cpp:3 ../program.cpp:4 id=" in Path("ci/accepted").read_text()

    new = (
        "DataCopy(Tile(8192), Global(b.input), 64);\n"
        "DataCopy(Global(b.output + 8192), Tile(8192), 64);\n"
    )
    outcome = run_program(program(before=new), "--suppressions", "ci/accepted")
    assert (outcome.code, outcome.report["suppressed"]) == (1, 2)
    assert lines_of(outcome.finding("pipe-race")) == {3, 4}
    assert "--suppressions ci/accepted" in outcome.report["cases"][0]["rerun"]


@pytest.mark.sweep
def test_deadlock_cannot_be_accepted_and_keeps_the_baseline_as_it_was():
    wait = "WaitFlag<HardEvent::V_S>(EVENT_ID1);  // shmemtest: ignore[unset-flag] I insist"
    Path("accepted").write_text(old := "memory-race other.cpp  # mine\n")
    outcome = run_program(program("", "", "", f"\n{wait}"), "--write-baseline", "accepted")
    assert (outcome.code, outcome.rules) == (3, ["unset-flag"])
    assert Path("accepted").read_text() == old
    (complaint,) = shmemtest("lint", "program.cpp", "--select", "hccl").findings
    assert "cannot be suppressed" in complaint["message"]


@pytest.mark.sweep
def test_wrong_output_cannot_be_accepted(copy_operator):
    folder = copy_operator("all_gather", {"sender.Quiet(peer);": ""})
    words = ("run", "--op", folder, "--ranks", 2, "--schedules", 4)
    outcome = shmemtest(*words, "--write-baseline", "accepted")
    assert outcome.code == 1
    assert all(rule.startswith("output-") for rule in outcome.rules)
    assert "missing-quiet at my_op/kernel.cpp" in outcome.text


def test_strict_makes_a_warning_an_error():
    kernel = "Duplicate(Tile<int32_t>(), 7, 256); Tile<int32_t>().GetValue(255);"
    source = write_program(Path.cwd(), kernel)
    lenient, strict = run_program(source), run_program(source, "--strict")
    assert (lenient.code, {found["severity"] for found in lenient.findings}) == (0, {"warning"})
    assert (strict.code, strict.statuses, strict.rules) == (1, ["failed"], lenient.rules)
    assert {found["severity"] for found in strict.findings} == {"error"}


@pytest.mark.parametrize(
    ("source", "accepted"),
    [
        ("a(); // shmemtest: ignore[memory-race] why\nb();\nc();", True),
        ("a();\n// shmemtest: ignore[hccl, memory-race] why\nc();", True),
        ("a();\nb();\nc(); /* shmemtest: ignore[memory-race] why */", True),
        ("a();\nb();\nc();\n// shmemtest: ignore-file[memory-race] why", True),
        ("a();\r\nb();\r\nc(); // shmemtest: ignore[memory-race] why\r\n", True),
        (
            "a(); // shmemtest\uff1aignore\u3010pipe-race\uff0cmemory-race\u3011why\nb();\nc();",
            True,
        ),
        ("a(); // shmemtest:\xa0 ignore [memory-race] why\nb();\nc();", True),
        ("a();\nb(); // shmemtest: ignore[memory-race] why\nc();", False),
        ("a(); // shmemtest: ignore[pipe-race] why\nb();\nc();", False),
        ("a(); // shmemtest: ignore[memory-race]\nb();\nc();", False),
        ('a("// shmemtest: ignore[memory-race] why");\nb();\nc();', False),
    ],
)
def test_which_comments_accept_a_race_between_lines_1_and_3(source, accepted):
    Path("k.cpp").write_bytes(source.encode())
    suppression = Acceptance().of(race(1, 3))
    assert (suppression and suppression.reason) == ("why" if accepted else None)


@pytest.mark.parametrize(
    ("entry", "accepted"),
    [
        ("memory-race 'my lib/k.h:3'", True),
        ("memory-race 'my lib/k.h:1' 'my lib/k.h:2-3'", True),
        ("memory-race 'my lib'", True),
        ("memory-race my*/*.h", True),
        ("memory-race */k.h:3", True),
        ("memory-race main.cpp:9", True),
        ("memory-race *", True),
        ("memory-race\u3000main.cpp\uff1a9\uff03 why", True),
        ("memory-race\xa0main.cpp\uff1a8", False),
        ("memory-race 'my lib/k.h:2'", False),
        ("memory-race 'my lib/k.h:1' 'my lib/k.h:4'", False),
        ("memory-race k.h", False),
        ("memory-race my", False),
        ("pipe-race *", False),
    ],
)
def test_which_entries_accept_a_race_in_a_library(entry, accepted):
    finding = race(1, 3, file="my lib/k.h", callers=(f"{Path.cwd()}/main.cpp:9",))
    assert bool(accepts(f"{entry}  # it's harmless", finding)) == accepted


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_file_as_an_editor_saves_it(encoding):
    text = "memory-race k.cpp:1  # 无害\r\n\r\n".encode(encoding)
    assert accepts(text, race(1, 3)).reason == "无害"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("memory-race k.cpp", "gives no reason"),
        ("memory-race # why", "names no file"),
        ("memory-rase k.cpp # why", "did you mean 'memory-race'"),
        ("memory-race 'k.cpp # why", "not closed"),
        ("memory-race k.cpp:9-2 # why", "names no line"),
        ("hccl-literal k.cpp # why", "rule of the lint; .* .shmemtest-lint.yaml"),
        ("signal-wait k.cpp # why", "cannot be suppressed"),
        ("output-guard * # why", "cannot be suppressed"),
        ("too-many-cores * # why", "cannot be suppressed"),
        ("model-limit * # why", "cannot be suppressed"),
        pytest.param("x" * 70_000, "at most 65536 characters", id="long"),
    ],
)
def test_bad_entry_is_refused_with_its_line(line, complaint):
    with pytest.raises(UsageError, match=f"accepted:2: .*{complaint}"):
        accepts(f"# fine\n{line}", race(1))


def test_hazard_that_has_become_a_deadlock_is_not_accepted():
    entry = "cores-contended *  # why"
    assert accepts(entry, Finding("capacity", "cores-contended", ""))
    assert not accepts(entry, Finding("deadlock", "cores-contended", ""))


def test_every_run_time_rule_in_the_manual_can_be_named_in_a_comment():
    rows = re.findall(r"^\| (`.*?) \|", (REPOSITORY / "docs/rules.md").read_text(), re.MULTILINE)
    names = set(re.findall(r"`([a-z-]+)`", " ".join(rows)))
    names -= {rule.name for rule in RULES.values() if rule.kind == "lint"}
    assert len(names) > 80
    assert {name for name in names - hazard_rules() if not is_failure_rule(name)} == set()


@pytest.mark.sweep
def test_a_suppression_is_used_if_any_launch_uses_it(copy_operator):
    hazard = "if (ranks == 3) AscendC::SetFlag<AscendC::HardEvent::V_S>(EVENT_ID5);"
    folder = copy_operator(
        "all_gather", {"sender.Quiet(peer);": f"{{ sender.Quiet(peer); {hazard} }}"}
    )
    Path("accepted").write_text("leftover-set my_op # a\npipe-race my_op # b")
    settings = api.Settings(suppressions="accepted", jobs=2)
    result = api.run(op=folder, ranks=[2, 3], count=1, settings=settings)
    assert result.notes == ["1 suppression accepted nothing in this run: accepted:2"]
    part = api.run(op=folder, ranks=[2, 3], count=1, keyword="ranks=2", settings=settings)
    assert (part.status, part.notes) == ("passed", [])


def test_baseline_of_a_finding_without_a_line_number_can_be_read_again():
    known = race(0)
    known.suppression = Acceptance(everything=True).of(known)
    assert accepts(extended(Path("accepted"), [known]), race(0))


@pytest.mark.sweep
def test_pytest_counts_what_was_suppressed(copy_operator):
    hazard = "AscendC::SetFlag<AscendC::HardEvent::V_S>(EVENT_ID5);"
    copy_operator("all_gather", {"sender.Quiet(peer);": f"{{ sender.Quiet(peer); {hazard} }}"})
    Path("a.shmemtest.yaml").write_text("op: ./my_op\nranks: 2\ncount: [1, 2]")
    Path("accepted").write_text("leftover-set my_op  # why\ndouble-set my_op  # why")
    words = [
        "-p",
        "shmemtest.pytest_plugin",
        "--shmemtest-suppressions=accepted",
        "--shmemtest-strict",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *words],
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert "shmemtest: 2 findings suppressed" in done.stdout


def test_baseline_entry_is_for_one_finding_only():
    Path("other").mkdir()
    for name in ("k.cpp", "other/k.cpp"):
        Path(name).write_text("a();\nb();\nc();\nb();\n")
    known = race(1, 2, severity="warning")
    known.suppression = Acceptance(everything=True).of(known)
    text = extended(Path("accepted"), [known])
    assert accepts(text, race(2, 1, severity="warning"))
    assert extended(Path("accepted"), [known]) == text
    for different in (
        race(1, 2),
        race(1, 3, severity="warning"),
        race(1, 4, severity="warning"),
        race(1, 2, severity="warning", file="other/k.cpp"),
        race(1, 2, severity="warning", callers=(f"{Path.cwd()}/k.cpp:3",)),
    ):
        assert not accepts(text, different)
