"""Runs the tutorial's console blocks in order. In their output, ... stands for any text."""

import re
import subprocess

import pytest

from command import REPOSITORY


def steps():
    text = (REPOSITORY / "docs" / "tutorial.md").read_text()
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            first, *rest = step.splitlines()
            more = [line[2:] for line in rest if line.startswith("> ")]
            yield "\n".join([first, *more]), rest[len(more) :]


@pytest.mark.sweep
def test_each_command_prints_what_the_tutorial_shows(tmp_path, users_environment):
    status, commands = 0, []
    for command, shown in steps():
        done = subprocess.run(
            ["bash", "-c", f"(exit {status}); {command}"],
            cwd=tmp_path,
            env=users_environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        status, printed = done.returncode, iter(done.stdout.splitlines())
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert any(re.fullmatch(pattern, text) for text in printed), (line, done.stdout)
        assert status == any(line.startswith(("FAILED", "CURED")) for line in shown), done.stdout
        commands.append(command)
    assert commands[-1] == "pytest -q"
