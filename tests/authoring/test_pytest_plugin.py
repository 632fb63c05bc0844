import subprocess
import sys

import pytest

# Each rank process that loads the spec leaves a line.
COUNT_LAUNCHES = """
import sys
if "mpi4py" in sys.modules:
    with open(__file__ + ".loads", "a") as log:
        print("loaded", file=log)
OPERATOR ="""


@pytest.fixture
def run_pytest(tmp_path, users_environment):
    def run(files, *words):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        command = [sys.executable, "-m", "pytest", *words]
        done = subprocess.run(
            command, cwd=tmp_path, env=users_environment, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    return run


def test_selected_cases_share_a_launch_and_fail_with_their_findings(run_pytest, copy_operator):
    folder = copy_operator(
        "all_gather",
        {"sender.Quiet(peer);": "if (bytes < 100) sender.Quiet(peer);"},
        {"OPERATOR =": f"AllGather.dtypes = ('fp16',)\n{COUNT_LAUNCHES}"},
    )
    suite = "op: ./my_op\nranks: 2\ndtype: [fp16, int8]\ncount: [1, 2, 3, 500]"
    code, text = run_pytest({"a.shmemtest.yaml": suite}, "-k", "not 3")
    assert code == 1
    assert "1 failed, 2 passed, 3 skipped, 2 deselected" in text
    assert "my_op[ranks=2,fp16,count=500]  race [missing-quiet]" in text
    assert "my_op/kernel.cpp:20" in text
    assert "no NPU was used" in text
    assert (folder / "spec.py.loads").read_text().split() == ["loaded"] * 2

    code, text = run_pytest({}, "--lf", "--collect-only", "-q")
    assert [line for line in text.splitlines() if "::" in line] == [
        "a.shmemtest.yaml::my_op[ranks=2,fp16,count=500]"
    ]


@pytest.mark.sweep
def test_a_compile_error_fails_every_case(run_pytest, copy_operator):
    copy_operator("all_gather", {"sender.Quiet(peer)": "oops"})
    code, text = run_pytest({"any.yaml": "op: ./my_op\ncount: [1, 2]"}, "any.yaml")
    assert code == 1
    assert " 2 failed in" in text
    assert "'oops'" in text


@pytest.mark.sweep
def test_a_case_is_chosen_by_its_id_and_takes_the_options(run_pytest):
    files = {
        "pytest.ini": "[pytest]\nshmemtest_suites = check_*.yaml",
        "check_a.yaml": "op: broadcast\nranks: [1, 2]",
    }
    assert "2 tests collected" in run_pytest(files, "--collect-only")[1]
    test = "check_a.yaml::broadcast[ranks=1,fp32,count=1024]"
    code, text = run_pytest({}, test, "--shmemtest-chip", "910b")
    assert code == 0
    assert " 1 passed in" in text
    assert "CPU model of the 910b" in text


def test_a_bad_suite_is_a_collection_error_with_its_line(run_pytest):
    code, text = run_pytest({"a.shmemtest.yaml": "op: broadcast\nrank: 2"})
    assert code == pytest.ExitCode.INTERRUPTED
    assert "a.shmemtest.yaml:2: unknown key 'rank'" in text
    assert "Traceback" not in text


def test_another_project_sees_nothing_of_it(run_pytest):
    test = """
import sys
def test_light():
    loaded = {name for name in sys.modules if name.startswith(("shmemtest", "numpy", "yaml"))}
    assert loaded == {"shmemtest", "shmemtest.pytest_plugin"}
"""
    code, text = run_pytest({"test_a.py": test, "test_a.yaml": "op: broadcast"}, "-q")
    assert code == 0, text
    assert "1 passed in" in text
    assert "shmemtest" not in text
