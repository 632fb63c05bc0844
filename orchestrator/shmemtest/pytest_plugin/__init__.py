"""The pytest plugin's hooks. Every pytest run loads them, so they import nothing else of ours."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

# The name under which a test's report carries its back end and its notes.
NOTE_PROPERTY = "shmemtest"
SUPPRESSED_PROPERTY = "shmemtest_suppressed"
OPTIONS: dict[str, tuple[type, str]] = {
    "backend": (str, "auto, cpu or ascend"),
    "chip": (str, "950 or 910b"),
    "engine": (str, "udma or mte"),
    "devices": (str, "the devices to use, such as 0,2,4-7"),
    "seed": (int, "seed of inputs and schedule"),
    "timeout": (float, "deadline for each step, in seconds"),
    "schedules": (int, "how many seeds to try"),
    "suppressions": (str, "a file of findings to accept"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "shmemtest_suites",
        "patterns of the files to collect as shmemtest suites",
        type="args",
        default=["*.shmemtest.yaml", "*.shmemtest.yml"],
    )
    group = parser.getgroup("shmemtest")
    for name, (kind, text) in OPTIONS.items():
        group.addoption(f"--shmemtest-{name}", type=kind, metavar=name.upper(), help=text)
    group.addoption("--shmemtest-strict", action="store_true", help="make warnings errors")


@pytest.hookimpl(hookwrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, None]:
    outcome = yield
    if outcome.excinfo:
        return
    collectors = outcome.get_result()
    # A file named on the command line that nothing else collects would only be an error.
    unclaimed = (
        not collectors
        and file_path.suffix in (".yaml", ".yml")
        and parent.session.isinitpath(file_path)
    )
    if unclaimed or any(map(file_path.match, parent.config.getini("shmemtest_suites"))):
        from shmemtest.pytest_plugin.suite_file import SuiteFile

        outcome.force_result([*collectors, SuiteFile.from_parent(parent, path=file_path)])


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    # By test, because each phase of a test may carry the same properties.
    properties = dict.fromkeys(
        (report.nodeid, name, value)
        for reports in terminalreporter.stats.values()
        for report in reports
        for name, value in getattr(report, "user_properties", ())
        if name in (NOTE_PROPERTY, SUPPRESSED_PROPERTY)
    )
    for note in dict.fromkeys(value for _, name, value in properties if name == NOTE_PROPERTY):
        terminalreporter.write_line(f"shmemtest: {note}")
    if count := sum(value for _, name, value in properties if name == SUPPRESSED_PROPERTY):
        terminalreporter.write_line(f"shmemtest: {count} finding{'s' * (count > 1)} suppressed")


# Before pytest 7 the hook had other arguments, and this one would stop every project's tests.
if not hasattr(pytest, "version_tuple"):
    del pytest_collect_file
