"""The structure of a C++ file, from tokens alone: its declarations, and the blocks inside them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from shmemtest.cxx.heads import Head, read_head
from shmemtest.cxx.lexer import LexError
from shmemtest.cxx.tokens import Tokens

MAX_NESTING = 256

BlockKind = Literal["file", "namespace", "class", "enum", "function", "macro", "loop", "other"]
_BEFORE_INITIALISERS = ("=", ",", "(", "return")
_BOUNDARIES = frozenset([";", "{", "}", "#define", "#end"])


@dataclass(eq=False)
class Block:
    """Token indices: `head` starts what precedes the brace, `end` is the closing brace."""

    kind: BlockKind
    parent: "Block | None"
    head: int
    end: int
    name: str = ""
    # The class or namespace that qualifies the name, where a function is defined outside it.
    owner: str = ""
    depth: int = 0
    # The parenthesis that opens a function's parameters.
    parameters: int | None = None

    def outwards(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    @property
    def function(self) -> "Block | None":
        return next((b for b in self.outwards() if b.kind in ("function", "macro")), None)


class Outline(Tokens):
    def __init__(self, pieces: Iterable[tuple[int, str]]) -> None:
        super().__init__(pieces)
        # The declarations outside functions, in order. Namespaces are not among them.
        self.heads: list[Head] = []
        self._namespaces: list[Head] = []
        self._find_heads()

    def _end_of(self, brace: int) -> int:
        return self.partner.get(brace, len(self.words))

    def _find_heads(self) -> None:
        # The namespaces and classes that are open: where each ends, and what it gives its heads.
        scopes = [(len(self.words), "", False)]
        index = 0
        while index < len(self.words):
            limit, namespace, in_class = scopes[-1]
            if index >= limit:
                scopes.pop()
            elif self.words[index] in ("#define", "}"):
                index = self.closer(index) + 1
            elif self.words[index] in ("public", "protected", "private"):
                index += 2
            else:
                head = Head(index, namespace, in_class)
                read_head(self, head, limit)
                index = head.end + (head.end < limit)
                if self.word(head.end) != "{":
                    self.heads += [head] * (self.word(head.end) != "}")
                    continue
                if len(scopes) > MAX_NESTING:
                    raise self._too_deep(head.end)
                if (name := self._namespace_opened_by(head)) is not None:
                    self._namespaces.append(head)
                    scopes.append((self._end_of(head.end), namespace + name, False))
                    continue
                self.heads.append(head)
                if head.class_key is None:
                    index = self.closer(head.end) + 1
                else:
                    scopes.append((self._end_of(head.end), namespace, True))

    def _namespace_opened_by(self, head: Head) -> str | None:
        words = self.words[head.start : head.end]
        if "namespace" in words[:2]:
            name = words[words.index("namespace") + 1 :]
            name = name[: name.index("__attribute__")] if "__attribute__" in name else name
            return "".join(name) + "::" * bool(name)
        return "" if words[-2:-1] == ["extern"] and words[-1][0] == '"' else None

    def _too_deep(self, brace: int) -> LexError:
        return LexError(f"blocks are nested more than {MAX_NESTING} deep", self.offsets[brace])

    def function_name(self, head: Head) -> int:
        """The token that names the function which a head declares."""
        return self.across_template((head.parameters or 0) - 1)

    @cached_property
    def blocks(self) -> list[Block]:
        """The innermost block of each token. Parameters belong to their function."""
        heads = {head.end: head for head in (*self.heads, *self._namespaces)}
        block = Block("file", None, 0, len(self.words))
        blocks: list[Block] = []
        # Where the statement that is being read starts, and the end of the last `for (...)`.
        statement, header_end = 0, -1
        for index, word in enumerate(self.words):
            while index > block.end and block.parent:
                block = block.parent
            blocks.append(block)
            if word == "(" and self.word(index - 1) == "for":
                # The semicolons inside do not end a statement.
                header_end = max(header_end, self.closer(index))
            if word not in _BOUNDARIES or (index <= header_end and word == ";"):
                continue
            if word == "{" and index not in heads and self._is_initialiser(block, index):
                continue
            if word == "}" and index != block.end:
                continue
            if word in ("{", "#define"):
                if block.depth == MAX_NESTING:
                    raise self._too_deep(index)
                block = Block("other", block, statement, self._end_of(index), depth=block.depth + 1)
                first = self._classify(block, index, heads.get(index))
                blocks[first:] = [block] * (index + 1 - first)
            statement = index + 1
        return blocks

    def _is_initialiser(self, block: Block, brace: int) -> bool:
        before = self.word(brace - 1)
        if before in _BEFORE_INITIALISERS:
            return True
        # Among a constructor's member initialisers, or in a head's template arguments.
        return before != ")" and not block.function and block.kind != "other"

    def _classify(self, block: Block, opener: int, head: Head | None) -> int:
        """Name the block from what precedes it. Return the first token that is inside it."""
        if self.words[opener] == "#define":
            block.kind, block.head, block.name = "macro", opener, self.word(opener + 1)
        elif head is None:
            return self._classify_statement(block, opener)
        elif (namespace := self._namespace_opened_by(head)) is not None:
            block.kind, block.head, block.name = "namespace", head.start, namespace
        elif head.class_key is not None:
            block.kind, block.head, block.name = "class", head.start, self._class_name(head)
        elif head.parameters is not None:
            name = self.function_name(head)
            block.kind, block.head, block.name = "function", head.start, self.word(name)
            block.parameters = head.parameters
            qualifier = name - 2 if self.word(name - 1) == "~" else name - 1
            if self.word(qualifier) == "::":
                block.owner = self.word(self.across_template(qualifier - 1))
            return head.parameters
        elif "enum" in self.words[head.start : opener]:
            block.kind = "enum"
        return opener

    def _class_name(self, head: Head) -> str:
        """The last name before the bases, which passes over attributes and export macros."""
        at, name = (head.class_key or 0) + 1, ""
        while at < head.end and self.words[at] not in (":", "<"):
            is_name = self.words[at].isidentifier() and self.word(at + 1) != "("
            if is_name and self.words[at] != "final":
                name = self.words[at]
            at = self.closer(at) + 1
        return name

    def _classify_statement(self, block: Block, brace: int) -> int:
        at = block.head
        while at < brace:
            word = self.words[at]
            if word == "enum":
                block.kind = "enum"
                return brace
            if word in ("class", "struct", "union"):
                block.kind, block.name = "class", self.word(at + 1)
            elif word in ("for", "while", "do"):
                block.kind = "loop"
                return at
            elif word == "(" and self.word(at - 1) != "alignas":
                # Its own parentheses hold a condition or parameters. Others hold the block itself.
                if self.closer(at) < brace:
                    return at
                block.head, at = at + 1, at + 1
                continue
            beyond = self.across_template(at) if word == "<" else self.closer(at) + 1
            at = beyond if at < beyond <= brace else at + 1
        return brace
