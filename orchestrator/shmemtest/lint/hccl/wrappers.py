"""Uses of HCCL through a function, a macro or a class that another file defines.

Each direct use marks the definition around it. Each use of a marked definition marks the one
around that, and so on outwards.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from shmemtest.cxx.lexer import find_words
from shmemtest.cxx.outline import Outline
from shmemtest.lint.declarations import HOLDERS
from shmemtest.lint.hccl import advice
from shmemtest.lint.hccl.names import is_support_type
from shmemtest.lint.operators import Operators
from shmemtest.lint.source import Hit, Source
from shmemtest.lint.suppress import Suppressions
from shmemtest.lint.symbols import Symbol, Symbols

RULE = "hccl-wrapper"
# Headers, enumerations and tiling data move nothing by themselves.
_DIRECT_USES = ("hccl-type", "hccl-call", "hccl-context", "hccl-host-api", "hccl-indirect")


def check_wrappers(operators: Operators, direct: Iterable[Hit]) -> Iterator[Hit]:
    uses = [hit for hit in direct if hit.rule in _DIRECT_USES and not is_support_type(hit)]
    lines = {(hit.source, hit.source.position(hit.offset)[0]) for hit in uses}
    for hit in _Wrappers(operators).spread(uses):
        if (hit.source, hit.source.position(hit.offset)[0]) not in lines:
            yield hit


class _Wrappers:
    def __init__(self, operators: Operators) -> None:
        self._operators, self._symbols = operators, Symbols(operators)
        # Each with the direct use that it leads to: whatever cannot be used without HCCL...
        self._wrappers: dict[Symbol, Hit] = {}
        # ...and the classes of which only some methods reach it.
        self._in_part: dict[Symbol, Hit] = {}
        # The names to look for next, each in the files that can see what it has come to mean.
        self._pending: dict[tuple[str, Source], None] = {}
        self._queued: set[Symbol] = set()
        self._mentions = cache(_mentions)
        self._suppressions = cache(Suppressions)

    def spread(self, direct: Iterable[Hit]) -> Iterator[Hit]:
        for hit in direct:
            index = bisect_right(hit.source.outline.offsets, hit.offset) - 1
            if index >= 0:
                self._mark_around(hit.source, index, hit)
        found: set[tuple[Source, int]] = set()
        while self._pending:
            batch, self._pending = self._pending, {}
            for name, source in batch:
                for index in self._mentions(source, name):
                    if (source, index) not in found and (used := self._use(source, index)):
                        found.add((source, index))
                        yield from self._report(source, index, *used)

    def _report(self, source: Source, index: int, wrapper: Symbol, cause: Hit) -> Iterator[Hit]:
        name, offset = source.outline.words[index], source.outline.offsets[index]
        if wrapper.source is not source and not self._is_within(source, index, wrapper):
            place = f"{cause.source.path}:{cause.source.position(cause.offset)[0]}"
            fix = advice.instead_of(name) or advice.GENERAL
            yield Hit(source, offset, RULE, f"{name} reaches HCCL, at {place}", fix)
        # One comment accepts the whole chain of callers above it.
        if not self._suppressions(source).covering(RULE, source.position(offset)[0]):
            self._mark_around(source, index, cause)

    def _classes_of(self, symbol: Symbol) -> list[Symbol]:
        """The class that it is, or is a member of."""
        block = symbol.body or symbol.scope
        return self._symbols.classes_around(symbol.source, block)

    def _is_within(self, source: Source, index: int, wrapper: Symbol) -> bool:
        """A class may be defined in several files, and its methods call one another."""
        declared = self._symbols.of_file(source).declared_around(index)
        function = source.outline.blocks[index].function or (declared and declared.body)
        around = self._symbols.classes_around(source, function) if function else []
        return not set(around).isdisjoint(self._classes_of(wrapper))

    def _mark_around(self, source: Source, index: int, cause: Hit) -> None:
        own, block = self._symbols.of_file(source), source.outline.blocks[index]
        if function := block.function:
            if symbol := own.with_body.get(function):
                self._mark(symbol, cause)
                for owner in self._classes_of(symbol):
                    # No object avoids its constructor.
                    self._mark(owner, cause, in_part=owner.name != symbol.name)
        elif declared := own.declared_around(index):
            if declared.kind in ("class", "alias"):
                self._mark(declared, cause)
            elif declared.kind == "object" and block in own.with_body:
                self._mark(own.with_body[block], cause)

    def _mark(self, symbol: Symbol, cause: Hit, in_part: bool = False) -> None:
        marked = self._in_part if in_part else self._wrappers
        if symbol not in marked:
            marked[symbol] = cause
            self._queued.discard(symbol)
            self._queue(symbol)

    def _queue(self, symbol: Symbol) -> None:
        if symbol in self._queued:
            return
        self._queued.add(symbol)
        operators, name, source = self._operators, symbol.name, symbol.source
        files = [*operators.users_of(source)]
        if symbol.kind == "function":
            files += operators.mates_of(source)
            for header in operators.visible_from(source):
                if header is not source and self._symbols.named(header, name):
                    files += operators.users_of(header)
        self._pending.update(dict.fromkeys((name, file) for file in files))

    def _use(self, source: Source, index: int) -> tuple[Symbol, Hit] | None:
        outline, own = source.outline, self._symbols.of_file(source)
        after = outline.word(_beyond(outline, index))
        if index in own.at or outline.word(index - 1) in ("class", "struct", "~") or after == "::":
            return None
        symbols = self._symbols.look_up(source, index)
        for symbol in symbols:
            if symbol.kind in ("macro", "alias") and symbol in self._wrappers:
                return symbol, self._wrappers[symbol]
        if functions := [symbol for symbol in symbols if symbol.kind == "function"]:
            return self._call(source, index, functions)
        if all(symbol.kind in ("class", "alias") for symbol in symbols):
            return self._class_use(source, index)
        return None

    def _call(
        self, source: Source, index: int, declared: list[Symbol]
    ) -> tuple[Symbol, Hit] | None:
        outline = source.outline
        opener = _beyond(outline, index)
        if outline.word(opener) == "(":
            count = len(outline.arguments(opener))
            declared = [f for f in declared if _takes(f, count)]
        elif not outline.blocks[index].function:
            return None
        # Definitions under different #ifs may each be meant. Overloads must agree.
        overloads: dict[object, list[Symbol]] = defaultdict(list)
        for body in (body for f in declared for body in self._symbols.definitions(f)):
            overloads[body.source, body.parameters].append(body)
        marked = [[f for f in bodies if f in self._wrappers] for bodies in overloads.values()]
        return (marked[0][0], self._wrappers[marked[0][0]]) if marked and all(marked) else None

    def _class_use(self, source: Source, index: int) -> tuple[Symbol, Hit] | None:
        outline, classes = source.outline, self._symbols.classes(source, index)
        lineage = list(self._symbols.lineage(classes))
        whole = next((c for c in lineage if c in self._wrappers), None)
        in_part = next((c for c in lineage if c in self._in_part), None)
        renamed = self._symbols.of_file(source).typed_by.get(index)
        if (whole or in_part) and renamed and renamed.kind in ("alias", "class"):
            self._queue(renamed)
        if whole:
            return whole, self._wrappers[whole]
        # What a template or a macro calls on its argument cannot be seen.
        start = index
        while outline.word(start - 1) == "::":
            qualifier = min(start - 2, outline.across_template(start - 2))
            start = qualifier if outline.word(qualifier).isidentifier() else start - 1
        is_handed_on = (
            outline.word(start - 1) in ("<", ",", "(")
            and outline.word(_beyond(outline, index)) in (">", ",", ")")
            and outline.word(start - 2) not in (*HOLDERS, "sizeof")
        )
        return (in_part, self._in_part[in_part]) if in_part and is_handed_on else None


def _beyond(outline: Outline, name: int) -> int:
    """The token after a name and its template arguments."""
    return max(name + 1, outline.across_template(name + 1))


def _takes(function: Symbol, count: int) -> bool:
    required = sum("=" not in text.split() and "..." not in text for text in function.parameters)
    is_variadic = any("..." in text for text in function.parameters)
    return required <= count and (is_variadic or count <= len(function.parameters))


def _mentions(source: Source, name: str) -> list[int]:
    if name not in source.code:
        return []
    found = list(find_words(re.compile(rf"{re.escape(name)}\b"), source.code))
    indices = (bisect_left(source.outline.offsets, match.start()) for match in found)
    return [index for index in dict.fromkeys(indices) if source.outline.word(index) == name]
