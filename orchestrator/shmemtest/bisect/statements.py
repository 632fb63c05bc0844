"""The places in a source where a barrier can go: after each statement of device code."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from shmemtest.bisect.masking import VECTOR_SCOPE, Vocabulary, mask

_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_BLOCKS = ("if_statement", "switch_statement", "compound_statement", *_LOOPS)
# The rest either never reach their end, as return does not, or do no work.
_WORKING = ("expression_statement", "declaration", "labeled_statement", *_BLOCKS)
_CONDITIONALS = ("preproc_if", "preproc_ifdef", "preproc_elif", "preproc_else")
_IDLE = re.compile(rb";|(\w*::)*PipeBarrier\s*<\s*PIPE_ALL\s*>\s*\(\s*\)\s*;|constexpr\b.*", re.S)


@dataclass(frozen=True)
class Place:
    file: Path
    # Where the statement starts and ends, as offsets, and the line of its end.
    start: int
    end: int
    line: int
    # The lines of the function around it.
    function: range
    # For the body of a loop without braces: where the loop starts, and where the { must go.
    loop: tuple[int, int] | None = None


@dataclass
class Survey:
    places: list[Place] = field(default_factory=list)
    # Lines of device code that the parser did not understand, which get no barriers.
    unread: list[int] = field(default_factory=list)


def _between(offsets: list[int], start: int, stop: int) -> list[int]:
    return offsets[bisect_left(offsets, start) : bisect_left(offsets, stop)]


def _holds_statements(node: Node) -> bool:
    if node.type in _CONDITIONALS:
        return node.parent is not None and _holds_statements(node.parent)
    if node.type == "compound_statement" and node.parent:
        # The last statement of ({ ... }) is its value.
        return node.parent.type not in ("switch_statement", "parenthesized_expression")
    return node.type == "case_statement"


def _ends_cleanly(node: Node) -> bool:
    last = node
    while last.child_count:
        last = last.children[-1]
    following = node.next_sibling
    # After an error, an `else` may have been cut off from its `if`.
    doubtful = following is not None and (
        following.is_error or re.match(rb"else\b", following.text or b"") is not None
    )
    return last.type in (";", "}") and not last.is_missing and not doubtful


class _Surveyor:
    def __init__(self, file: Path, source: bytes, vocabulary: Vocabulary) -> None:
        self._file = file
        self._masked = mask(source, vocabulary)
        self._newlines = [match.start() for match in re.finditer(rb"\n", source)]
        self._claimed: set[int] = set()
        self._survey = Survey()

    def _line(self, offset: int) -> int:
        return bisect_left(self._newlines, offset) + 1

    def survey(self) -> Survey:
        code = self._masked.code
        tree = Parser(Language(tree_sitter_cpp.language())).parse(code)
        # Each node, with the lines of the device function that it is in.
        pending: list[tuple[Node, range | None]] = [(tree.root_node, None)]
        while pending:
            node, function = pending.pop()
            if node.type == "function_definition":
                pending += self._body(node, function)
                continue
            if function:
                self._visit(node, function)
            if not (function and code.startswith((b"constexpr", VECTOR_SCOPE), node.start_byte)):
                pending += [(child, function) for child in node.children]
        for offset in set(self._masked.device) - self._claimed:
            if re.compile(rb"[^;{]*\{").match(code, offset):
                self._survey.unread.append(self._line(offset))
        self._survey.places.sort(key=lambda place: (place.end, -place.start))
        self._survey.unread = sorted(set(self._survey.unread))
        return self._survey

    def _body(self, node: Node, outer: range | None) -> Iterator[tuple[Node, range | None]]:
        body = node.child_by_field_name("body")
        if body is None:
            return
        code = self._masked.code
        head = max(code.rfind(end, 0, node.start_byte) for end in (b";", b"{", b"}"))
        device = _between(self._masked.device, head, body.start_byte)
        self._claimed.update(device)
        if _between(self._masked.no_pipes, head, body.start_byte):
            yield body, None
        elif device:
            yield body, range(self._line(node.start_byte), self._line(node.end_byte) + 1)
        else:  # Inside device code, it is a macro that opens a block, as FOR_EACH(i) { does.
            yield body, outer

    def _visit(self, node: Node, function: range) -> None:
        if node.is_error:
            self._survey.unread.append(self._line(node.start_byte))
        elif _holds_statements(node):
            for statement in node.named_children:
                self._add(statement, function)
        elif node.type in _LOOPS:
            body = node.child_by_field_name("body")
            if body and body.type != "compound_statement" and body.prev_sibling:
                self._add(body, function, (node.start_byte, body.prev_sibling.end_byte))

    def _add(self, node: Node, function: range, loop: tuple[int, int] | None = None) -> None:
        if node.type not in _WORKING or _IDLE.fullmatch(node.text or b""):
            return
        line = self._line(node.end_byte - 1)
        if _ends_cleanly(node):
            place = Place(self._file, node.start_byte, node.end_byte, line, function, loop)
            self._survey.places.append(place)
        else:
            self._survey.unread.append(line)


def survey(file: Path, source: bytes, vocabulary: Vocabulary) -> Survey:
    return _Surveyor(file, source, vocabulary).survey()
