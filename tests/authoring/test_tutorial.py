"""Runs the commands of the tutorial and the README. In their output, ... stands for any text.

Each runs once: the Chinese pages are held to the same commands and outputs.
"""

import re
import shutil
import subprocess

import pytest

from command import REPOSITORY

# What a command that is meant for cards needs on the model, whose speed depends on the load.
ON_THE_MODEL = {"shmemtest bringup": " --backend cpu --ranks 2 --slow-below 0"}


def blocks(page):
    """The language and the text of each code block, without a script's comments."""
    text = (REPOSITORY / page).read_text("utf-8")
    return [
        (language, re.sub(r"(?m)^#.*\n| +# .*", "", body) if language == "sh" else body)
        for language, body in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL)
    ]


def script_lines(page):
    return [line for kind, body in blocks(page) if kind == "sh" for line in body.splitlines()]


def steps(page):
    """Each command of the console blocks, with the lines that it must print."""
    for block in (body for kind, body in blocks(page) if kind == "console"):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            first, *rest = step.splitlines()
            more = [line[2:] for line in rest if line.startswith("> ")]
            yield "\n".join([first, *more]), rest[len(more) :]


def follow(steps, folder, environment):
    status = 0
    for command, shown in steps:
        done = subprocess.run(
            ["bash", "-c", f"(exit {status}); {command}"],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        status, printed = done.returncode, iter(done.stdout.splitlines())
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert any(re.fullmatch(pattern, text) for text in printed), (line, done.stdout)
        fails = any(line.startswith(("FAILED", "CURED")) for line in shown)
        assert status == fails, (command, done.stdout)


@pytest.mark.parametrize("page", ["README", "docs/tutorial"])
def test_the_chinese_page_has_the_same_commands_and_outputs(page):
    assert len(blocks(f"{page}.md")) >= 3
    assert blocks(f"{page}.zh-CN.md") == blocks(f"{page}.md")


def test_the_readmes_make_targets_exist():
    targets = set(re.findall(r"(?m)(?:^|`)make ([\w-]+)", (REPOSITORY / "README.md").read_text()))
    assert targets >= {"demo", "test", "test-all"}
    assert targets <= set(re.findall(r"(?m)^([\w-]+):", (REPOSITORY / "Makefile").read_text()))


@pytest.mark.sweep
def test_each_command_prints_what_the_tutorial_shows(tmp_path, users_environment):
    tutorial = list(steps("docs/tutorial.md"))
    assert tutorial[-1][0] == "pytest -q"
    follow(tutorial, tmp_path, users_environment)


@pytest.mark.sweep
def test_the_readmes_commands_work(tmp_path, users_environment):
    shutil.copytree(REPOSITORY / "docs", tmp_path / "docs", ignore=shutil.ignore_patterns("build"))
    # make would run these tests again.
    lines = [line for line in script_lines("README.md") if not line.startswith("make ")]
    passing = [(line + ON_THE_MODEL.get(line, ""), []) for line in lines]
    failing = list(steps("README.md"))
    assert passing
    assert failing
    follow(passing + failing, tmp_path, users_environment)
