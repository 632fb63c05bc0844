"""Decides whether the user has accepted a run-time finding."""

import hashlib
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from shmemtest.accept.file import BASELINE_REASON
from shmemtest.core.accepted import Entry
from shmemtest.core.files import source_lines
from shmemtest.core.paths import short_path
from shmemtest.core.results import Finding, Suppression
from shmemtest.core.rules.suppressible import hazard_rules, is_hazard
from shmemtest.lint.rules import RULES as LINT_RULES
from shmemtest.lint.source import Source
from shmemtest.lint.suppress import Comment, Suppressions


@dataclass
class _File:
    path: str

    @cached_property
    def _lines(self) -> list[str]:
        return source_lines(self.path)

    @cached_property
    def _source(self) -> Source:
        return Source(self.path, Path(self.path), "\n".join(self._lines), "c++")

    @cached_property
    def comments(self) -> Suppressions:
        return Suppressions(self._source)

    @cached_property
    def _identities(self) -> dict[int, tuple[str, int]]:
        text = list(self._source.text)
        for start, end in self._source.lexed.comments:
            text[start:end] = re.sub(r"[^\n]", " ", self._source.text[start:end])
        seen: Counter[str] = Counter()
        identities = {}
        for number, line in enumerate("".join(text).split("\n"), 1):
            code = "".join(line.split())
            seen[code] += 1
            identities[number] = code, seen[code]
        return identities

    def identity(self, line: int) -> tuple[str, str, int]:
        """The line's code, and which of the lines with that code it is: edits elsewhere keep it."""
        return Path(self.path).name, *self._identities.get(line, ("", line))


def _origin(file: str, comment: Comment) -> str:
    return f"{short_path(os.path.realpath(file))}:{comment.line}"


def _may_have_comments(source: Path) -> bool:
    """Much quicker than reading a whole library as C++."""
    with suppress(OSError):
        return bool(re.search(rb"shmemtest\W+ignore", source.read_bytes()))
    return False


class Acceptance:
    def __init__(self, entries: tuple[Entry, ...] = (), everything: bool = False) -> None:
        self._everything = everything
        self._entries: dict[tuple[str, str | None], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.rule, entry.fingerprint].append(entry)
        self._files: dict[str, _File] = {}
        self._origins = [entry.origin for entry in entries]
        # Where those that have covered a finding are.
        self.used: set[str] = set()

    def _file(self, path: str) -> _File:
        return self._files.setdefault(path, _File(path))

    def forget_sources(self) -> None:
        """A wrapped script may edit them between its jobs."""
        self._files.clear()

    def of(self, finding: Finding) -> Suppression | None:
        if not is_hazard(finding):
            return None
        if covering := [*self._comments_on(finding), *self._entries_for(finding)]:
            self.used.update(key for key, _ in covering)
            return covering[0][1]
        if self._everything:
            ids = (self._fingerprint(finding),)
            return Suppression(BASELINE_REASON, "--write-baseline", False, ids)
        return None

    def _comments_on(self, finding: Finding) -> Iterator[tuple[str, Suppression]]:
        for location in finding.locations:
            for file, line in location.chain():
                for comment in self._file(file).comments.covering(finding.rule, line):
                    suppression = Suppression(comment.reason, f"{file}:{comment.line}", True)
                    yield _origin(file, comment), suppression

    def _entries_for(self, finding: Finding) -> Iterator[tuple[str, Suppression]]:
        if not self._entries:
            return
        fingerprint = self._fingerprint(finding)
        for key in ((finding.rule, fingerprint), (finding.rule, None)):
            for entry in self._entries.get(key, ()):
                if entry.covers(finding, fingerprint):
                    suppression = Suppression(entry.reason, entry.origin, False, (fingerprint,))
                    yield entry.origin, suppression

    def unused(self, sources: Iterable[Path]) -> list[str]:
        """Where the entries and the sources' comments are that have covered no finding."""
        for_runs = hazard_rules() - LINT_RULES.keys()
        comments = [
            _origin(str(source), comment)
            for source in sorted(filter(_may_have_comments, sources))
            for comment in self._file(str(source)).comments.all
            if comment.rules <= for_runs
        ]
        return [at for at in dict.fromkeys([*self._origins, *comments]) if at not in self.used]

    def _fingerprint(self, finding: Finding) -> str:
        """Of the whole call chains, in an order that the schedule does not change."""
        sides = sorted(
            [self._file(file).identity(line) for file, line in location.chain()]
            for location in finding.locations
        )
        what = sides or re.sub(r"\b\d\w*", "", finding.message)
        text = json.dumps([finding.rule, finding.severity, what])
        return hashlib.sha256(text.encode()).hexdigest()[:16]
