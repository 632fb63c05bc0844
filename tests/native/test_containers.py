"""The checker's containers, built with no model around them and with the sanitizers."""

import re
import subprocess
from pathlib import Path

import pytest

from command import REPOSITORY

SOURCE = Path(__file__).with_name("containers.cpp")
NATIVE = REPOSITORY / "native"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@pytest.mark.sweep
def test_each_container_agrees_with_a_plain_reference_and_costs_linear_work(tmp_path):
    program = tmp_path / "containers"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-fsanitize-coverage=trace-pc"]
    folders = ["-I", NATIVE, "-I", NATIVE / "model"]
    subprocess.run(["g++", *flags, *SANITIZERS, *folders, SOURCE, "-o", program], check=True)

    text = "".join(path.read_text() for path in (SOURCE, *SOURCE.parent.glob("*_tests.h")))
    names = re.findall(r"^TEST\((\w+)\)", text, re.MULTILINE)
    assert names
    said = {}
    for name in names:
        done = subprocess.run(
            [program, name], capture_output=True, text=True, env={"ASAN_OPTIONS": "detect_leaks=0"}
        )
        said[name] = done.stdout + done.stderr
    assert said == dict.fromkeys(names, "passed\n")
