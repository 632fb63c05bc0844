"""Decides whether the user has accepted a run-time finding."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from shmemtest.accept.file import BASELINE_REASON
from shmemtest.core.accepted import Entry
from shmemtest.core.files import source_lines
from shmemtest.core.results import Finding, Suppression
from shmemtest.core.rules.suppressible import is_hazard
from shmemtest.lint.source import Source
from shmemtest.lint.suppress import Suppressions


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


class Acceptance:
    def __init__(self, entries: tuple[Entry, ...] = (), everything: bool = False) -> None:
        self._everything = everything
        self._entries: dict[tuple[str, str | None], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.rule, entry.fingerprint].append(entry)
        self._files: dict[str, _File] = {}

    def _file(self, path: str) -> _File:
        return self._files.setdefault(path, _File(path))

    def forget_sources(self) -> None:
        """A wrapped script may edit them between its jobs."""
        self._files.clear()

    def of(self, finding: Finding) -> Suppression | None:
        if not is_hazard(finding):
            return None
        for location in finding.locations:
            for file, line in location.chain():
                if comment := self._file(file).comments.covering(finding.rule, line):
                    origin = f"{file}:{comment.line}"
                    return Suppression(comment.reason, origin, True)
        if not (self._entries or self._everything):
            return None
        fingerprint = self._fingerprint(finding)
        for key in ((finding.rule, fingerprint), (finding.rule, None)):
            for entry in self._entries.get(key, ()):
                if entry.covers(finding, fingerprint):
                    return Suppression(entry.reason, entry.origin, False, (fingerprint,))
        if self._everything:
            return Suppression(BASELINE_REASON, "--write-baseline", False, (fingerprint,))
        return None

    def _fingerprint(self, finding: Finding) -> str:
        """Of the whole call chains, in an order that the schedule does not change."""
        sides = sorted(
            [self._file(file).identity(line) for file, line in location.chain()]
            for location in finding.locations
        )
        what = sides or re.sub(r"\b\d\w*", "", finding.message)
        text = json.dumps([finding.rule, finding.severity, what])
        return hashlib.sha256(text.encode()).hexdigest()[:16]
