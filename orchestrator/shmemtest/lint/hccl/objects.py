"""Calls on Hccl objects and uses of Hccl's aliases, across the files of an operator."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from shmemtest.cxx.lexer import LexError
from shmemtest.cxx.outline import Block
from shmemtest.lint.declarations import Declaration, value_before
from shmemtest.lint.hccl import advice
from shmemtest.lint.operators import Operators
from shmemtest.lint.source import Hit, Source

MAX_ALIAS_CHAIN = 64
_WORD = re.compile(r"\w+")
_CLASS = re.compile(r"Hccl\b")


def check_objects(operators: Operators) -> Iterator[Hit]:
    declared = operators.declared_in
    vocabulary = cache(lambda source: frozenset(_WORD.findall(source.code)))
    names_the_class = cache(lambda source: bool(_CLASS.search(source.code)))
    for scope in (*operators.scopes, *operators.libraries):
        if not any(map(names_the_class, scope)):
            continue
        # Only names that can lead to the class matter, and only files that hold one are outlined.
        names = {"Hccl"}
        for _ in range(MAX_ALIAS_CHAIN + 1):
            relevant = [source for source in scope if not names.isdisjoint(vocabulary(source))]
            found = [
                declaration
                for source in relevant
                for declaration in declared(source)
                if declaration.name not in names
                and any(source.outline.word(at) in names for at in declaration.origins)
            ]
            if not found:
                break
            names.update(declaration.name for declaration in found)
        else:
            _refuse_chain(found[0])
            continue
        known = [d for source in relevant for d in declared(source) if d.name in names]
        resolver = _Resolver(known, operators)
        for source in relevant:
            yield from _aliases(source, resolver)
            yield from _calls(source, names, resolver)


def _refuse_chain(declaration: Declaration) -> None:
    source = declaration.source
    reason = f"more than {MAX_ALIAS_CHAIN} aliases lead to {declaration.name}"
    source.failure = LexError(reason, source.outline.offsets[declaration.index])


class _Resolver:
    """Finds the declaration that a name refers to, much as the compiler would."""

    def __init__(self, known: Iterable[Declaration], operators: Operators) -> None:
        self._in_block: dict[tuple[str, Block], list[Declaration]] = defaultdict(list)
        # What other functions can see, by name and class. "" stands for any class or none.
        self._shared: dict[tuple[str, str], list[Declaration]] = defaultdict(list)
        self._verdicts: dict[Declaration, bool] = {}
        self._visible = operators.visible_from
        self._is_shared_hccl = cache(self._judge_shared)
        self._depth = 0
        self.types: set[str] = set()
        self.declared_at: set[tuple[Source, int]] = set()
        for declaration in known:
            name, block = declaration.name, declaration.block
            self.declared_at.add((declaration.source, declaration.index))
            if declaration.is_type:
                self.types.add(name)
            self._in_block[name, block].append(declaration)
            if block.kind == "class":
                self._shared[name, block.name].append(declaration)
            if block.kind in ("file", "namespace", "class", "macro"):
                self._shared[name, ""].append(declaration)

    def is_hccl(self, source: Source, index: int) -> bool:
        outline = source.outline
        name = outline.word(index)
        if name == "Hccl":
            return True
        is_member = outline.word(index - 1) in (".", "->")
        if not is_member or outline.word(index - 2) == "this":
            for block in outline.blocks[index].outwards():
                declared = self._in_block.get((name, block), [])
                if block.kind in ("function", "loop", "other") and not is_member:
                    if earlier := bisect_left(declared, index, key=lambda d: d.index):
                        return self._leads_to_hccl(declared[earlier - 1])
                elif block.kind == "class" and declared:
                    return any(map(self._leads_to_hccl, declared))
                if block.owner and (name, block.owner) in self._shared:
                    return self._is_shared_hccl(name, block.owner, source)
        return self._is_shared_hccl(name, "", source)

    def _judge_shared(self, name: str, owner: str, source: Source) -> bool:
        found = self._shared.get((name, owner), [])
        visible = [d for d in found if d.source in self._visible(source)]
        return any(map(self._leads_to_hccl, visible or found))

    def _leads_to_hccl(self, declaration: Declaration) -> bool:
        if declaration not in self._verdicts:
            # Set first, so that a cycle ends here.
            self._verdicts[declaration] = False
            if self._depth > MAX_ALIAS_CHAIN:
                _refuse_chain(declaration)
                return False
            self._depth += 1
            self._verdicts[declaration] = any(
                self.is_hccl(declaration.source, origin) for origin in declaration.origins
            )
            self._depth -= 1
        return self._verdicts[declaration]


def _aliases(source: Source, resolver: _Resolver) -> Iterator[Hit]:
    outline = source.outline
    aliases = resolver.types - {"Hccl"}
    for index, word in enumerate(outline.words):
        is_use = word in aliases and (source, index) not in resolver.declared_at
        if is_use and resolver.is_hccl(source, index):
            message = f"{word} stands for Hccl, HCCL's device API"
            yield Hit(source, outline.offsets[index], "hccl-type", message, advice.GENERAL)


def _calls(source: Source, names: set[str], resolver: _Resolver) -> Iterator[Hit]:
    outline = source.outline
    for index, word in enumerate(outline.words):
        if word not in (".", "->"):
            continue
        method = index + 1 + (outline.word(index + 1) == "template")
        if outline.word(outline.across_template(method + 1)) != "(":
            continue
        receiver = value_before(outline, index - 1)
        if outline.word(receiver) in names and resolver.is_hccl(source, receiver):
            name = outline.word(method)
            message = f"{name} is called on {outline.word(receiver)}, an Hccl object"
            fix = advice.instead_of(name) or advice.GENERAL
            yield Hit(source, outline.offsets[method], "hccl-call", message, fix)
