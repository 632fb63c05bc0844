import re

import pytest

from command import REPOSITORY, line_of, lines_of, shmemtest
from shmemtest import api
from shmemtest.operators.loader import shipped_operators
from shmemtest.operators.scaffold import create_operator

# Slots in reverse order, at the far end of a window much larger than the blocks.
OWN_LAYOUT = {
    "window + me * slotBytes": "window + (16 << 20) - me * 8192",
    "window + source * slotBytes": "window + (16 << 20) - source * 8192",
}


def edit(file, replacements):
    text = file.read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new, 1)
    file.write_text(text)


@pytest.fixture
def folder(tmp_path):
    create_operator(tmp_path / "my_op", "all_to_all")
    return tmp_path / "my_op"


def rules(result):
    return [finding.rule for finding in result.findings]


@pytest.mark.parametrize(
    "names",
    [["all_gather", "gather"], pytest.param(list(shipped_operators()), marks=pytest.mark.sweep)],
    ids=["two", "all"],
)
def test_a_copy_of_a_shipped_operator_passes_and_follows_its_layout(tmp_path, names):
    folders = [tmp_path / f"2 {name}-copy" for name in names]
    for folder, name in zip(folders, names, strict=True):
        create_operator(folder, name)
    result = api.run(op=folders, ranks=2)
    assert [case.status for case in result.cases] == ["passed"] * len(folders), api.explain(result)
    assert (result.findings, result.notes) == ([], [])


@pytest.mark.sweep
def test_a_layout_of_ones_own_passes_unless_the_check_is_strict(folder):
    edit(folder / "kernel.cpp", OWN_LAYOUT)
    hint = api.run(op=folder, ranks=2)
    assert (hint.status, hint.findings) == ("passed", [])
    assert "do not follow the layout" in hint.notes[0]

    edit(folder / "spec.py", {'= "hint"': '= "strict"'})
    (finding,) = api.run(op=folder, ranks=2).findings
    assert finding.rule == "put-destination"
    assert 'LAYOUT_CHECK = "off"' in finding.fix

    edit(folder / "spec.py", {'= "strict"': '= "off"'})
    off = api.run(op=folder, ranks=2)
    assert (off.status, off.findings) == ("passed", [])
    assert "declares no layout" in off.notes[0]


@pytest.mark.sweep
def test_a_race_in_a_layout_of_ones_own_is_not_blamed_on_the_layout(folder):
    edit(folder / "kernel.cpp", OWN_LAYOUT | {"sender.Quiet(peer);": ""})
    found = rules(api.run(op=folder, ranks=2))
    assert found[0] == "missing-quiet"
    assert not [rule for rule in found if rule.startswith("put-")]


@pytest.mark.sweep
def test_a_hint_names_the_put_that_drops_a_tail(folder):
    edit(folder / "kernel.cpp", {"bytes, peer);": "bytes / 32 * 32, peer);"})
    outcome = shmemtest("run", "--op", folder, "--ranks", 2, "--count", 1027)
    assert outcome.code == 1
    put = line_of(folder / "kernel.cpp", "sender.Put")
    assert lines_of(outcome.finding("put-missing")) == {put}


def test_a_misspelt_layout_check_is_refused(folder):
    edit(folder / "spec.py", {'= "hint"': '= "of"'})
    with pytest.raises(api.UsageError, match=r"spec\.py: .* did you mean 'off'"):
        api.run(op=folder)


def test_a_compiler_error_names_the_users_line(folder):
    edit(folder / "kernel.cpp", {"sender.Quiet(peer)": "sender.Quiet(pear)"})
    line = line_of(folder / "kernel.cpp", "pear")
    with pytest.raises(api.UsageError, match=rf"my_op/kernel\.cpp:{line}:\d+: error: .*'pear'"):
        api.run(op=folder)


@pytest.mark.sweep
def test_the_guides_spec_judges_a_kernel(folder):
    guide = (REPOSITORY / "docs" / "operators.md").read_text()
    (folder / "spec.py").write_text(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1])
    # A ring shift on one rank is a copy, as AllToAll is; on two they differ.
    result = api.run(op=folder, ranks=[1, 2])
    assert [case.status for case in result.cases] == ["passed", "failed"]


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["my_op"], "already exists"),
        (["my_op/spec.py"], "already exists"),
        (["my_op/spec.py/below"], "cannot write"),
        (["a,b"], "comma"),
        (["other", "--like", "all_to_al"], "did you mean 'all_to_all'"),
        (["other", "--like", "./my_op"], "takes a shipped operator"),
    ],
)
def test_new_refuses_and_writes_nothing(folder, words, complaint):
    (folder / "spec.py").write_text("mine")
    outcome = shmemtest("new", *words, cwd=folder.parent)
    assert outcome.code == 2
    assert complaint in outcome.text
    assert list(folder.parent.iterdir()) == [folder]
    assert (folder / "spec.py").read_text() == "mine"
