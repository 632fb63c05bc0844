"""Turns preprocessed Ascend C into plain C++ for one pass, keeping every line where it was."""

import re
from dataclasses import astuple, dataclass
from typing import Literal

from shmemtest.build.tokens import Tokens
from shmemtest.build.tools import ToolFailed

Pass = Literal["host", "vector", "cube"]

_MODEL = "::shmemtest::model::"
_KEYWORDS = {"__global__", "__aicore__", "__host__", "__vector__", "__cube__", "__kernel__"}
_ADDRESS_SPACES = {"__gm__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__"}
_WITH_ARGUMENTS = {"__mix__", "__schedmode__", "KERNEL_TASK_TYPE_DEFAULT"}
_QUALIFIERS = {"const", "volatile", "struct", "class", "enum", "typename"}
_BUILTIN_TYPES = {"void", "bool", "char", "short", "int", "long", "float", "double"}
_BUILTIN_TYPES |= {"signed", "unsigned", "__restrict", "__restrict__"}


@dataclass(frozen=True)
class _KernelType:
    cube_cores: int
    vector_cores: int
    is_mix: bool = True
    is_inferred: bool = False


_TASK_TYPES = {
    "KERNEL_TYPE_AIV_ONLY": _KernelType(0, 1, is_mix=False),
    "KERNEL_TYPE_AIC_ONLY": _KernelType(1, 0, is_mix=False),
    "KERNEL_TYPE_MIX_AIV_1_0": _KernelType(0, 1),
    "KERNEL_TYPE_MIX_AIC_1_0": _KernelType(1, 0),
    "KERNEL_TYPE_MIX_AIC_1_1": _KernelType(1, 1),
    "KERNEL_TYPE_MIX_AIC_1_2": _KernelType(1, 2),
}


@dataclass(frozen=True)
class Rewritten:
    text: str
    device_passes: list[Pass]


def rewrite(source: str, which: Pass, source_key: int) -> Rewritten:
    return _Rewriter(source, which, source_key).run()


