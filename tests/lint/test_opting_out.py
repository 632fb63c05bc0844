"""The config file, inline suppressions and the baseline."""

import json

import pytest

from shmemtest.core.errors import UsageError

CONFIG = ".shmemtest-lint.yaml"
USE = "HcclHandle h;"


@pytest.mark.parametrize(
    "config",
    [
        "ignore: [hccl-literal, sync]",
        "ignore: hccl-literal, sync",
        "select:\n  - hccl\nignore:\n  - hccl-literal\nexclude:",
        "\ufeffselect: hccl-type\r\n",
        "# 配置\nselect: hccl-type".encode("gbk"),
    ],
)
def test_rule_selection(project, config):
    project.check(
        {CONFIG: config, "op/k.cpp": f"// Hccl::\nSetFlag<e>(9);\n{USE} @hccl-type"}, "op"
    )


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("base", ["op/k.h"]),
        ("/base/", ["op/base/k.cpp", "op/k.h"]),
        ("*/base", ["base/k.cpp", "op/k.h"]),
        ("op/**/*.cpp", ["base/k.cpp", "op/k.h"]),
        ("op/*.cpp", ["base/k.cpp", "op/base/k.cpp", "op/k.h"]),
        ("*.h", ["base/k.cpp", "op/base/k.cpp"]),
    ],
)
def test_excludes(project, pattern, left):
    project.write(dict.fromkeys(["base/k.cpp", "op/base/k.cpp", "op/k.h"], USE))
    project.write({CONFIG: f"exclude: ['{pattern}']"})
    assert [file for file, _, _ in project.found()] == left


def test_an_excluded_operator_may_use_hccl(project):
    project.check({CONFIG: "exclude: [base]", "base/k.cpp": USE}, "base/k.cpp", hccl_only=True)


def test_a_project_bans_more_names(project):
    project.check(
        {
            CONFIG: "ban:\n- OldComm use NewComm\n- legacy_*\n- dist.all_reduce",
            "k.cpp": "OldComm c; @banned-name\nMyOldComm d; // OldComm\n"
            "#define C(x) legacy##x\nC(_send)(); @banned-name",
            "a.py": 'dist.all_reduce(x) @banned-name\nprint("legacy_send")',
            "a.sh": "legacy_tool --run @banned-name\n# legacy_tool",
            "a.md": "OldComm",
        },
        hccl_only=True,
    )
    assert project.findings("k.cpp")[0].fix == "use NewComm"


def test_the_nearest_config_wins(project):
    project.check({f"a/{CONFIG}": "select: sync", "a/k.cpp": USE, "b/k.cpp": f"{USE} @hccl-type"})


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("chip: 950\nexcludes: [a]", ":2: unknown key 'excludes'; did you mean 'exclude'"),
        (
            "ignore:\n- sync\n- hccl-literl",
            ":3: ignore: unknown rule .* you mean 'hccl-literal'",
        ),
        ("chip: 951", ":1: chip: unknown chip '951'"),
        ("ignore: sync\nignore: hccl", ":2: duplicate key 'ignore'"),
        ("ignore: [sync, hccl]", "no rule to check"),
        ("select: []", "no rule to check"),
        ("ignore: unreadable-file", "always on"),
        ("exclude:\n- *.h", ":2: .*quote"),
        ("exclude: [[a]]", ":1: exclude must be a plain value"),
        ("exclude: ['!a']", "cannot use '!'"),
        ("chip:\u00a0950\nselect: hccl", "line 1 has a no-break space"),
        ("select: hccl\nchip\uff1a950", "line 2 has a full-width colon"),
        ("chip\uff1a 950", "line 1 has a full-width colon"),
        ("ban: [a-b]", ":1: ban: 'a-b' is not a name"),
        ("compile_commands: gone.json", "cannot read .*gone.json"),
        ("- hccl", ":1: expected `key: value`"),
        pytest.param("exclude: " + "[" * 600, "nested too deeply", id="deep"),
        pytest.param("#" * 2**20 + "\n", "at most 1 MiB", id="large"),
        ("chip: 950".encode("utf-16"), "save it as UTF-8"),
        ("exclude: [基线]".encode("gbk"), ":1: exclude: this value is not UTF-8"),
        ("baseline: gone.json", "gone.json: no such file.*--write-baseline"),
    ],
)
def test_a_bad_config_names_its_fault(project, config, complaint):
    project.write({CONFIG: config, "k.cpp": '#include "a.h"'})
    with pytest.raises(UsageError, match=complaint):
        project.findings()


