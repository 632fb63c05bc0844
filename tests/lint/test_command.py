"""Exit codes, messages and reports, through the real command."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
import yaml

from shmemtest.lint.rules import RULES

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]
SARIF_SCHEMA = json.loads((HERE / "data/sarif-schema-2.1.0.json").read_text(encoding="utf-8"))
REPORTS = ["--json", "../r.json", "--junit", "../r.xml", "--sarif", "../r.sarif"]
ERROR, WARNING = "\n  HcclHandle h;", "void f() { SetFlag<e>(7); }"


def reports():
    sarif = json.loads(Path("../r.sarif").read_text())
    jsonschema.validate(sarif, SARIF_SCHEMA)
    junit = ElementTree.parse("../r.xml").getroot()[0]
    return json.loads(Path("../r.json").read_text()), junit, sarif["runs"][0]


def test_clean_files_pass_and_are_counted(project):
    project.write({"k.cpp": "int a;", "README.md": "", "a.png": b"\0"})
    done = project.run(".", *REPORTS)
    assert done.returncode == 0
    assert done.stdout == "not scanned: binary (1)\n2 files scanned: 0 errors, 0 warnings\n"
    report, junit, sarif = reports()
    assert (report["status"], report["files_scanned"]) == ("passed", 2)
    assert (junit.get("tests"), junit.get("failures"), sarif["results"]) == ("1", "0", [])


def test_findings_reach_every_report(project):
    project.write({"a.cpp": ERROR, "b.cpp": WARNING})
    done = project.run(".", *REPORTS)
    first, second, summary = done.stdout.splitlines()
    assert done.returncode == 1
    assert first.startswith("a.cpp:2:3: hccl-type HcclHandle belongs to HCCL; fix: ")
    assert second.startswith("b.cpp:1:12: flag-id-reserved warning: event id 7 ")
    assert summary == "2 files scanned: 1 error, 1 warning"
    report, junit, sarif = reports()
    assert report["findings"][0]["kind"] == "lint"
    assert report["findings"][0]["locations"] == [
        {"file": "a.cpp", "line": 2, "column": 3, "excerpt": {"1": "", "2": "  HcclHandle h;"}}
    ]
    assert (junit.get("tests"), junit.get("failures")) == ("2", "1")
    assert [(result["ruleId"], result["level"]) for result in sarif["results"]] == [
        ("hccl-type", "error"),
        ("flag-id-reserved", "warning"),
    ]
    region = sarif["results"][0]["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 2, "startColumn": 3}


def test_awkward_names_stay_text(project):
    name = os.fsdecode(b"a,b%<&>\n::x \xff.cpp")
    project.write({name: '#include "hccl/[a](b){0}%.h"'})
    annotation, _ = project.run(".", "--github", *REPORTS).stdout.splitlines()
    assert annotation == (
        r"::error file=a%2Cb%25<&>%0A%3A%3Ax \udcff.cpp,line=1,col=11,title=hccl-include"
        "::hccl/[a](b){0}%25.h is an HCCL header%0Afix: include shmem.h"
    )
    report, junit, sarif = reports()
    assert report["findings"][0]["locations"][0]["file"] == name
    assert "a,b%<&>" in junit[0].get("name")
    (result,) = sarif["results"]
    assert result["message"]["text"].startswith(r"hccl/\[a\](b){{0}}%.h")
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == "a%2Cb%25%3C%26%3E%0A%3A%3Ax%20%FF.cpp"
    assert len(project.run(".").stdout.splitlines()) == 2


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("options", "code", "summary"),
    [
        ("--select sync", 0, "0 errors, 1 warning"),
        ("--select sync --strict", 1, "1 error, 0 warnings"),
        ("--ignore hccl-type,flag-id-reserved", 0, "0 errors, 0 warnings"),
        ("--exclude a.cpp --chip 910B", 0, "0 errors, 2 warnings"),
        ("--config ../other.yaml", 1, "1 error, 2 warnings"),
    ],
)
def test_options(project, options, code, summary):
    project.write({"a.cpp": ERROR, "b.cpp": WARNING, "c.cpp": "void f() { MmadMx(c); }"})
    project.write({"../other.yaml": "chip: Ascend310P3"})
    done = project.run(".", *options.split())
    assert (done.returncode, done.stdout.splitlines()[-1].partition(": ")[2]) == (code, summary)


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("op kernels", "cannot lint kernels: no such file or directory; did you mean kernel?"),
        (".git", "no files to lint"),
        ("op --exclude *.cpp", "no files to lint"),
        ("kernel --ignore hccl-literal", "no files to lint"),
        ("op --select hccl-cal", "did you mean 'hccl-call'?"),
        ("op --ignore hccl --ignore sync", "no rule to check"),
        ("op --chip 911b", "did you mean '910b'?"),
        ("op --config gone.yaml", "cannot read gone.yaml"),
    ],
)
def test_bad_usage_is_exit_2_in_every_report(project, arguments, complaint):
    project.write({"op/k.cpp": "", "kernel/README.md": ""})
    done = project.run(*arguments.split(), *REPORTS)
    assert done.returncode == 2
    assert complaint in done.stderr
    report, junit, sarif = reports()
    assert (report["status"], junit.get("errors")) == ("error", "1")
    assert not sarif["invocations"][0]["executionSuccessful"]


def test_the_pre_commit_hook_fails_on_hccl(project):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    program, subcommand, *arguments = shlex.split(hook["entry"]) + hook["args"]
    project.write({"op/k.cpp": ERROR})
    assert (program, subcommand, project.run(*arguments).returncode) == ("shmemtest", "lint", 1)


def run_script(script, **variables):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | variables
    command = ["bash", "-e", "-c", script]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_the_github_action_annotates_and_takes_its_inputs_as_text(project):
    steps = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
    project.write({"my op/k.cpp": ERROR, "$(touch x)/k.cpp": WARNING})
    assert not any("${{" in step.get("run", "") for step in steps)
    done = run_script(
        steps[-1]["run"],
        SHMEMTEST_VENV=sys.prefix,
        PATHS="my op\n$(touch x)\n",
        ARGUMENTS="--chip 910b\n--exclude *.h",
    )
    assert done.returncode == 1, done.stderr
    assert "::error file=my op/k.cpp,line=2" in done.stdout
    assert done.stdout.endswith("2 files scanned: 1 error, 1 warning\n")


def test_the_manuals_gitlab_job_fails_on_hccl_and_leaves_its_report(project):
    manual = (REPOSITORY / "docs/lint.md").read_text(encoding="utf-8")
    job = yaml.safe_load(re.search(r"```yaml\n(shmemtest-lint:.*?)```", manual, re.DOTALL)[1])
    job = job["shmemtest-lint"]
    project.write({"op/k.cpp": ERROR})
    assert run_script("\n".join(job["script"])).returncode == 1
    junit = ElementTree.parse(job["artifacts"]["reports"]["junit"]).getroot()[0]
    assert junit.get("failures") == "1"


def test_the_manual_lists_every_rule_with_its_severity():
    manual = (REPOSITORY / "docs/lint.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `([\w-]+)` \| (error|warning) \|", manual, re.MULTILINE))
    assert listed == {rule.name: rule.severity for rule in RULES.values()}
