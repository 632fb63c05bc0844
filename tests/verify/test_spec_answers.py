"""A spec.py that checks nothing, or answers outside the contract, never gives a pass."""

import pytest

from command import line_of, shmemtest
from shmemtest.core.cases import Case
from shmemtest.core.chips import CHIPS
from shmemtest.core.errors import UsageError
from shmemtest.operators.loader import load_operator, spec_errors

SPEC = """\
import numpy as np
from shmemtest.spec import *
class Echo(Collective):
    dtypes = ("fp16",)
    def input_count(self, case, rank): return case.count
    def output_blocks(self, case, rank): return [Block("own", case.count, {{rank: 0}})]
    def input_bytes(self, case, rank): return case.bytes
    {member}
OPERATOR = Echo()
"""
COPY = """\
#include "acl/acl.h"
#include "shmemtest/operator.h"
int shmemtest_launch(const shmemtest::Call* call) {
    const size_t bytes = call->count * call->element_bytes;
    return aclrtMemcpyAsync(call->output, bytes, call->input, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE,
                            call->stream);
}
"""
CHECK = "def check_output(self, case, seed, iteration, rank, output, shared):"
SENT = "self.make_input(case, seed, iteration, rank)"
WRONG = 'Mismatch("wrong-value", "echo", "differs")'
ARGUMENTS = {
    "check_output": (0, 0, 0, None, False),
    "make_input": (0, 0, 0),
    "output_bytes": (0,),
    "lacks": (CHIPS["950"],),
    "parameters": (CHIPS["950"],),
    "rounds": (),
}


def write(folder, member):
    (folder / "spec.py").write_text(SPEC.format(member=member))
    (folder / "kernel.cpp").write_text(COPY)
    return Case(str(folder), 2, "fp16", 8)


def ask(case, method):
    with spec_errors(case.folder):
        return getattr(load_operator(case.folder), method)(case, *ARGUMENTS[method])


@pytest.mark.parametrize(
    ("method", "body"),
    [
        *(("check_output", f"return {value}") for value in ("False", "True", "np.False_", "0")),
        *(("check_output", f"return {value}") for value in ("''", "[]", "'wrong'", "Mismatch")),
        ("check_output", f"yield {WRONG}"),
        ("check_output", "return Mismatch('wrong', 'echo', 'no such kind')"),
        ("make_input", "return [1, 2]"),
        *(("output_bytes", f"return {value}") for value in ("None", "-1", "16 / 2", "True")),
        ("lacks", "return False"),
        ("parameters", "return [-1]"),
        ("rounds", "return -1"),
    ],
)
def test_an_answer_outside_the_contract_is_refused_at_its_line(tmp_path, method, body):
    case = write(tmp_path, f"def {method}(self, *arguments): {body}")
    with pytest.raises(UsageError, match=rf"spec.py:8: {method} returns .*; it must return"):
        ask(case, method)


@pytest.mark.parametrize(
    ("member", "says"),
    [
        ("dtypes = ()", "dtypes is empty"),
        ("dtypes = ('fp16')", "must be a tuple"),
        ("reductions = ('xor',)", "unknown name in reductions 'xor'"),
        ("def output_blocks(self, *_): return [Block('x', 8, {0: 0, 1: 0})]", "no reductions"),
        ("def output_blocks(self, *_): return [Block('x', 8, {2: 0})]", "rank 2, of 2 ranks"),
        ("def output_blocks(self, *_): return [Block('x', -8, {0: 0})]", "-8 elements"),
    ],
)
def test_tables_and_blocks_that_cannot_be_judged_are_refused(tmp_path, member, says):
    with pytest.raises(UsageError, match=says):
        ask(write(tmp_path, member), "output_bytes")


def test_a_case_with_data_but_no_output_is_skipped(tmp_path):
    case = write(tmp_path, "def output_blocks(self, case, rank): return []")
    assert "nothing to check" in ask(case, "lacks")


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("body", "says"),
    [
        (f"return not np.array_equal(output, {SENT})", "check_output returns False"),
        (f"np.array_equal(output, {SENT})", "accepts an output that nothing has written"),
        # No NaN is greater than the tolerance.
        (
            f"return {WRONG} if (abs(output.view('f2') - {SENT}.view('f2')) > 1).any() else None",
            "accepts an output that nothing has written",
        ),
        (f"assert np.array_equal(output, {SENT})", None),
        (f"return {WRONG} if rank == 1 and (output != {SENT}).any() else None", None),
    ],
)
def test_a_run_passes_only_with_a_check_that_can_fail(tmp_path_factory, body, says):
    # One folder, so that the kernel is built once.
    folder = tmp_path_factory.getbasetemp() / "echo"
    folder.mkdir(exist_ok=True)
    write(folder, f"{CHECK} {body}")
    run = shmemtest("run", "--op", folder, "--ranks", 2, "--iterations", 1)
    assert run.code == (2 if says else 0), run.text
    if says:
        assert f"spec.py:{line_of(folder / 'spec.py', CHECK)}: " in run.text
        assert says in " ".join(run.text.split())
