"""One line of a suppressions file, and the findings that it covers."""

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase

from shmemtest.core.results import Finding

ANYWHERE = "*"


@dataclass(frozen=True)
class Place:
    # As written, and as a path from the suppressions file's folder.
    pattern: str
    path: str
    lines: range | None

    def holds(self, file: str, line: int | None) -> bool:
        if line and self.lines is not None and line not in self.lines:
            return False
        if self.pattern.startswith("*"):
            return fnmatchcase(file, self.pattern)
        real = os.path.realpath(file)
        if real == self.path or real.startswith(f"{self.path}/"):
            return True
        # The folder's own name is no pattern, whatever characters it has.
        folder = self.path.removesuffix(os.path.normpath(self.pattern).lstrip("./"))
        pattern = self.path.removeprefix(folder)
        return real.startswith(folder) and fnmatchcase(real.removeprefix(folder), pattern)


@dataclass(frozen=True)
class Entry:
    rule: str
    places: tuple[Place, ...]
    fingerprint: str | None
    reason: str
    # The file and line that it was read from.
    origin: str

    def covers(self, finding: Finding, fingerprint: str) -> bool:
        if self.rule != finding.rule or self.fingerprint not in (None, fingerprint):
            return False
        # A fingerprint follows its lines when they move, so their numbers no longer count.
        chains = [frame for location in finding.locations for frame in location.chain()]
        frames = [(file, None if self.fingerprint else line) for file, line in chains]
        return all(
            place.pattern == ANYWHERE or any(place.holds(*frame) for frame in frames)
            for place in self.places
        )
