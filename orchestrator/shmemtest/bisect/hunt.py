"""One bisection: reproduce the failure, cure it with every barrier, then narrow and confirm."""

import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from shmemtest.bisect.copy import SourceCopy
from shmemtest.bisect.patch import make_patch, patch_root
from shmemtest.bisect.search import narrow, runs_per_trial
from shmemtest.bisect.statements import Place
from shmemtest.bisect.subjects import Subject
from shmemtest.build.builder import Builder
from shmemtest.core.errors import SetupError, UsageError
from shmemtest.core.legible import decode
from shmemtest.core.options import Options
from shmemtest.core.paths import short_path
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import Cure, Finding, Location, Result
from shmemtest.core.tools import CompileError
from shmemtest.core.units import plural

_FAILURES_TO_SEE = 3
# The answer is confirmed with this many times a trial's runs.
_CONFIRMATION = 3
_MAX_SEARCHES = 3
_PLACES_SHOWN = 5


def _errors(result: Result) -> list[Finding]:
    return [finding for finding in result.findings if finding.severity == "error"]


def _rules(findings: Sequence[Finding]) -> str:
    return ", ".join(dict.fromkeys(finding.rule for finding in findings))


class Hunt:
    """The case stays failed in the result, since the user's files are as they were."""

    def __init__(
        self,
        subject: Subject,
        options: Options,
        result: Result,
        reporter: Reporter,
        say: Callable[[str], None],
    ) -> None:
        self._subject, self._options, self._result = subject, options, result
        self._reporter, self._say = reporter, say
        self._builder = Builder(options, reporter.building)
        self._quiet_builder = Builder(options, Reporter().building)
        self._products: set[Path] = set()
        self._first_failed_seed = options.seed
        result.figures |= {"builds": 1, "barriers": 0}

    def run(self, most_runs: int) -> Cure | None:
        self._builder.build([self._subject.target])
        runs = self._reproduce(most_runs)
        with tempfile.TemporaryDirectory(prefix="shmemtest-bisect-") as folder:
            try:
                copy = SourceCopy(self._subject.target, self._builder, Path(folder).resolve())
                return self._search(copy, runs)
            finally:
                # Nothing can use the builds of a copy that is gone.
                for product in self._products:
                    shutil.rmtree(product.parent, ignore_errors=True)

    def _checked(self, result: Result) -> list[Finding]:
        """Return the errors of a run that got as far as the kernel."""
        for finding in _errors(result):
            if finding.kind in ("environment", "lint"):
                error = SetupError if finding.kind == "environment" else UsageError
                raise error(f"the case cannot run [{finding.rule}]: {finding.message}")
        if not _errors(result) and result.status != "passed":
            raise UsageError(f"the case did not run: {result.cases[0].reason}")
        return _errors(result)

    def _reproduce(self, most_runs: int) -> int:
        """Record the failure, and return how many runs a trial needs."""
        failures = runs = 0
        while runs < most_runs and failures < _FAILURES_TO_SEE:
            seed = self._options.seed + runs
            seen = self._subject.run(self._subject.target, replace(self._options, seed=seed))
            runs += 1
            if self._checked(seen):
                failures += 1
                if failures == 1:
                    self._first_failed_seed = seed
                    self._result.cases, self._result.findings = seen.cases, seen.findings
                    self._result.suppressed_findings = seen.suppressed_findings
                    self._result.figures["suppressed"] = seen.suppressed
                    self._result.notes += seen.notes
                    self._result.versions |= seen.versions
                    self._reporter.finished(seen.cases[0], seen.findings)
        if not failures:
            raise UsageError(
                f"{seen.cases[0].id} passed {plural(runs, 'run')}, so there is nothing to bisect; "
                "for a rare failure raise --runs, and for a warning add --no-auto-sync"
            )
        needed = runs_per_trial(failures, runs)
        self._say(f"it failed {failures} of {plural(runs, 'run')}; a cure must pass {needed}")
        return needed

    def _try(self, copy: SourceCopy, places: Sequence[Place], runs: int) -> list[Finding]:
        """Return the errors that remain with barriers at the places."""
        copy.write(places)
        (product,) = self._quiet_builder.build([copy.target])
        self._result.figures["builds"] += product not in self._products
        self._products.add(product)
        options = replace(self._options, seed=self._first_failed_seed, schedules=runs)
        errors = self._checked(self._subject.run(copy.target, options))
        verdict = f"fails ({_rules(errors)})" if errors else f"passes {plural(runs, 'run')}"
        self._say(f"with {plural(len(places), 'barrier')}: {verdict}")
        return errors

    def _try_everywhere(self, copy: SourceCopy, runs: int) -> list[Finding]:
        """Leaves out the functions in which the compiler refuses a barrier."""
        while copy.places:
            try:
                return self._try(copy, copy.places, runs)
            except CompileError as error:
                self._result.figures["builds"] += 1
                said = copy.as_original(str(error))
                blamed = re.findall(r"^(.+?):(\d+):(?:\d+:)? error", said, re.MULTILINE)
                refused = [
                    place
                    for place in copy.places
                    if any(
                        Path(f).resolve() == place.file and int(n) in place.function
                        for f, n in blamed
                    )
                ]
                if not refused:
                    raise UsageError(f"with barriers, {said}") from error
                self._say(
                    f"the compiler refuses {plural(len(refused), 'barrier')}; leaving them out"
                )
                copy.places = [place for place in copy.places if place not in refused]
                copy.unread += [(place.file, place.line) for place in refused]
        raise UsageError(
            "the sources have no statement in an __aicore__ function to put a barrier after"
        )

    def _search(self, copy: SourceCopy, runs: int) -> Cure | None:
        for _ in range(_MAX_SEARCHES):
            remaining = self._try_everywhere(copy, runs)
            self._result.figures["statements"] = len(copy.places)
            if remaining:
                self._note_no_help(copy, remaining)
                return None
            needed = narrow(copy.places, partial(self._cures, copy, runs))
            runs *= _CONFIRMATION
            if self._cures(copy, runs, needed):
                return self._record(copy, needed, runs)
            self._say(f"a trial passed by luck; searching again with {runs} runs each")
        self._result.notes.append("no cure was confirmed: the failure is too rare to bisect")
        return None

    def _cures(self, copy: SourceCopy, runs: int, places: Sequence[Place]) -> bool:
        return not self._try(copy, places, runs)

    def _note_no_help(self, copy: SourceCopy, remaining: list[Finding]) -> None:
        notes = self._result.notes
        notes.append(
            f"barriers do not help: with one after each of {plural(len(copy.places), 'statement')} "
            f"it still fails ({_rules(remaining)}); they order only the pipes of one core"
        )
        left = {finding.rule for finding in remaining}
        if gone := [finding for finding in _errors(self._result) if finding.rule not in left]:
            notes.append(f"they did remove {_rules(gone)}; fix the rest, and bisect again")
        if copy.unread:
            lines = [f"{short_path(str(file))}:{line}" for file, line in copy.unread]
            more = [f"and {len(lines) - _PLACES_SHOWN} more"] * (len(lines) > _PLACES_SHOWN)
            notes.append(f"no barrier could be put at {', '.join(lines[:_PLACES_SHOWN] + more)}")

    def _record(self, copy: SourceCopy, places: list[Place], runs: int) -> Cure:
        cure = Cure(make_patch(copy.sources, places), patch_root(places))
        self._result.figures["barriers"] = len(places)
        finding = Finding(
            "race",
            "missing-barrier",
            f"with {plural(len(places), 'barrier')} the case passes {runs} runs; "
            f"{len(copy.places)} places were tried in {self._result.figures['builds']} builds",
            case=self._result.cases[0].id,
            locations=[
                Location(str(place.file), place.line, action="after the statement")
                for place in places
            ],
            fix=decode(cure.patch),
        )
        self._result.findings.append(finding)
        return cure