@pytest.mark.parametrize(
    "code",
    [
        f"{USE} // shmemtest: ignore[hccl-type] reference path\n{USE} @hccl-type",
        f"// shmemtest: ignore[hccl-type] reference path\n{USE}\n{USE} @hccl-type",
        f"{USE} HcclComm c; /* shmemtest: ignore[hccl-type, hccl-host-api] 对照 */",
        f"{USE} HcclComm c; // shmemtest: ignore[hccl-type] old @hccl-host-api",
        f"{USE}\n// shmemtest: ignore-file[hccl] reference path\n\nHcclComm c;",
        f"{USE} // shmemtest: ignore[hccl-type] @hccl-type @bad-suppression",
        f"{USE} /* shmemtest: ignore[hccl-type] -- */ int a; @hccl-type @bad-suppression",
        f"{USE} // shmemtest: ignore because @hccl-type @bad-suppression",
        f"{USE} // shmemtest: ignore[hccl-typo] why @hccl-type @bad-suppression",
        f'{USE} f("// shmemtest: ignore[hccl-type] why"); @hccl-type',
        "int a; // shmemtest: ignore[hccl-type] why @unused-suppression",
        "int a; // shmemtest: ignore[chip-lacks-api] only on another chip",
    ],
)
def test_suppressions(project, code):
    project.check({"k.cpp": code})


def test_suppressions_outside_cpp(project):
    project.check(
        {
            "a.sh": "# shmemtest: ignore[hccl-link] reference\ng++ -lhccl\ng++ -lhccl @hccl-link",
            "a.md": "Hccl:: <!-- shmemtest: ignore[hccl-literal] quoted -->",
            "b.md": "Hccl:: <!-- shmemtest: ignore[hccl-literal] -->"
            " @hccl-literal @bad-suppression",
        }
    )


def test_a_baseline_accepts_old_findings_only(project):
    project.write({CONFIG: "baseline: ci/old.json", "k.cpp": f"{USE}\nHccl::Init();"})
    assert project.run(".", "--write-baseline", "ci/old.json").returncode == 0
    project.check({"k.cpp": f"// moved\r\n  Hccl::Init();\r\n\t{USE}"})
    project.check({"k.cpp": f"{USE}\n{USE} @hccl-type\nHcclHandle other; @hccl-type"})
    project.write({"k.cpp": USE})
    done = project.run(".")
    assert done.returncode == 0
    assert "2 findings in the baseline can go" in done.stdout
    assert "0 errors, 0 warnings, 1 baselined" in done.stdout


def test_a_config_and_a_baseline_of_the_first_release_still_work(project):
    config = (
        "chip: 910b\nselect: [hccl, sync]  # rules or groups\nignore: [hccl-literal]\n"
        'exclude:\n  - hccl_baseline\n  - "ops/**/*.gen.h"\nbaseline: ci/lint-baseline.json\n'
    )
    baseline = """{"lint_baseline": 1, "entries": [
{"file": "../op/k.cpp", "rule": "hccl-call", "line_hash": "411070d3793e9603", "count": 1},
{"file": "../op/k.cpp", "rule": "hccl-include", "line_hash": "3697a14b3b9bd9b8", "count": 1},
{"file": "../op/k.cpp", "rule": "hccl-type", "line_hash": "0aa4c8afb2091cc1", "count": 1}
]}"""
    old = '#include "hccl/hccl.h"\nHccl<1> c;\nvoid f() { c.Wait(h); }\n'
    excluded = dict.fromkeys(["hccl_baseline/k.cpp", "ops/a/k.gen.h"], USE)
    project.write({CONFIG: config, "ci/lint-baseline.json": baseline, **excluded})
    project.check({"op/k.cpp": f"{old}// Hccl::\n{USE} @hccl-type"})


@pytest.mark.sweep
def test_renewing_part_of_a_baseline_keeps_the_rest(project):
    project.write({"a/k.cpp": USE, "b/k.cpp": USE})
    project.run(".", "--write-baseline", "old.json")
    project.write({"a/k.cpp": ""})
    project.run("a", "--write-baseline", "old.json")
    entries = json.loads((project.root / "old.json").read_text())["entries"]
    assert [entry["file"] for entry in entries] == ["b/k.cpp"]
    assert project.run(".", "--baseline", "old.json").returncode == 0


def test_writing_a_baseline_never_replaces_another_file(project):
    project.write({"k.cpp": USE})
    done = project.run(".", "--write-baseline", "k.cpp")
    assert (done.returncode, "k.cpp exists and is not" in done.stderr) == (2, True)
    assert (project.root / "k.cpp").read_text() == USE


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{\n,", "old.json:2: not a baseline"),
        ('{"lint_baseline": 2, "entries": []}', 'expected "lint_baseline": 1'),
        ('{"lint_baseline": 1, "entries": [{"file": 3}]}', "entry 1: 'file' must be a string"),
        pytest.param("[" * 200_000, "too deep", id="deep"),
    ],
)
def test_a_bad_baseline_names_its_fault(project, text, complaint):
    project.write({CONFIG: "baseline: old.json", "old.json": text})
    with pytest.raises(UsageError, match=complaint):
        project.findings()
