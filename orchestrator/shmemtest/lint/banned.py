"""Names that a project bans in its config file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from shmemtest.core.errors import UsageError
from shmemtest.lint.comments import without_comments
from shmemtest.lint.source import Hit, Source

_PART = r"\*?[A-Za-z0-9_]+\*?"
_NAME = re.compile(rf"{_PART}(?:(?:::|\.){_PART})*")


@dataclass(frozen=True)
class Ban:
    pattern: re.Pattern[str]
    advice: str | None

    @classmethod
    def parse(cls, text: str) -> "Ban":
        """A name, then perhaps what to use in its place."""
        name, *advice = text.split(maxsplit=1)
        if not _NAME.fullmatch(name):
            raise UsageError(
                f"{name!r} is not a name; write one name an item, such as OldComm, old::Send or "
                "legacy_*, with * only at the start or the end"
            )
        # Bounded, so that one long word cannot make the search quadratic.
        pattern = re.escape(name).replace(r"\*", r"\w{0,256}")
        return cls(re.compile(rf"(?<!\w){pattern}(?!\w)"), advice[0] if advice else None)

    def hit(self, source: Source, offset: int, name: str) -> Hit:
        message = f"{name} is banned by this project's lint config"
        return Hit(source, offset, "banned-name", message, self.advice)


def check_banned(source: Source, bans: Sequence[Ban]) -> Iterator[Hit]:
    if bans and source.language != "text":
        code = without_comments(source)
        for ban in bans:
            for match in ban.pattern.finditer(code):
                yield ban.hit(source, match.start(), match[0])
