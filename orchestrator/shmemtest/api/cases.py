"""Operators: starting one, building them, and running their cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from shmemtest.api.axes import Values, load_cases, load_spaces, matrix_of
from shmemtest.api.recording import Call, Recording
from shmemtest.core.errors import UsageError
from shmemtest.core.results import CaseResult, Result
from shmemtest.core.settings import PathName, Settings

if TYPE_CHECKING:
    from shmemtest.suite.matrix import Entry


def run(
    suite: PathName | None = None,
    *,
    keyword: str | None = None,
    shard: str | None = None,
    settings: Settings | None = None,
    recording: Recording | None = None,
    **axes: Values,
) -> Result:
    """Do what `shmemtest run` does. `axes` are op, ranks, dtype, count and a suite's other keys.

    A failed case is in the result. Raises `UsageError` or `SetupError` if the run cannot go on.
    """
    from shmemtest.runner.last_failed import LastFailed
    from shmemtest.runner.suite_run import Cases
    from shmemtest.suite.selection import select

    call = Call("run", settings, recording)
    if suite is None and "op" not in axes:
        suite = "smoke"
    if call.settings.fuzz:
        return _fuzz(call, suite, axes, is_filtered=bool(keyword or shard))
    entries, defaults = load_cases(suite, axes)
    settings, options, earlier = call.settings, call.options(defaults), LastFailed()
    total = len(entries)
    entries = select(entries, keyword or settings.keyword, shard or settings.shard)
    if settings.last_failed:
        entries = earlier.select(entries)
        call.result.notes += filter(None, (earlier.doubt(e.case, options) for e in entries))
    if settings.list_only:
        call.result.cases += map(_not_run, entries)
        call.result.listing = True
        return call.finish()
    cases = {entry.case.id: entry.case for entry in entries}
    try:
        return call.run(Cases(entries), options, is_whole=len(entries) == total)
    finally:
        for outcome in call.result.cases:
            if outcome.id in cases:
                earlier.record(cases[outcome.id], outcome)


def _fuzz(call: Call, suite: PathName | None, axes: dict[str, Values], is_filtered: bool) -> Result:
    from shmemtest.runner.fuzzing import Fuzzing

    given = call.settings
    if is_filtered or given.keyword or given.shard or given.last_failed or given.list_only:
        raise UsageError(
            "--fuzz draws its cases as it goes, so -k, --shard, --last-failed and --list do not "
            "apply; narrow it with options such as --dtype, or split it with --seed"
        )
    spaces, defaults = load_spaces(suite, axes)
    return call.run(Fuzzing(spaces, given.fuzz or 0), call.options(defaults))


def _not_run(entry: "Entry") -> CaseResult:
    return CaseResult(entry.case.id, entry.case.op, entry.case.ranks, reason=entry.skip)


@dataclass(frozen=True)
class CollectedCase:
    """A case of a suite, for a test framework to choose and to run later."""

    entry: "Entry"
    # What the suite asks for.
    defaults: Settings

    @property
    def outcome(self) -> CaseResult:
        """Its id, operator and ranks, as they stand before it is run."""
        return _not_run(self.entry)


def collect(suite: PathName) -> list[CollectedCase]:
    entries, defaults = load_cases(suite, {})
    return [CollectedCase(entry, defaults) for entry in entries]


def run_collected(
    cases: Sequence[CollectedCase],
    *,
    settings: Settings | None = None,
    recording: Recording | None = None,
) -> Result:
    """Run some cases of one suite, in as few launches as will do."""
    from shmemtest.runner.suite_run import Cases

    call = Call("run", settings, recording)
    options = call.options(cases[0].defaults if cases else None)
    return call.run(Cases([case.entry for case in cases]), options, is_whole=False)


def build(
    op: Values | None = None,
    *,
    settings: Settings | None = None,
    recording: Recording | None = None,
) -> Result:
    """Do what `shmemtest build` does. By default, all the shipped operators are built."""
    from shmemtest.operators.loader import shipped_operators
    from shmemtest.runner.build_only import BuildOnly

    call = Call("build", settings, recording)
    options = call.options()
    folders = matrix_of({"op": op}).axes["op"] if op else shipped_operators().values()
    return call.run(BuildOnly([Path(folder) for folder in folders]), options)


def new_operator(folder: Path, like: str) -> list[Path]:
    """Do what `shmemtest new` does, and return the files that were written."""
    from shmemtest.operators.scaffold import create_operator

    return create_operator(folder, like)
