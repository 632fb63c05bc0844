"""Where headers are looked for, and which files git keeps from the lint."""

import json
import subprocess

import pytest

from command import shmemtest
from shmemtest import api
from shmemtest.api.cases import new_operator

CONFIG = ".shmemtest-lint.yaml"
WRAPPER = "inline void Sync() { HcclBarrier(c); }"
HARMLESS = "inline void Sync() {}"
USER = '#include "comm/sync.h"\nvoid f() { Sync(); }'


def lint(*paths, **options):
    result = api.run_lint(paths, options=api.LintOptions(**options))
    return [(f.locations[0].file, f.rule) for f in result.findings], result


def test_the_repository_is_searched_and_the_nearest_header_wins(project):
    project.write({"a/op/k.cpp": USER, "a/x/comm/sync.h": WRAPPER, "b/comm/sync.h": HARMLESS})
    found, result = lint("a/op")
    assert found == [("a/op/k.cpp", "hccl-wrapper"), ("a/x/comm/sync.h", "hccl-host-api")]
    assert result.notes == []


def test_a_header_that_is_not_found_or_is_one_of_several_is_named(project):
    known = '#include <vector>\n#include <unistd.h>\n#include "acl/acl.h"\n#include <gone.h>\n'
    project.write({"op/k.cpp": known + USER, "a/comm/sync.h": WRAPPER, "b/comm/sync.h": HARMLESS})
    found, result = lint("op")
    assert found == []
    assert result.notes[0].startswith("2 headers not found, so not checked: gone.h, comm/sync.h;")
    assert vars(result.unresolved_includes[0]) == {"name": "gone.h", "file": "op/k.cpp", "line": 4}


def test_a_new_operator_lacks_no_header(project):
    new_operator(project.root / "my_op", "all_to_all")
    found, result = lint("my_op")
    assert (found, result.notes) == ([], [])


def commands(project, **entry):
    return json.dumps([{"directory": f"{project.root}/build", "file": "../op/k.cpp", **entry}])


@pytest.mark.parametrize("way", ["-I", "config", "command", "arguments", "named"])
def test_include_folders(project, way):
    project.write({"op/k.cpp": USER, "my a/comm/sync.h": WRAPPER, "b/comm/sync.h": HARMLESS})
    command = commands(project, command='c++ -I "../my a" -I../b -c k.cpp')
    arguments = commands(project, arguments=["c++", "-isystem", "../my a"])
    files, options = {
        "-I": ({}, {"include": ("my a",)}),
        "config": ({CONFIG: "include: [my a]"}, {}),
        "command": ({"build/compile_commands.json": command}, {}),
        "arguments": ({"compile_commands.json": arguments}, {}),
        "named": ({"out/db.json": command}, {"compile_commands": "out/db.json"}),
    }[way]
    project.write(files)
    assert ("op/k.cpp", "hccl-wrapper") in lint("op", **options)[0]


def test_a_forced_include_counts(project):
    database = commands(project, command="c++ -include ../x/pre.h")
    project.write({"op/k.cpp": "void f() { Sync(); }", "x/pre.h": WRAPPER})
    project.write({"compile_commands.json": database})
    assert ("op/k.cpp", "hccl-wrapper") in lint("op")[0]


def test_another_projects_header_is_read_but_not_reported(project):
    project.write({"op/k.cpp": USER, "../lib/comm/sync.h": f'#include "gone.h"\n{WRAPPER}'})
    found, result = lint("op", include=("../lib",))
    assert (found, result.notes) == ([("op/k.cpp", "hccl-wrapper")], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[", "Invalid JSON"), ('[{"file": "a"}]', "entry 1: directory: Field required")],
)
def test_bad_compile_commands(project, text, cause):
    project.write({"op/k.cpp": USER, "compile_commands.json": text})
    assert cause in lint("op")[1].notes[0]
    with pytest.raises(api.UsageError, match=cause):
        lint("op", compile_commands="compile_commands.json")


def test_exec_names_a_wrapper_on_the_include_path_as_the_cause(project):
    project.write({"op/k.cpp": USER, "../lib/comm/sync.h": WRAPPER})
    run = shmemtest("exec", "op/k.cpp", "-I", "../lib")
    assert (run.code, run.rules) == (1, ["hccl-wrapper"]), run.text


def test_what_git_ignores_is_left_out_and_counted(project):
    names = ["build/deep/a.cpp", "b.gen.h", "tracked.gen.h", "used.gen.h", "sub/local.cpp"]
    project.write(dict.fromkeys(names, "HcclHandle h;") | {"k.cpp": '#include "used.gen.h"'})
    project.write({".gitignore": "build/\n*.gen.h\n", "sub/.gitignore": "local.cpp\n"})
    subprocess.run("git init -q && git add -f tracked.gen.h", shell=True, check=True)
    found, result = lint(".")
    assert [file for file, _ in found] == ["tracked.gen.h", "used.gen.h"]
    assert result.notes == ["not scanned: ignored by git (4)"]
    assert len(lint(".", respect_gitignore=False)[0]) == len(names)
    assert len(lint("build", "b.gen.h")[0]) == 2
    assert len(lint(".", "build/deep")[0]) == 3
    # What is built is banned, whatever git thinks of it.
    assert len(project.found(hccl_only=True)) == len(names)


def test_without_git_nothing_is_left_out(project, monkeypatch):
    project.write({".gitignore": "a.cpp", "a.cpp": "HcclHandle h;"})
    monkeypatch.setenv("PATH", "")
    found, result = lint(".")
    assert (len(found), result.notes) == (1, [".gitignore was not applied: git did not run here"])


def test_stale_baseline_entries_are_named(project):
    project.write(dict.fromkeys(["op/a.cpp", "op/b.cpp", "op/c.cpp", "x/d.cpp"], "HcclHandle h;"))
    project.run(".", "--write-baseline", "old.json")
    project.write({"op/a.cpp": ""})
    for name in ("op/b.cpp", "x/d.cpp"):
        (project.root / name).unlink()
    found, result = lint("op", baseline="old.json", strict=True)
    assert found == []
    assert "can go: op/a.cpp (1 hccl-type), op/b.cpp (1 hccl-type);" in result.notes[0]
    assert len(result.stale_baseline_entries) == 2
