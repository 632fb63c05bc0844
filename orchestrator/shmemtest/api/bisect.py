"""Finding the barriers that cure a failure."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shmemtest.api.axes import Values, load_cases
from shmemtest.api.programs import DEFAULT_RANKS
from shmemtest.api.recording import Call, Recording
from shmemtest.bisect.options import Search
from shmemtest.core.errors import UsageError
from shmemtest.core.flags import as_list, checked, read_as, whole
from shmemtest.core.options import MAX_RANKS, Options
from shmemtest.core.results import Result
from shmemtest.core.settings import PathName, Settings
from shmemtest.core.targets import SOURCE_SUFFIXES

if TYPE_CHECKING:
    from shmemtest.bisect.subjects import Subject


def run_bisect(
    *words: PathName,
    arguments: Sequence[str] = (),
    search: Search | None = None,
    settings: Settings | None = None,
    recording: Recording | None = None,
    **axes: Values,
) -> Result:
    """Do what `shmemtest bisect` does, to one case of a suite or to a program's sources.

    Compiler options may stand among the sources. If barriers cure the failure,
    `result.cure` holds the patch.
    """
    from shmemtest.bisect.hunt import Hunt
    from shmemtest.bisect.subjects import ProgramSubject
    from shmemtest.runner.program import make_program

    call, search = Call("bisect", settings, recording), checked(search or Search(), "bisect")
    texts = [os.fspath(word) for word in words]
    subject: Subject
    if any(Path(text).suffix in SOURCE_SUFFIXES for text in texts):
        # A copy with barriers may spin for ever, and must still end.
        options = replace(call.options(), timeout_given=True)
        ranks = _program_ranks(axes, call.settings)
        subject = ProgramSubject(make_program(texts, ranks, arguments))
    elif arguments or any(text.startswith("-") for text in texts):
        raise UsageError("compiler options and -- ARGS are for a program; give its sources")
    else:
        subject, options = _one_case(call, texts, axes)
    hunt = Hunt(subject, options, call.result, call.reporter, call.reporter.line)
    call.result.cure = hunt.run(search.runs)
    return call.finish()


def _program_ranks(axes: Mapping[str, Values], settings: Settings) -> int:
    for name in [*axes, *["devices"] * bool(settings.devices)]:
        if name != "ranks":
            raise UsageError(f"--{name.replace('_', '-')} is for an operator, not for a program")
    ranks, *more = as_list(axes.get("ranks", DEFAULT_RANKS))
    if more:
        raise UsageError("--ranks: bisect takes one number of ranks")
    return read_as("--ranks", ranks, whole(1, MAX_RANKS))


def _one_case(
    call: Call, suites: Sequence[PathName], axes: Mapping[str, Values]
) -> tuple["Subject", Options]:
    from shmemtest.bisect.subjects import CaseSubject
    from shmemtest.operators.loader import operator_target
    from shmemtest.suite.selection import select

    if len(suites) > 1 or not (suites or "op" in axes):
        raise UsageError("give a case with --op, a suite with -k, or a program's sources")
    entries, defaults = load_cases(next(iter(suites), None), axes)
    entry, *others = select(entries, call.settings.keyword, None)
    if others:
        raise UsageError(
            f"bisect takes one case, and these are {len(others) + 1}, from {entry.case.id} on; "
            "narrow them with -k or with single values"
        )
    # The search goes through the seeds itself.
    options = replace(call.options(defaults), schedules=1)
    return CaseSubject(entry, operator_target(Path(entry.case.folder), options.engine)), options
