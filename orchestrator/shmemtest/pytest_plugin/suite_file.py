"""A suite file as pytest tests, one for each case."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from shmemtest import api
from shmemtest.api.cases import CollectedCase
from shmemtest.core.errors import ExitCode
from shmemtest.core.results import Result
from shmemtest.pytest_plugin import NOTE_PROPERTY, OPTIONS, SUPPRESSED_PROPERTY
from shmemtest.report.terminal import backend_words


class ShmemtestWarning(UserWarning):
    """A case passed, with findings that are warnings."""


class SuiteFile(pytest.File):
    def collect(self) -> Iterator["CaseItem"]:
        try:
            cases = api.collect(self.path)
        except api.CommandError as error:
            raise self.CollectError(str(error)) from error
        for case in cases:
            name = case.outcome.id
            # Given whole, so that pytest 9 splits it at the bracket as it splits the ids that --lf
            # has stored. An id that it makes from the name equals none of those.
            yield CaseItem.from_parent(self, name=name, nodeid=f"{self.nodeid}::{name}", case=case)


class CaseItem(pytest.Item):
    def __init__(self, *, case: CollectedCase, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._case = case
        self._has_run = False
        # This case's part of a launch that an earlier test started.
        self._result: Result | None = None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        if self._result is None:
            self._launch(self._companions())
        # Taken, so that a plugin that repeats a test runs the case again.
        result, self._result = self._result, None
        assert result
        (case,) = result.cases
        if result.backend:
            notes = [backend_words(result), *result.notes]
            self.user_properties += [(NOTE_PROPERTY, note) for note in notes]
        if result.suppressed:
            self.user_properties.append((SUPPRESSED_PROPERTY, result.suppressed))
        if case.status == "skipped" and not result.findings and not result.error:
            pytest.skip(case.reason or "skipped")
        if result.status != "passed":
            pytest.fail(f"{result.error or ''}\n{api.explain(result)}".strip(), pytrace=False)
        if result.findings:
            self.warn(ShmemtestWarning(api.explain(result)))

    def _companions(self) -> list["CaseItem"]:
        """The selected tests that can share this one's launch."""
        # An xdist worker is not told in advance which tests are its own.
        if self._has_run or hasattr(self.config, "workerinput"):
            return [self]
        return [
            item
            for item in self.session.items
            if isinstance(item, CaseItem)
            and item.parent is self.parent
            and item._case.outcome.ranks == self._case.outcome.ranks
            and not item._has_run
        ]

    def _launch(self, items: list["CaseItem"]) -> None:
        given = {name: self.config.getoption(f"shmemtest_{name}") for name in [*OPTIONS, "strict"]}
        whole, cases = Result("run"), [item._case for item in items]
        try:
            api.run_collected(cases, settings=api.Settings(**given), recording=api.Recording(whole))
        except api.CommandError as error:
            whole.stop(str(error), error.exit_code)
        outcomes = {case.id: case for case in whole.cases}
        for item in items:
            outcome = outcomes.get(item.name) or item._case.outcome
            # What went wrong outside the cases, as in teardown, must fail some test.
            takes_the_rest = outcome.status == "not-run" or item is items[-1]
            owners = (outcome.id, None) if takes_the_rest else (outcome.id,)
            findings = [finding for finding in whole.findings if finding.case in owners]
            suppressed = [found for found in whole.suppressed_findings if found.case in owners]
            item._result = replace(
                whole,
                cases=[outcome],
                findings=findings,
                suppressed_findings=suppressed,
                figures=whole.figures | {"suppressed": len(suppressed)},
            )
            if not takes_the_rest:
                item._result.error, item._result.error_code = None, ExitCode.PASSED
            item._has_run = True
