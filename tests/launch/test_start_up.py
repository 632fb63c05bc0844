"""Processes that start many times import only what they need."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("modules", "too_heavy"),
    [
        ("launch.supervisor launch.keeper", "dataclasses numpy psutil pydantic"),
        ("rank.serve", "psutil pydantic rich typer yaml shmemtest.launch"),
        ("cli.main report.terminal runner.program_run runner.command_run", "numpy rich"),
    ],
    ids=["supervisor", "rank", "exec and wrap"],
)
def test_imports(modules, too_heavy):
    names = ", ".join(f"shmemtest.{name}" for name in modules.split())
    code = f"import sys, {names}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(too_heavy.split()) & set(loaded) == set()