class _Rewriter:
    def __init__(self, source: str, which: Pass, source_key: int) -> None:
        self._source = source
        self._pass = which
        self._key = source_key
        self._tokens = Tokens(source)
        self._texts = self._tokens.texts(0, len(self._tokens))
        self._types: set[_KernelType] = set()

    def run(self) -> Rewritten:
        tokens = self._tokens
        for index, token in enumerate(tokens.all):
            if token.text == "__ubuf__":
                self._map_ub_cast(index)
            if token.text in _KEYWORDS or token.text in _ADDRESS_SPACES:
                self._erase(index, index)
            elif token.text in _WITH_ARGUMENTS:
                self._erase(index, tokens.partner(index + 1))
            elif tokens.texts(index, index + 3) == ["[", "[", "bisheng"]:
                self._erase(index, tokens.partner(index))
            elif token.text == "<<<" and tokens.text(index - 1) != "operator":
                self._launch(index)
        for index, token in enumerate(tokens.all):
            if token.text == "__global__":
                self._kernel(index)

        pieces, copied = [], 0
        for token, text in zip(tokens.all, self._texts, strict=True):
            pieces += [self._source[copied : token.start], text]
            copied = token.end
        passes: list[Pass] = []
        if any(kind.vector_cores for kind in self._types):
            passes.append("vector")
        if any(kind.cube_cores for kind in self._types):
            passes.append("cube")
        return Rewritten("".join(pieces) + self._source[copied:], passes)

    def _fail(self, index: int, problem: str) -> ToolFailed:
        token = self._tokens.all[index]
        return ToolFailed(f"{token.file}:{token.line}: error: {problem}")

    def _erase(self, first: int, last: int) -> None:
        for index in range(first, min(last + 1, len(self._texts))):
            self._texts[index] = re.sub(r"[^\n]", " ", self._tokens.text(index))

    def _map_ub_cast(self, index: int) -> None:
        """A cast to a __ubuf__ pointer may be given an offset, which must become an address."""
        tokens, opener = self._tokens, index - 1
        while opener > 0 and (tokens.all[opener].is_word or tokens.text(opener) == "::"):
            opener -= 1
        before = tokens.text(opener - 1)
        if tokens.text(opener) == "<" and before in ("reinterpret_cast", "static_cast"):
            if tokens.text(tokens.closing_angle(opener) - 1) == "*":
                self._texts[opener - 1] = f"{_MODEL}ub_cast"
        elif tokens.text(opener) == "(" and (before == "return" or not before.isidentifier()):
            closer = tokens.partner(opener)
            after = tokens.text(closer + 1)
            is_operand = after not in (";", ",", ")", "{", ">", "=", "->", "const", "noexcept")
            if tokens.text(closer - 1) == "*" and is_operand:
                self._texts[closer] += f"({_MODEL}UbAddress)"

    def _launch(self, chevrons: int) -> None:
        """k<<<shape>>>(arguments) becomes (configure_launch(shape), k(arguments))."""
        tokens, first = self._tokens, chevrons - 1
        while True:
            if tokens.text(first) == ">":
                first = tokens.opening_angle(first) - 1
            elif tokens.text(first) == ")":
                first = tokens.partner(first)
            if tokens.text(first - 1) != "::":
                break
            before = tokens.text(first - 2)
            is_scope = before == ">" or (before.isidentifier() and before not in ("else", "return"))
            first -= 1 + is_scope
            if not is_scope:
                break
        close = tokens.find(chevrons, ">", ";")
        while tokens.text(close) == ">" and tokens.texts(close, close + 4) != [">", ">", ">", "("]:
            close = tokens.find(close + 1, ">", ";")
        if tokens.text(close) != ">":
            raise self._fail(chevrons, "<<< has no >>> followed by arguments")
        name = " ".join(self._texts[first:chevrons])
        self._erase(first, chevrons)
        self._erase(close, close + 2)
        self._texts[chevrons] = f"({_MODEL}configure_launch("
        self._texts[close] = f"), {name}"
        self._texts[tokens.partner(close + 3)] += ")"

    def _kernel(self, keyword: int) -> None:
        """The body moves into a local class. The host pass launches it; the others enrol it."""
        tokens = self._tokens
        opener = tokens.find(keyword, "(")
        while tokens.text(opener - 1) in ("__attribute__", *_WITH_ARGUMENTS):
            opener = tokens.find(tokens.partner(opener) + 1, "(")
        body = tokens.find(opener, "{", ";")
        if tokens.text(body) != "{":
            return
        end = tokens.partner(body)
        start = keyword
        while start > 0 and tokens.text(start - 1) not in (";", "{", "}"):
            start -= 1
        kind = self._kernel_type(start, body, end)
        self._types.add(kind)
        declarations, names = self._parameters(opener)
        kernel = f"{_MODEL}Kernel<ShmemtestBody, {self._key}ull>"
        runs_here = {"host": 0, "vector": kind.vector_cores, "cube": kind.cube_cores}[self._pass]
        if not runs_here:
            self._erase(body + 1, end - 1)
        if self._pass == "host":
            shape = "{" + ", ".join(str(int(field)) for field in astuple(kind)) + "}"
            arguments = ", ".join([f'"{tokens.text(opener - 1)}"', shape, *names])
            action = f"{kernel}::launch({arguments});"
        else:
            unused = "".join(
                f"(void)sizeof{'...' * n.endswith('...')}({n.rstrip('.')});" for n in names
            )
            core = f"{_MODEL}CoreKind::k{self._pass.title()}"
            action = f"{unused} (void)&{_MODEL}Enrolment<{kernel}, {core}>::instance;"
        self._texts[body] = (
            f"{{ struct ShmemtestBody {{ static void run({', '.join(declarations)}) {{"
        )
        self._texts[end] = f"}} }}; {action} }}"

    def _kernel_type(self, start: int, body: int, end: int) -> _KernelType:
        tokens = self._tokens
        head = " ".join(tokens.texts(start, body))
        if ratio := re.search(r"(?:core_ratio|__mix__) \( (\d+) , (\d+) \)", head):
            kind = _KernelType(int(ratio[1]), int(ratio[2]))
            if kind not in _TASK_TYPES.values():
                raise self._fail(start, "a kernel's cores are in the ratio 0:1, 1:0, 1:1 or 1:2")
            return kind
        if "__vector__" in head or "__cube__" in head:
            return _TASK_TYPES[
                "KERNEL_TYPE_AIV_ONLY" if "__vector__" in head else "KERNEL_TYPE_AIC_ONLY"
            ]
        for index in range(body, end):
            if tokens.text(index) == "KERNEL_TASK_TYPE_DEFAULT":
                if tokens.text(index + 2) not in _TASK_TYPES:
                    raise self._fail(index, f"the kernel types are {', '.join(_TASK_TYPES)}")
                return _TASK_TYPES[tokens.text(index + 2)]
        # Undeclared, it is inferred, as the real compiler does by default.
        uses_cube = any(token.text in ("AIC", "Mmad", "MmadMx") for token in tokens.all)
        cores = (1, 2) if uses_cube else (0, 1)
        return _KernelType(*cores, is_inferred=True)

    def _parameters(self, opener: int) -> tuple[list[str], list[str]]:
        """Return the declarations without their defaults, and the names, inventing missing ones."""
        tokens, closer = self._tokens, self._tokens.partner(opener)
        declarations: list[str] = []
        names: list[str] = []
        start = opener + 1
        while start < closer and tokens.texts(start, closer) != ["void"]:
            stop = tokens.find(start, ",", "=", "<", ")")
            while tokens.text(stop) == "<":
                stop = tokens.find(tokens.closing_angle(stop) + 1, ",", "=", "<", ")")
            words = [text for text in self._texts[start:stop] if text.strip()]
            last = words.index("[", 1) - 1 if words[-1:] == ["]"] else len(words) - 1
            has_type = any(word not in _QUALIFIERS for word in words[:last])
            name = words[last] if words else ""
            if (
                not (name.isidentifier() and has_type and words[last - 1] != "::")
                or name in _BUILTIN_TYPES | _QUALIFIERS
            ):
                name = f"shmemtest_unnamed{len(names)}"
                self._texts[stop - 1] += f" {name}"
                words.append(name)
            declarations.append("[[maybe_unused]] " + " ".join(words))
            names.append(name + "..." * ("..." in words))
            start = tokens.find(stop, ",", ")") + 1
        return declarations, names
