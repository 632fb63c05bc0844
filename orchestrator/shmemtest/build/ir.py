"""Reads the LLVM IR that our pinned clang prints, as far as the front end needs to."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

SYMBOL = r'@(?:[\w.$]+|"[^"]*")'
_SYMBOL = re.compile(SYMBOL)
_SYMBOL_OR_STRING = re.compile(rf'{SYMBOL}|"[^"]*"')
_TYPE_NAME = re.compile(r'%(?:[\w.$]+|"[^"]*")')
_ENTITY = re.compile(r"^define .*\n(?:(?!\}).*\n)*\}$|^[^;\n].*", re.MULTILINE)
_PUNCTUATION = re.compile(r'"[^"]*"|[(\[{<>}\]),]')
_DEBUG = re.compile(r"!dbg (!\d+)")


def operands(text: str) -> list[str]:
    """Split at the commas outside brackets, stopping at a bracket that was not opened here."""
    parts, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if depth < 0 or (depth == 0 and mark[0] == ","):
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
        if depth < 0:
            return [part for part in parts if part]
    return [*parts, text[start:].strip()]


def unescape(text: str) -> str:
    """An IR string's bytes, one a character, as the front end holds all source text."""
    return re.sub(
        r"\\([0-9A-F]{2}|\\)", lambda m: "\\" if m[1] == "\\" else chr(int(m[1], 16)), text
    )


def debug_suffix(instruction: str) -> str:
    found = _DEBUG.search(instruction)
    return f", {found[0]}" if found else ""


def renamed(text: str, names: Mapping[str, str]) -> str:
    return _SYMBOL_OR_STRING.sub(lambda found: names.get(found[0], found[0]), text)


class Module:
    def __init__(self, text: str) -> None:
        # Functions and globals, by symbol.
        self.symbols: dict[str, str] = {}
        # Attribute groups and metadata, by `#3` and `!12`.
        self._numbered: dict[str, str] = {}
        self._preamble: list[str] = []
        for entity in _ENTITY.findall(text):
            if entity.startswith(("!", "attributes ")):
                self._numbered[entity.removeprefix("attributes ").partition(" ")[0]] = entity
            elif entity.startswith(("@", "define ", "declare ")):
                self.symbols[_SYMBOL.findall(entity.partition("\n")[0])[0]] = entity
            else:
                self._preamble.append(entity)

    def text(self) -> str:
        # Without `nomerge`, an optimiser may give calls on two lines one address.
        numbered = [
            entity.replace("= { ", "= { nomerge ", 1) if name[0] == "#" else entity
            for name, entity in self._numbered.items()
        ]
        return "\n".join([*self._preamble, *self.symbols.values(), *numbered, ""])

    def reached_from(self, roots: Iterable[str]) -> dict[str, str]:
        """Each symbol that the roots need, with one that refers to it."""
        reached = {root: root for root in roots}
        pending = list(reached)
        while pending:
            user = pending.pop()
            for symbol in _SYMBOL.findall(self.symbols[user]):
                if symbol in self.symbols and symbol not in reached:
                    reached[symbol] = user
                    pending.append(symbol)
        return reached

    def named_in_debug_records(self) -> list[str]:
        """A template's argument may be a global."""
        return re.findall(rf"value: ptr[^@\n]* ({SYMBOL})", "\n".join(self._numbered.values()))

    def rename(self, names: Mapping[str, str]) -> None:
        if names:
            self.symbols = {
                names.get(name, name): renamed(text, names) for name, text in self.symbols.items()
            }
            self._numbered = {name: renamed(text, names) for name, text in self._numbered.items()}

    def with_types_spelt_out(self, text: str) -> str:
        """A struct's name says nothing of its layout, and may differ from one pass to another."""

        def layout(name: re.Match[str]) -> str:
            head = f"{name[0]} = type "
            bodies = (line.removeprefix(head) for line in self._preamble if line.startswith(head))
            return next(map(self.with_types_spelt_out, bodies), name[0])

        return _TYPE_NAME.sub(layout, text)

    def parameters(self, function: str) -> list[str]:
        return operands(self.symbols[function].partition("\n")[0].partition(f"{function}(")[2])

    def has_attribute(self, function: str, attribute: str) -> bool:
        group = re.search(r" (#\d+)", self.symbols[function].partition("\n")[0])
        return bool(group and attribute in self._numbered[group[1]].split())

    def string(self, symbol: str) -> str:
        return unescape(self.symbols[symbol].split('"')[1]).removesuffix("\0")

    def debug_field(self, code: str, name: str) -> str:
        """From the first debug record of some code, or else from the scopes around it."""
        found = _DEBUG.search(code)
        node = self._numbered[found[1]] if found else ""
        while node:
            if value := re.search(rf'\b{name}: (?:"([^"]*)"|(\d+))', node):
                return unescape(value[1] or value[2] or "")
            link = re.search(r"\bfile: (!\d+)", node) or re.search(r"\bscope: (!\d+)", node)
            node = self._numbered[link[1]] if link else ""
        return ""

    def place(self, code: str) -> str:
        path = Path(self.debug_field(code, "directory"), self.debug_field(code, "filename"))
        file = os.fsdecode(str(path).encode("latin-1"))
        return f"{file}:{self.debug_field(code, 'line')}"
