"""What a name in C++ refers to, across files. In doubt, the answer is nothing."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from typing import Literal

from shmemtest.cxx.outline import Block
from shmemtest.lint.declarations import Declaration, bases, template_arguments, value_before
from shmemtest.lint.operators import Operators
from shmemtest.lint.source import Source

# Through how many aliases, variables and base classes a type is followed.
_MAX_STEPS = 64
_USING = re.compile(r"\busing\s+(?:namespace\s+)?(?:\w*::)*(\w+)\s*;")
_NAMESPACE_ALIAS = re.compile(r"\bnamespace\s+(\w+)\s*=\s*(?:\w*::)*(\w+)\s*;")
_LOCAL = ("function", "macro", "loop", "other")

Kind = Literal["class", "function", "macro", "alias", "object"]


@dataclass(eq=False)
class Symbol:
    source: Source
    # The token that holds the name.
    index: int
    kind: Kind
    # The tokens that give its type, or a class's bases.
    origins: list[int] = field(default_factory=list)
    body: Block | None = None
    # The text of each of a function's parameters.
    parameters: tuple[str, ...] = ()
    is_static: bool = False

    @property
    def name(self) -> str:
        return self.source.outline.words[self.index]

    @property
    def scope(self) -> Block:
        return self.source.outline.blocks[self.index]

    @property
    def home(self) -> str:
        """The class or the innermost namespace that it belongs to."""
        if self.body and self.body.owner:
            return self.body.owner
        if self.scope.kind == "class":
            return self.scope.name
        return _namespace(self.scope).removesuffix("::").rpartition(":")[2]


_Finder = Callable[[Source, int], list[Symbol]]


def _namespace(block: Block) -> str:
    return "".join(reversed([b.name for b in block.outwards() if b.kind == "namespace"]))


class FileSymbols:
    def __init__(self, source: Source, declarations: list[Declaration]) -> None:
        outline = self._outline = source.outline
        self.at: dict[int, Symbol] = {}
        for declared in declarations:
            index = declared.index
            symbol = Symbol(source, index, "alias" if declared.is_type else "object")
            symbol.origins = declared.origins
            if outline.word(index - 1) == "#define":
                symbol.kind, symbol.body = "macro", outline.blocks[index]
            elif outline.word(index - 1) in ("class", "struct") and outline.word(index + 1) != "=":
                brace = min(outline.find(index, "{", ";"), len(outline.words) - 1)
                if outline.blocks[brace].kind == "class" and outline.words[brace] == "{":
                    symbol.kind, symbol.body = "class", outline.blocks[brace]
            self.at[index] = symbol
        # They share the template's name, so only its arguments can choose one.
        self.specialisations: dict[str, list[Symbol]] = defaultdict(list)
        for head in outline.heads:
            if head.class_key is not None and outline.word(head.end) == "{":
                self._add_class(source, head.class_key, head.end)
            index = outline.function_name(head)
            if head.parameters is not None and outline.word(index).isidentifier():
                symbol = self.at.setdefault(index, Symbol(source, index, "function"))
                symbol.kind = "function"
                symbol.body = outline.blocks[head.end] if outline.word(head.end) == "{" else None
                symbol.is_static = "static" in outline.words[head.start : index]
                spans = outline.arguments(head.parameters)
                parts = (outline.words[span.start : span.stop] for span in spans)
                symbol.parameters = tuple(" ".join(part) for part in parts if part != ["void"])
        self.named: dict[str, list[Symbol]] = defaultdict(list)
        self.in_block: dict[tuple[str, Block], list[Symbol]] = defaultdict(list)
        for index, symbol in sorted(self.at.items()):
            if symbol.kind == "class" and outline.word(index + 1) == "<":
                self.specialisations[symbol.name].append(symbol)
                continue
            self.named[symbol.name].append(symbol)
            self.in_block[symbol.name, symbol.scope].append(symbol)
        self.with_body = {symbol.body: symbol for symbol in self.at.values() if symbol.body}
        self.typed_by = {origin: s for s in self.at.values() for origin in s.origins}
        self._head_starts = [head.start for head in outline.heads]

    def _add_class(self, source: Source, key: int, brace: int) -> None:
        """Also one whose name follows an attribute or a macro, or has template arguments."""
        outline, body = self._outline, self._outline.blocks[brace]
        if body.name:
            index = outline.words.index(body.name, key, brace)
            beyond = max(index + 1, outline.across_template(index + 1))
            self.at[index] = Symbol(source, index, "class", bases(outline, beyond), body)

    def declared_around(self, index: int) -> Symbol | None:
        """What the declaration outside functions that holds this token declares."""
        position = bisect_right(self._head_starts, index) - 1
        if position < 0 or index >= (head := self._outline.heads[position]).end:
            return None
        if head.parameters is not None:
            return self.at.get(self._outline.function_name(head))
        return next((self.at[i] for i in range(head.specifiers, head.end) if i in self.at), None)


class Symbols:
    def __init__(self, operators: Operators) -> None:
        self._operators = operators
        self.of_file = cache(lambda source: FileSymbols(source, operators.declared_in(source)))
        self.look_up = cache(self._bounded(self._resolve))
        self.classes = cache(self._bounded(self._classes))
        self.definitions = cache(self._definitions)
        self._outside_functions = cache(self._find_outside_functions)
        self._opened = cache(lambda source: set(_USING.findall(source.code)))
        self._aliases = cache(lambda source: dict(_NAMESPACE_ALIAS.findall(source.code)))
        self._depth = 0

    def named(self, source: Source, name: str) -> list[Symbol]:
        # Most files need never be outlined.
        return self.of_file(source).named.get(name, []) if name in source.code else []

    def _bounded(self, find: _Finder) -> _Finder:
        """Declarations may refer to one another in a circle."""

        def bounded(source: Source, index: int) -> list[Symbol]:
            if self._depth > _MAX_STEPS:
                return []
            self._depth += 1
            try:
                return find(source, index)
            finally:
                self._depth -= 1

        return bounded

    def _resolve(self, source: Source, index: int) -> list[Symbol]:
        """What the name at this token may be: one symbol, or overloads and #if variants."""
        outline = source.outline
        name, joiner = outline.word(index), index - 1 - (outline.word(index - 1) == "template")
        if not name.isidentifier():
            return []
        if outline.word(joiner) in (".", "->") and outline.word(joiner - 1) != "this":
            return self._members(self.classes(source, value_before(outline, joiner - 1)), name)
        qualifier = min(joiner - 1, outline.across_template(joiner - 1))
        is_qualified = outline.word(joiner) == "::" and outline.word(qualifier).isidentifier()
        if is_qualified and outline.word(qualifier) not in ("return", "else", "typename"):
            home = self._aliases(source).get(outline.word(qualifier), outline.word(qualifier))
            found = [s for s in self._outside_functions(source, name) if s.home == home]
            return found or self._members(self.classes(source, qualifier), name)
        return self._unqualified(source, index)

    def _unqualified(self, source: Source, index: int) -> list[Symbol]:
        outline, own = source.outline, self.of_file(source)
        name, inner = outline.words[index], outline.blocks[index]
        for block in inner.outwards():
            if block.kind in _LOCAL:
                earlier = [s for s in own.in_block.get((name, block), ()) if s.index < index]
                if earlier and outline.word(index - 1) != "->":
                    return earlier[-1:]
            if block.kind in ("class", "function"):
                members = self._members(self.classes_around(source, block), name)
                # A class's own name is not its constructor.
                if members and members[0].home != name:
                    return members
        found = self._outside_functions(source, name)
        if macros := [symbol for symbol in found if symbol.kind == "macro"]:
            return [symbol for symbol in macros if symbol.source is source] or macros
        return self._in_reach(source, _namespace(inner), found)

    def _in_reach(self, source: Source, here: str, found: list[Symbol]) -> list[Symbol]:
        groups: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in found:
            groups[_namespace(symbol.scope)].append(symbol)
        if around := [namespace for namespace in groups if here.startswith(namespace)]:
            return groups[max(around, key=len)]
        visible = self._operators.visible_from(source)
        opened = [
            symbols
            for symbols in groups.values()
            if any({symbols[0].home, symbols[0].name} & self._opened(file) for file in visible)
        ]
        return opened[0] if len(opened) == 1 else []

    def _find_outside_functions(self, source: Source, name: str) -> list[Symbol]:
        return [
            symbol
            for file in self._operators.visible_from(source)
            for symbol in self.named(file, name)
            if symbol.kind == "macro"
            or (symbol.scope.kind in ("file", "namespace") and not _is_defined_outside(symbol))
        ]

    def _classes(self, source: Source, index: int) -> list[Symbol]:
        """The class that a name stands for, or that its value has."""
        if chosen := self._specialisations(source, index):
            return chosen if len(chosen) == 1 else []
        found: list[Symbol] = []
        for symbol in self.look_up(source, index):
            if symbol.kind == "class":
                found.append(symbol)
            else:
                for origin in symbol.origins:
                    found += self.classes(symbol.source, origin)
        return list(dict.fromkeys(found))

    def _specialisations(self, source: Source, index: int) -> list[Symbol]:
        """Those that ask for classes, such as a policy, and are given them here."""
        name, given = source.outline.word(index), template_arguments(source.outline, index)
        files = (f for f in self._operators.visible_from(source) if given and name in f.code)
        fitting = []
        for symbol in (
            s for file in files for s in self.of_file(file).specialisations.get(name, ())
        ):
            asked = template_arguments(symbol.source.outline, symbol.index)
            fits = [
                ours is not None and wanted == self.classes(source, ours)
                for theirs, ours in zip_longest(asked, given)
                if theirs is not None and (wanted := self.classes(symbol.source, theirs))
            ]
            fitting += [symbol] * (bool(fits) and all(fits))
        return fitting

    def classes_around(self, source: Source, block: Block) -> list[Symbol]:
        """The class that a block is, or whose method it defines."""
        if block.owner:
            found = self._outside_functions(source, block.owner)
            return self._in_reach(
                source, _namespace(block), [s for s in found if s.kind == "class"]
            )
        owner = block if block.kind == "class" else block.parent
        symbol = self.of_file(source).with_body.get(owner) if owner else None
        return [symbol] if symbol and symbol.kind == "class" else []

    def lineage(self, classes: list[Symbol]) -> Iterator[Symbol]:
        """The classes, and then their bases."""
        found = list(classes)
        for symbol in found:
            yield symbol
            bases = (c for origin in symbol.origins for c in self.classes(symbol.source, origin))
            found += [base for base in bases if base not in found and len(found) < _MAX_STEPS]

    def _members(self, classes: list[Symbol], name: str) -> list[Symbol]:
        for symbol in self.lineage(classes):
            if symbol.body and (
                own := self.of_file(symbol.source).in_block.get((name, symbol.body))
            ):
                return own
        return []

    def _definitions(self, function: Symbol) -> list[Symbol]:
        """The bodies that a function's declaration may be linked with."""
        if function.body:
            return [function]
        operators, source = self._operators, function.source
        mates = operators.mates_of(source)
        for files in ([source], mates, operators.users_of(source)):
            found = [
                symbol
                for file in files
                for symbol in self.named(file, function.name)
                if symbol.body
                and (symbol.kind, symbol.home) == ("function", function.home)
                and len(symbol.parameters) == len(function.parameters)
                and (file is source or not symbol.is_static)
                and (source in operators.visible_from(file) or not file.is_header)
            ]
            if found:
                return found
        return []


def _is_defined_outside(symbol: Symbol) -> bool:
    return bool(symbol.body and symbol.body.owner)
