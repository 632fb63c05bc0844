"""Remembers which cases failed when they were last run in the working folder.

Each failure is a file of its own, so that shards that run side by side need no lock.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shmemtest.build.cache import cache_root, digest
from shmemtest.core.cases import Case
from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options
from shmemtest.core.results import CaseResult
from shmemtest.core.units import plural
from shmemtest.runner.suite_run import rerun_command
from shmemtest.suite.matrix import Entry


def _name(case: Case) -> str:
    return digest(case.folder, case.id)


class LastFailed:
    def __init__(self) -> None:
        self._folder = cache_root() / f"last-failed-{digest(Path.cwd())}"
        self._names = {file.name for file in self._folder.glob("*")}

    def select(self, entries: Sequence[Entry]) -> list[Entry]:
        """Running all the cases instead could pass, and seem to say that a failure is cured."""
        failed = [entry for entry in entries if _name(entry.case) in self._names]
        if failed:
            return failed
        message = f"--last-failed: no failure is recorded among {plural(len(entries), 'case')}"
        if self._names:
            message += "; repeat the suite or the options of the run that failed, such as\n"
            message += self._rerun_line(min(self._names))
        raise UsageError(message)

    def doubt(self, case: Case, options: Options) -> str | None:
        """Say so if the case had failed under options or a seed that this run does not have."""
        line = self._rerun_line(_name(case))
        if any(line == rerun_command(case, options, seed) for seed in options.seeds):
            return None
        return f"{case.id} failed with another seed or other options: {line}"

    def record(self, case: Case, outcome: CaseResult) -> None:
        """A case that did not run stays as it was."""
        file = self._folder / _name(case)
        # A verdict must not be lost because the cache cannot be written.
        with suppress(OSError):
            if outcome.status == "failed":
                self._folder.mkdir(parents=True, exist_ok=True)
                file.write_text(outcome.rerun or "", "utf-8", "surrogateescape")
            elif outcome.status == "passed" and file.name in self._names:
                file.unlink()

    def _rerun_line(self, name: str) -> str:
        with suppress(OSError):
            return (self._folder / name).read_text("utf-8", "surrogateescape")
        return ""
