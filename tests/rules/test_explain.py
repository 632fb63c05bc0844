"""`shmemtest explain`, and that its examples are true."""

import json
import re
import shlex

import pytest
from typer.testing import CliRunner

from command import run_program, shmemtest
from shmemtest.cli.main import app
from shmemtest.core.chips import find_chip
from shmemtest.core.rules import RULES, SECTION_OF, Sample
from shmemtest.core.rules.examples import Program, program_for
from shmemtest.lint.api import lint_paths


def explain(*words):
    return CliRunner().invoke(app, ["explain", *words])


def test_a_rule_is_shown_with_its_fault_and_its_fix():
    shown = explain("missing-quiet")
    head, faulty, fixed, rest = re.split("Faulty:|Fixed:|To see the finding", shown.output)
    assert shown.exit_code == 0
    assert head.startswith("missing-quiet: error, of kind race\n")
    assert "// error: missing-quiet" in faulty
    assert "aclshmemx_udma_quiet(" not in faulty
    assert "\n        aclshmemx_udma_quiet(Peer());\n" in fixed
    assert "ignore[missing-quiet]" in rest
    assert "cannot be suppressed" in explain("barrier").output


def test_every_rule_is_listed_and_explained():
    listed = re.findall(r"^  ([a-z0-9-]+) ", explain().output, re.MULTILINE)
    assert listed == list(RULES)
    assert re.findall(r"^([a-z0-9-]+): \w+, of kind", explain(*RULES).output, re.M) == listed


@pytest.mark.parametrize("typed", ["[pipe-race]", "Pipe_Race", "\uff3bpipe\uff0drace\uff3d"])
def test_a_name_may_be_typed_as_people_copy_it(typed):
    assert explain(typed).output == explain("pipe-race").output


def test_a_slip_is_named():
    shown = explain("pipe-race", "missing-quite")
    assert shown.exit_code == 2
    assert shown.output.startswith(
        "error: unknown rule 'missing-quite'; did you mean 'missing-quiet'"
    )


def test_each_rule_about_code_has_an_example():
    for rule in RULES.values():
        is_about_code = SECTION_OF[rule.name].by == "model" and rule.kind != "environment"
        if (is_about_code or rule.kind == "lint" or rule.example) and not isinstance(
            rule.example, Sample
        ):
            program = program_for(rule)
            assert program, f"{rule.name} needs a marked program in tests/faults, or a Sample"
            assert program.faulty != program.fixed


@pytest.mark.parametrize(
    ("both", "faulty", "fixed"),
    [
        ("    if (b.fixed) A();\n    B();\n", "    B();\n", "    A();\n    B();\n"),
        ("    if (x && !b.fixed) return;\n", "    if (x) return;\n", ""),
        ("    if (b.fixed || x) A();\n", "    if (x) A();\n", "    A();\n"),
        (
            "    b.fixed ? A<2, M::N>(0) : B<2, 3>(1);\n",
            "    B<2, 3>(1);\n",
            "    A<2, M::N>(0);\n",
        ),
        ("F(x * (b.fixed ? 16 : 1), y);", "F(x * 1, y);", "F(x * 16, y);"),
        ("k<<<rank.buffers.fixed ? 48 : 49, s>>>();", "k<<<49, s>>>();", "k<<<48, s>>>();"),
        ("F((1 << 9) + !b.fixed);", "F((1 << 9) + 1);", "F((1 << 9));"),
        # What cannot be simplified keeps its meaning.
        ("F(x && b.fixed ? 1 : 2);", "F(x && false ? 1 : 2);", "F(x && true ? 1 : 2);"),
        (
            "if (b.fixed) A();\nelse B();\n",
            "if (false) A();\nelse B();\n",
            "if (true) A();\nelse B();\n",
        ),
    ],
)
def test_a_fault_is_parted_from_its_twin(both, faulty, fixed):
    program = Program(None, both)
    assert (program.faulty, program.fixed) == (faulty, fixed)


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if rule.kind == "lint"])
def test_example_of_a_lint_rule_trips_it_and_its_fix_is_clean(name, tmp_path):
    sample = RULES[name].example
    if sample.beside:
        (tmp_path / sample.beside[0]).write_text(sample.beside[1] + "\n")

    def found(text):
        (tmp_path / sample.file).write_text(text + "\n")
        return {finding.rule for finding in lint_paths([tmp_path], find_chip(sample.chip))}

    assert name in found(sample.faulty)
    assert found(sample.fixed) == set()


@pytest.mark.parametrize(
    "name", [n for n, section in SECTION_OF.items() if section.title == "Plans"]
)
def test_example_of_a_planners_rule_trips_it_and_its_fix_is_clean(name, tmp_path):
    def found(command):
        report = tmp_path / "report.json"
        app([*shlex.split(command)[1:], "--json", str(report)], standalone_mode=False)
        return {finding["rule"] for finding in json.loads(report.read_text())["findings"]}

    assert name in found(RULES[name].example.faulty)
    assert found(RULES[name].example.fixed) == set()


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["pipe-race", "cross-core-leftover", "barrier", "bad-peer"])
def test_programs_run_as_they_are_printed(name, tmp_path):
    program, source = program_for(RULES[name]), tmp_path / "example.cpp"
    source.write_text(program.faulty)
    assert run_program(source, *program.options).rules == [name]
    source.write_text(program.fixed)
    assert run_program(source, *program.options).code == 0


def test_a_report_points_to_a_command_that_points_to_a_run_of_the_fault(tmp_path):
    command = re.search(r"^    shmemtest (exec .*)$", explain("leftover-set").output, re.M)[1]
    words, sarif = shlex.split(command), tmp_path / "report.sarif"
    run = shmemtest(words[0], "--sarif", sarif, *words[1:])
    assert run.rules == ["leftover-set"]
    assert "more about the rules: shmemtest explain leftover-set\n" in run.text
    (rule,) = json.loads(sarif.read_text())["runs"][0]["tool"]["driver"]["rules"]
    assert rule["shortDescription"]["text"] == RULES["leftover-set"].summary
    assert "shmemtest explain leftover-set" in rule["help"]["text"]
