"""The model under AddressSanitizer and UndefinedBehaviorSanitizer, on programs that use every part.

It is built once, unoptimised. Stack variables are not guarded: the cores' stacks are fibers'.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from command import REPOSITORY, marked_findings, run_program, write_program

TESTS = REPOSITORY / "tests"
FLAGS = "-O0 -g1 -fsanitize=address,undefined -fno-sanitize=vptr --param asan-stack=0"
# The model handles its own faults and traps, and frees nothing at exit.
ADDRESS_OPTIONS = "handle_segv=0:handle_sigbus=0:use_sigaltstack=0:detect_leaks=0"
MPI = ["-I", Path(sys.prefix, "include"), "-L", Path(sys.prefix, "lib"), "-l", "mpi"]
BUILD = """
from shmemtest.build.builder import Builder
from shmemtest.core.options import Options
Builder(Options(), lambda *_: None).runtime
"""

CORRECT = [
    ("model/programs/moves", ["--ranks", 2], []),
    ("model/programs/atomics", ["--ranks", 3], []),
    ("model/programs/hosts", ["--ranks", 5], []),
    ("model/programs/library", ["--ranks", 2], []),
    ("model/programs/graphs", ["--ranks", 2], []),
    ("model/programs/vectors", ["--ranks", 1], []),
    ("model/programs/masks", ["--ranks", 1, "--chip", "910b"], []),
    ("model/programs/registers", ["--ranks", 1], []),
    ("model/programs/transposed", ["--ranks", 1], []),
    ("hosts/threads", ["--ranks", 1], ["fixed"]),
    ("hosts/mpi", ["--ranks", 3, *MPI], ["fixed"]),
]
FAULTY = [
    "faults/polls/data_beside_flag",
    "faults/polls/writer_runs_ahead",
    "faults/pipes/set_after_its_wait",
    "faults/hosts/pinned_read_early",
    "faults/hangs/set_behind_its_own_wait",
]


@pytest.mark.sweep
def test_the_sanitizers_find_nothing_in_the_model(tmp_path):
    compiler = tmp_path / "g++"
    compiler.write_text(f'#!/bin/sh\nexec g++ "$@" {FLAGS}\n')
    compiler.chmod(0o755)
    env = {
        "SHMEMTEST_CXX": str(compiler),
        "SHMEM_CYCLE_PROF_PE": "1",
        "ASAN_OPTIONS": ADDRESS_OPTIONS,
        "UBSAN_OPTIONS": "print_stacktrace=1:halt_on_error=1",
    }

    # By itself, so that a command's time limit need not cover it.
    subprocess.run([sys.executable, "-c", BUILD], env=os.environ | env, check=True)

    # They do watch the model: it is the model's copy that reads past this block.
    overrun = "aclrtMemcpy(rank.buffers.output, 99, new char[9], 99, ACL_MEMCPY_HOST_TO_DEVICE);"
    caught = run_program(write_program(tmp_path, "", host=overrun), "--ranks", 1, env=env)
    assert "heap-buffer-overflow" in caught.text, caught.text

    failures = {}

    def judge(name, outcome, rules):
        found = "runtime error" in outcome.text or "ERROR: AddressSanitizer" in outcome.text
        if found or set(outcome.rules) != rules or (outcome.code == 0) == bool(rules):
            failures[name] = outcome.text

    for name, options, arguments in CORRECT:
        source = TESTS / f"{name}.cpp"
        judge(name, run_program(source, *options, arguments=arguments, env=env), set())
    for name in FAULTY:
        source = TESTS / f"{name}.cpp"
        judge(name, run_program(source, env=env), {rule for _, rule in marked_findings(source)})
    assert not failures, "\n".join(f"{name}:\n{text}" for name, text in failures.items())
