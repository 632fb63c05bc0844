"""Inline suppressions: `shmemtest: ignore[rule, ...] reason` in a comment."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.core.rules.suppressible import NEVER, hazard_rules, is_failure_rule
from shmemtest.lint.rules import HCCL_RULES, RULES, SELECTORS, expand_rules
from shmemtest.lint.source import Hit, Source

# A Chinese input method types its own colon, brackets and commas.
_MARK = re.compile(r"shmemtest[:\uff1a][^\S\n]*ignore(?P<file>-file)?\b(?P<rest>.*)")
_RULES_AND_REASON = re.compile(
    r"\s*[\[\uff3b\u3010](?P<rules>[^\]\uff3d\u3011]*)[\]\uff3d\u3011](?P<reason>.*)"
)
_COMMA = re.compile(r"[,\uff0c\u3001]")
_COMMENT_OPENERS = ("#", "//", "/*", "<!--", ";")
# U+FFFD stands for text in another encoding, which is still a reason.
_REASON = re.compile(r"[\w\ufffd]")
_FORM = "write: shmemtest: ignore[rule] reason"


@dataclass
class Comment:
    offset: int
    line: int
    rules: frozenset[str]
    reason: str
    used: bool = False


def _marks(source: Source) -> Iterator[re.Match[str]]:
    if not _MARK.search(source.text):
        return
    if source.language == "c++":
        for start, end in source.lexed.comments:
            yield from _MARK.finditer(source.text, start, end)
        return
    for mark in _MARK.finditer(source.text):
        line, column = source.position(mark.start())
        before = source.line_text(line)[: column - 1].rstrip()
        in_string = before.count('"') % 2 and source.language != "text"
        if before.endswith(_COMMENT_OPENERS) and not in_string:
            yield mark


def _rules_named(name: str) -> frozenset[str]:
    """A comment serves the lint and the runs, so it may name a rule of either."""
    if name in SELECTORS or name in RULES:
        return expand_rules([name])
    if name in hazard_rules() or is_failure_rule(name):
        return frozenset([name])
    raise UsageError(unknown_name("rule", name, [*SELECTORS, *sorted(hazard_rules())]))


def _parse(mark: re.Match[str], line: int) -> Comment:
    parts = _RULES_AND_REASON.match(mark["rest"])
    if not parts or not parts["rules"].strip():
        raise UsageError("this suppression names no rule")
    rules = frozenset().union(
        *(_rules_named(name.strip()) for name in _COMMA.split(parts["rules"]))
    )
    if not _REASON.search(parts["reason"]):
        raise UsageError("this suppression gives no reason")
    return Comment(mark.start(), line, rules, parts["reason"].removesuffix("*/").strip(" \t:-"))


class Suppressions:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._malformed: list[Hit] = []
        self.all: list[Comment] = []
        # By rule and line. Line 0 is the whole file.
        self._covering: dict[tuple[str, int], list[Comment]] = defaultdict(list)
        for mark in _marks(source):
            try:
                suppression = _parse(mark, source.position(mark.start())[0])
            except UsageError as error:
                hit = Hit(source, mark.start(), "bad-suppression", str(error), _FORM)
                self._malformed.append(hit)
                continue
            self.all.append(suppression)
            for line in [0] if mark["file"] else self._lines_covered(mark):
                for rule in suppression.rules:
                    self._covering[rule, line].append(suppression)

    def _lines_covered(self, mark: re.Match[str]) -> list[int]:
        line, column = self._source.position(mark.start())
        start = mark.start() - column + 1
        if self._source.language == "c++":
            end = start + len(self._source.line_text(line))
            stands_alone = not self._source.code[start:end].strip()
        else:
            stands_alone = self._source.text[start : mark.start()].strip() in _COMMENT_OPENERS
        return [line, line + 1] if stands_alone else [line]

    def covering(self, rule: str, line: int) -> list[Comment]:
        """Those on the line, and then those for the whole file."""
        return [*self._covering.get((rule, line), ()), *self._covering.get((rule, 0), ())]

    def hide(self, rule: str, line: int) -> bool:
        if comments := self.covering(rule, line):
            comments[0].used = True
        return bool(comments)

    def complaints(self, checked: frozenset[str]) -> Iterator[Hit]:
        """Call after `hide` has seen every hit."""
        yield from self._malformed
        # Other rules depend on the chip, and prose may quote a suppression as an example.
        if self._source.language != "text":
            for suppression in self.all:
                if any(map(is_failure_rule, suppression.rules - RULES.keys())):
                    message = NEVER
                elif not suppression.used and suppression.rules <= checked & HCCL_RULES:
                    message = "this suppression hides nothing"
                else:
                    continue
                yield Hit(
                    self._source, suppression.offset, "unused-suppression", message, "remove it"
                )
