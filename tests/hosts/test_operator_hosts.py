"""An operator's own host code is held to the same rules as a program's."""

import re

import pytest

from command import line_of, lines_of, shmemtest
from shmemtest.core.resources import COLLECTIVES


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("rule", "statement"),
    [
        ("device-pointer", "*(volatile char*)call->output = 0;"),
        ("ignored-error", "aclrtMemset(call->window, 1, 0, 2);"),
    ],
)
def test_a_fault_in_the_launch_function_is_named_with_its_line(copy_operator, rule, statement):
    source = (COLLECTIVES / "all_to_all" / "kernel.cpp").read_text()
    head = re.search(r"shmemtest_launch\(.*\{", source)[0]
    folder = copy_operator("all_to_all", kernel={head: f"{head}\n{statement}"})
    outcome = shmemtest("run", "--op", folder, "--ranks", 2)
    assert (outcome.code, outcome.rules) == (1, [rule]), outcome.text
    assert lines_of(outcome.finding(rule)) == {line_of(folder / "kernel.cpp", statement)}
