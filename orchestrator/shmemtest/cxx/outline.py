"""The block structure of a C++ file: classes, functions, loops and macros, from tokens alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from shmemtest.cxx.lexer import LexError, tokens

MAX_NESTING = 256
MAX_TEMPLATE_TOKENS = 512

BlockKind = Literal["file", "namespace", "class", "enum", "function", "macro", "loop", "other"]
_ATTRIBUTES = {"__attribute__", "__mix__", "__launch_bounds__", "alignas", "decltype"}


@dataclass(eq=False)
class Block:
    """Token indices: `head` starts what precedes the brace, `end` is the closing brace."""

    kind: BlockKind
    parent: "Block | None"
    head: int
    end: int
    name: str = ""
    # The class of a method that is defined outside it.
    owner: str = ""
    depth: int = 0

    def outwards(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    @property
    def function(self) -> "Block | None":
        return next((b for b in self.outwards() if b.kind in ("function", "macro")), None)


class Outline:
    def __init__(self, code: str) -> None:
        pairs = list(tokens(code))
        self.words = [word for word, _ in pairs]
        self.offsets = [offset for _, offset in pairs]
        # Each (, [ and initialiser { with its closer, and the reverse.
        self.partner: dict[int, int] = {}
        # The innermost block of each token. Parameters belong to their function.
        self.blocks: list[Block] = []
        self._find_blocks()

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def across_template(self, index: int) -> int:
        """From a `<` or `>`, the index just beyond its partner. Otherwise `index` itself."""
        opener = self.word(index)
        if opener not in ("<", ">"):
            return index
        step, depth, at = (1 if opener == "<" else -1), 0, index
        for _ in range(MAX_TEMPLATE_TOKENS):
            word = self.word(at)
            if word in ("<", ">"):
                depth += 1 if word == opener else -1
                if depth == 0:
                    return at + step
            elif at in self.partner and (self.partner[at] - at) * step > 0:
                at = self.partner[at]
            elif word in ("", ";", "{", "}", "(", ")"):
                break
            at += step
        return index

    def _find_blocks(self) -> None:
        block = Block("file", None, 0, len(self.words))
        head = 0
        in_member_initialisers = False
        brackets: dict[Block, list[int]] = {block: []}
        # Every branch of an #if starts in the same block, whatever braces the last one opened.
        branch_starts: list[Block] = []
        for index, word in enumerate(self.words):
            self.blocks.append(block)
            if word[0] not in "(){}[];:#":
                continue
            opened = brackets[block]
            previous = self.word(index - 1)
            if word in ("(", "[") or (
                word == "{"
                and (
                    previous in ("=", ",", "(", "return")
                    or (previous == "{" and opened)
                    or (in_member_initialisers and previous not in (")", "}"))
                )
            ):
                opened.append(index)
            elif opened and self.words[opened[-1]] + word in ("()", "[]", "{}"):
                self.partner[index] = opened.pop()
                self.partner[self.partner[index]] = index
            elif word == ":" and previous == ")" and not block.function:
                in_member_initialisers = True
            elif word in ("{", "#define"):
                block = self._open(block, max(head, opened[-1] + 1 if opened else 0), index)
                brackets[block] = []
                head, in_member_initialisers = index + 1, False
            elif word == "#end":
                macro = next(b for b in block.outwards() if b.kind == "macro")
                macro.end, block, head = index, macro.parent or macro, index + 1
                in_member_initialisers = False
            elif word == "}" and block.parent and block.kind != "macro":
                block.end, block, head = index, block.parent, index + 1
            elif word == ";" and not opened:
                head, in_member_initialisers = index + 1, False
            elif word.startswith("#if"):
                branch_starts.append(block)
            elif word.startswith("#el") and branch_starts:
                block = branch_starts[-1]
            elif word == "#endif" and branch_starts:
                branch_starts.pop()

    def _open(self, parent: Block, head: int, index: int) -> Block:
        if parent.depth == MAX_NESTING:
            raise LexError(f"blocks are nested more than {MAX_NESTING} deep", self.offsets[index])
        block = Block("other", parent, head, len(self.words), depth=parent.depth + 1)
        if self.words[index] == "#define":
            block.kind, block.head, block.name = "macro", index, self.word(index + 1)
            self.blocks[index] = block
            return block
        parameters = self._classify(block, index)
        self.blocks[parameters : index + 1] = [block] * (index + 1 - parameters)
        return block

    def _classify(self, block: Block, brace: int) -> int:
        """Name the block from its head. Return the first token that is inside it."""
        at = block.head
        while at < brace:
            word = self.words[at]
            if word == "enum":
                block.kind = "enum"
                return brace
            if word == "namespace" or (word == "extern" and brace - at == 3):
                block.kind = "namespace"
            elif word in ("class", "struct", "union"):
                block.kind, block.name = "class", self.word(at + 1)
            elif word in ("for", "while", "do"):
                block.kind = "loop"
                return at
            elif word == "(" and self.word(at - 1) not in _ATTRIBUTES:
                if not block.function:
                    self._name_function(block, self.across_template(at - 1))
                return at
            at = max(at + 1, self.partner.get(at, 0), self.across_template(at))
        return brace

    def _name_function(self, block: Block, name: int) -> None:
        block.kind, block.name = "function", self.word(name)
        qualifier = name - 2 if self.word(name - 1) == "~" else name - 1
        if self.word(qualifier) == "::":
            block.owner = self.word(self.across_template(qualifier - 1))
