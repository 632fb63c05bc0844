"""Samples mark each line that must be reported with `@rule`. The marks are removed on writing."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from shmemtest.core.chips import find_chip
from shmemtest.lint.api import lint_paths

_MARK = re.compile(r" *@([a-z0-9]+(?:-[a-z]+)+)")


class Project:
    def __init__(self, root):
        self.root = root
        self.expected = []

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            self.expected = [mark for mark in self.expected if mark[0] != name]
            if isinstance(content, str):
                for number, line in enumerate(content.split("\n"), 1):
                    self.expected += [(name, number, rule) for rule in _MARK.findall(line)]
                content = _MARK.sub("", content).encode()
            path.write_bytes(content)

    def findings(self, *paths, chip="950", **options):
        return lint_paths([Path(path) for path in paths or ["."]], find_chip(chip), **options)

    def found(self, *paths, **options):
        findings = self.findings(*paths, **options)
        return sorted((f.locations[0].file, f.locations[0].line, f.rule) for f in findings)

    def check(self, files, *paths, **options):
        """Exactly the marked lines are reported, each under its rule."""
        self.write(files)
        assert self.found(*paths, **options) == sorted(self.expected)

    def run(self, *arguments, prefix=()):
        command = [*prefix, sys.executable, "-m", "shmemtest", "lint", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
        assert "Traceback" not in done.stderr, done.stderr
        return done


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = tmp_path / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    return Project(root)
