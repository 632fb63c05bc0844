"""What every call shares: where its result goes, and how its settings become options."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from shmemtest.core.errors import UsageError
from shmemtest.core.flags import checked
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import Result
from shmemtest.core.settings import Settings
from shmemtest.report.context import complete

if TYPE_CHECKING:
    from shmemtest.runner.pipeline import Strategy


@dataclass(frozen=True)
class Recording:
    """Pass one to follow a call as it goes, and to keep what it had found if it raises."""

    result: Result
    reporter: Reporter = field(default_factory=Reporter)
    # Keep the model's events, in `result.trace`.
    trace: bool = False
    # Accept every hazard, as this suppressions file is about to be renewed from the result.
    baseline: Path | None = None
    # Count how often each kernel line runs, in `result.line_counts`.
    coverage: bool = False


class Call:
    """One call of the API that runs something."""

    def __init__(
        self, command: str, settings: Settings | None, recording: Recording | None
    ) -> None:
        self._recording = recording or Recording(Result(command))
        self.result, self.reporter = self._recording.result, self._recording.reporter
        self.settings = checked(settings or Settings(), command)

    def options(self, defaults: Settings | None = None) -> Options:
        """Also says in the result where it comes from."""
        from shmemtest.runner.resolve import resolve

        recording, result = self._recording, self.result
        options = resolve(self.settings, defaults or Settings(), recording.baseline)
        result.backend, result.chip, result.seed = options.backend, options.chip.name, options.seed
        for flag, asked in (("--trace", recording.trace), ("--write-baseline", recording.baseline)):
            if asked and not options.model_checks:
                raise UsageError(f"{flag} needs the cpu back end with checks on")
        if recording.coverage and options.backend != "cpu":
            raise UsageError("--coverage counts lines on the CPU model, and needs --backend cpu")
        return replace(options, trace=recording.trace)

    def run(self, strategy: "Strategy", options: Options, is_whole: bool = True) -> Result:
        """Unless `is_whole`, the suppressions may be for the cases that were left out."""
        from shmemtest.runner.pipeline import Pipeline

        with self._counting(options) as counted:
            pipeline = Pipeline(counted, self.result, self.reporter)
            pipeline.run(strategy)
        if is_whole:
            pipeline.note_unused_suppressions()
        if self.result.cases and self.result.count("skipped") == len(self.result.cases):
            pipeline.note("every case was skipped, and a run in which none passes is an error")
        return self.finish()

    @contextmanager
    def _counting(self, options: Options) -> Iterator[Options]:
        if not self._recording.coverage:
            yield options
            return
        from shmemtest.analysis.coverage import record_coverage

        with TemporaryDirectory(prefix="shmemtest-coverage-") as folder:
            try:
                yield replace(options, counters=Path(folder))
            finally:
                if any(case.status in ("passed", "failed") for case in self.result.cases):
                    record_coverage(Path(folder), self.result)

    def finish(self) -> Result:
        complete(self.result)
        return self.result
