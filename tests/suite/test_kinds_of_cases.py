"""Each kind of case catches a fault that plain cases, and the other kinds, let through."""

import re
import runpy
import shlex
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from command import REPOSITORY, shmemtest
from shmemtest import api

FAULTY = Path(__file__).with_name("faulty")
# For each kind: its settings, the fault that it catches, and a rule that names the cause.
KINDS = {
    "plain": ("iterations: 2", None, None),
    "in place": ("in_place: true", "clears-output", "output-term-missing"),
    "misaligned": ("misalign: 1", "masks-pointers", "global-bounds"),
    "special": ("inputs: special", "flushes-subnormals", "output-mismatch"),
    "data": ("inputs: 'in_{rank}.npy'", "has-a-sentinel", "output-mismatch"),
    "avg": ("reduce: avg", "averages-by-summing", "output-mismatch"),
    "tolerance": ("reduce: avg, rtol: 6e-8", "one-ulp-off", "output-tolerance"),
    "teams": ("teams: 2", "ignores-team", "put-unplanned"),
    "skew": ("skew: 400", "gives-up", "output-never-written"),
    "sequence": ("sequence: all_gather", "meets-first", "buffer-reuse"),
    "root": ("root: 1", "ignores-root", "put-unplanned"),
}
FAULTS = ["none", *(fault for _, fault, _ in KINDS.values() if fault)]


@pytest.fixture(scope="module")
def caught(tmp_path_factory):
    """For each kind of case, the rules that each fault broke."""
    folder = tmp_path_factory.mktemp("kinds")
    np.save(folder / "in_0.npy", np.arange(12340, 12356, dtype=np.float32))
    np.save(folder / "in_1.npy", np.ones(16, np.float32))
    head = f"op: {FAULTY}\nranks: 2\ncount: 16\ncores: 1\niterations: 2\nfault: {FAULTS}\ncases:\n"
    (folder / "s.yaml").write_text(head + "".join(f"- {{{row}}}\n" for row, *_ in KINDS.values()))
    result = api.run(folder / "s.yaml")
    points = [(kind, fault) for kind in KINDS for fault in FAULTS]
    rules = defaultdict(dict)
    for (kind, fault), case in zip(points, result.cases, strict=True):
        assert case.id.endswith(f"fault={fault}]")
        if case.status != "passed":
            rules[kind][fault] = {found.rule for found in result.findings if found.case == case.id}
    return rules


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_of_case_catches_its_own_fault_and_no_other(caught, kind):
    _, fault, rule = KINDS[kind]
    # Only an average leaves room inside the default bound, so that row is an average too.
    also = {"averages-by-summing"} if kind == "tolerance" else set()
    assert set(caught[kind]) == {fault, *also} - {None}, caught[kind]
    assert not fault or rule in caught[kind][fault]


@pytest.mark.sweep
def test_only_one_hot_expert_shows_a_bound_on_the_blocks(copy_operator):
    bounded = "3 * call->count * call->element_bytes);"
    folder = copy_operator("all_to_all_v", {"call->parameters[0]);": bounded})
    case = {"op": folder, "ranks": 4, "count": 128, "window": "2K", "iterations": 1}
    result = api.run(**case, traffic=["uniform", "empty", "hot"])
    assert [case.status for case in result.cases] == ["passed", "passed", "failed"]
    assert result.findings[0].rule == "put-missing"


def test_the_guides_suite_uses_every_kind_and_passes(tmp_path, monkeypatch):
    page = (REPOSITORY / "docs" / "suites.md").read_text().partition("## A suite with")[2]
    monkeypatch.chdir(tmp_path)
    Path("make.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    Path("all.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    runpy.run_path("make.py")
    result = api.run("all.yaml")
    assert {case.status for case in result.cases} == {"passed"}, api.explain(result)
    ids = " ".join(case.id for case in result.cases)
    words = "in-place misalign= special .npy golden= rtol= cosine= avg teams= skew= sequence= root="
    assert [word for word in [*words.split(), "traffic=hot", ".csv"] if word not in ids] == []


def test_fuzzing_shrinks_a_failure_and_gives_its_rerun_line(tmp_path):
    words = ("run", "--op", FAULTY, "--ranks", 2, "--set", "fault=drops-odd-tail")
    run = shmemtest(*words, "--fuzz", 300, cwd=tmp_path)
    (failed,) = (case for case in run.report["cases"] if case["status"] != "passed")
    smallest = re.fullmatch(r"faulty\[ranks=2,fp32,count=(\d+),sum,fault=.*", failed["id"])
    assert run.code == 1
    assert smallest and 901 <= int(smallest[1]) < 920, failed["id"]
    assert {finding["case"] for finding in run.findings} == {failed["id"]}
    again = shmemtest(*shlex.split(failed["rerun"])[1:], cwd=tmp_path)
    assert again.findings == run.findings
    assert list(tmp_path.iterdir()) == []


@pytest.mark.sweep
def test_fuzzing_is_seeded_and_keeps_to_the_values_that_are_given():
    def drawn(seed):
        settings = api.Settings(fuzz=8, seed=seed)
        result = api.run(op=FAULTY, ranks=2, fault="none", cores=[1, 2], settings=settings)
        assert result.status == "passed", api.explain(result)
        return [case.id for case in result.cases]

    ids = drawn(5)
    assert len(ids) == 8
    assert all(re.search("cores=[12]", each) for each in ids)
    assert drawn(5) == ids != drawn(6)


def test_an_expected_failure_is_no_pass_and_an_unexpected_pass_is_an_error(tmp_path):
    (tmp_path / "s.yaml").write_text(
        f"op: {FAULTY}\nranks: 2\nfault: drops-odd-tail\ncases:\n"
        "- count: [2, 3, 901, 902]\n"
        "- {count: [901, 902], xfail: loses its tail}\n"
        "- {count: 3, skip: too slow}\n"
    )
    result = api.run(tmp_path / "s.yaml")
    assert [case.status for case in result.cases] == ["passed", "skipped", "skipped", "failed"]
    assert result.cases[1].reason == "too slow"
    assert re.fullmatch(
        "failed as expected, with put-missing.*: loses its tail", result.cases[2].reason
    )
    assert [(f.rule, f.case) for f in result.findings] == [("unexpected-pass", result.cases[3].id)]


@pytest.mark.sweep
@pytest.mark.parametrize("chip", ["950", "910b"])
def test_fuzzing_finds_nothing_in_the_shipped_operators(chip):
    operators = [spec.parent for spec in (REPOSITORY / "collectives").glob("*/spec.py")]
    settings = api.Settings(fuzz=15 * len(operators), chip=chip, auto_sync=False)
    result = api.run(op=sorted(operators), ranks=4, settings=settings)
    assert (result.status, result.findings) == ("passed", []), api.explain(result)
