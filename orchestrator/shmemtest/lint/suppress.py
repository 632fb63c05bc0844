"""Inline suppressions: `shmemtest: ignore[rule, ...] reason` in a comment."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from shmemtest.errors import UsageError
from shmemtest.lint.rules import HCCL_RULES, expand_rules
from shmemtest.lint.source import Hit, Source

_MARK = re.compile(r"shmemtest: ?ignore(?P<file>-file)?\b(?P<rest>.*)")
_RULES_AND_REASON = re.compile(r"[ \t]*\[(?P<rules>[^\]]*)\](?P<reason>.*)")
_COMMENT_OPENERS = ("#", "//", "/*", "<!--", ";")
# U+FFFD stands for text in another encoding, which is still a reason.
_REASON = re.compile(r"[\w\ufffd]")
_FORM = "write: shmemtest: ignore[rule] reason"


@dataclass
class _Suppression:
    offset: int
    rules: frozenset[str]
    used: bool = False


def _marks(source: Source) -> Iterator[re.Match[str]]:
    if "shmemtest:" not in source.text:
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


def _parse(mark: re.Match[str]) -> frozenset[str]:
    parts = _RULES_AND_REASON.match(mark["rest"])
    if not parts or not parts["rules"].strip():
        raise UsageError("this suppression names no rule")
    rules = expand_rules([parts["rules"]])
    if not _REASON.search(parts["reason"]):
        raise UsageError("this suppression gives no reason")
    return rules


class Suppressions:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._malformed: list[Hit] = []
        self._all: list[_Suppression] = []
        # By rule and line. Line 0 is the whole file.
        self._covering: dict[tuple[str, int], list[_Suppression]] = defaultdict(list)
        for mark in _marks(source):
            try:
                suppression = _Suppression(mark.start(), _parse(mark))
            except UsageError as error:
                hit = Hit(source, mark.start(), "bad-suppression", str(error), _FORM)
                self._malformed.append(hit)
                continue
            self._all.append(suppression)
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

    def hide(self, rule: str, line: int) -> bool:
        covering = self._covering.get((rule, line)) or self._covering.get((rule, 0))
        if covering:
            covering[0].used = True
        return bool(covering)

    def complaints(self, checked: frozenset[str]) -> Iterator[Hit]:
        """Call after `hide` has seen every hit."""
        yield from self._malformed
        # Other rules depend on the chip, and prose may quote a suppression as an example.
        if self._source.language != "text":
            for suppression in self._all:
                if not suppression.used and suppression.rules <= checked & HCCL_RULES:
                    message = "this suppression hides nothing"
                    yield Hit(
                        self._source, suppression.offset, "unused-suppression", message, "remove it"
                    )
