"""Prepares preprocessed Ascend C for clang's CUDA mode, keeping every line where it was.

Clang knows kernels, <<<>>>, host and device functions, and address spaces. But it checks both
sides' functions in every pass, while Ascend C's host code ignores __gm__ and its device code may
use names that only device passes have. So each pass is given the bodies of its own side only.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shmemtest.cxx.heads import Head
from shmemtest.cxx.keywords import ADDRESS_SPACES
from shmemtest.cxx.lexer import lex
from shmemtest.cxx.outline import Outline

_DEVICE = "__attribute__((device))"
_SPELLINGS = {name: f"__attribute__((address_space({n})))" for name, n in ADDRESS_SPACES.items()}
# `leaf` shows in the IR, and so tells a user's undefined function from a library's.
_SPELLINGS |= {"__aicore__": "__attribute__((device, leaf))", "__host__": "__attribute__((host))"}
_KEYWORD = re.compile(rf"\b(?:{'|'.join(_SPELLINGS)})\b")
_ANY_DIALECT = re.compile(r"aicore|__global__|__gm__|__ubuf__")
_MARKER = re.compile(r'^# \d+ "((?:[^"\\\n]|\\.)*)"([ \d]*)$', re.MULTILINE)
_MARKER_OR_TEXT = re.compile(r"^(# \d+ .*)|.+", re.MULTILINE)
# The values of AscendC::TPosition.
_ARRAY_POSITIONS = {"__cbuf__": 1, "__ca__": 2, "__cb__": 4, "__biasbuf__": 6, "__cc__": 7}
_ARRAY_POSITIONS |= {"__ubuf__": 11, "__fbuf__": 14}
# The vendor's headers say this where the compiler lacks the type. The model has it in every pass.
_AS_BYTES = re.compile(r"using (?:fp4x2_e(?:2m1|1m2)|fp8_e(?:5m2|4m3fn|8m0))_t = uint8_t")
_HOST_HEADERS = ("acl/", "opdev/", "runtime/", "tiling/")
_BOTH_SIDES = "#pragma clang force_cuda_host_device"


@dataclass(frozen=True)
class View:
    """What one pass is to see."""

    for_host: bool
    # These two are for device passes.
    with_host_code: bool = False
    device_variables: frozenset[str] = frozenset()
    # Unmarked member functions that kernels call, which the real compiler lets pass.
    device_members: frozenset[str] = frozenset()

    @property
    def has_gm(self) -> bool:
        return not (self.for_host or self.with_host_code)


@dataclass(frozen=True)
class Prepared:
    text: str
    has_kernels: bool
    has_device_code: bool


@dataclass(frozen=True)
class _Region:
    file: str
    marker: re.Match[str]
    end: int


def _regions(source: str) -> Iterator[_Region]:
    markers = list(_MARKER.finditer(source))
    for marker, following in zip(markers, [*markers[1:], None], strict=True):
        yield _Region(marker[1], marker, following.start() if following else len(source))


def _marker_spelling(folder: Path) -> str:
    def spelled(byte: int) -> str:
        return "\\" * (byte in b'"\\') + chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"

    return "".join(map(spelled, os.fsencode(folder))) + "/"


def prepare(source: str, model_folder: Path, view: View) -> Prepared:
    model_headers = _marker_spelling(model_folder)
    regions = [r for r in _regions(source) if not r.file.startswith(model_headers)]
    # A library of kernels may be on the system include path.
    users = {
        region.file
        for region in regions
        if "3" not in region.marker[2]
        or _ANY_DIALECT.search(source, region.marker.end(), region.end)
    }
    spans = [(region.marker.end(), region.end) for region in regions if region.file in users]
    outline = Outline((start, lex(source[start:end]).code) for start, end in spans)
    editor = _Editor(source, outline, view)
    text = _open_to_both_sides(editor.run(), model_headers, view.has_gm)
    return Prepared(text, editor.has_kernels, editor.has_device_code)


def _open_to_both_sides(source: str, model_headers: str, has_gm: bool) -> str:
    """The model's calls look for themselves whether a core or a host makes them."""
    spellings = _SPELLINGS | {"__aicore__": "", "__host__": ""} | ({} if has_gm else {"__gm__": ""})
    pieces, is_open = [], False
    for region in _regions(source):
        marker, text = region.marker[0], source[region.marker.end() : region.end]
        is_models = region.file.startswith(model_headers)
        is_shared = is_models and not region.file.startswith(_HOST_HEADERS, len(model_headers))
        if is_shared != is_open:
            is_open = is_shared
            pieces.append(f"{_BOTH_SIDES} {'begin' if is_open else 'end'}\n")
        if is_models:
            # As a system header, it is spared the user's warning options.
            marker += " 3" * ("3" not in region.marker[2])
            text = _KEYWORD.sub(lambda keyword: spellings[keyword[0]], text)
        pieces += [marker, text]
    return "".join(pieces)


class _Editor:
    def __init__(self, source: str, tokens: Outline, view: View) -> None:
        self._source, self._tokens, self._view = source, tokens, view
        self._for_host = view.for_host
        # The other side's functions whose bodies may give a type or a constant.
        self._kept_if_named: list[Head] = []
        # What replaces the token at an index, and where a run of dropped tokens ends.
        self._new: dict[int, str] = {}
        self._dropped_until: dict[int, int] = {}
        self.has_kernels = self.has_device_code = False

    def run(self) -> str:
        texts = self._tokens.words
        for index, text in enumerate(texts):
            if text == "[":
                self._respell_brackets(index)
            elif text in _SPELLINGS:
                self._new[index] = _SPELLINGS[text] * (self._view.has_gm or text != "__gm__")
            elif text == "__simd_vf__":
                self._new[index] = ""
        for declaration in self._tokens.heads:
            if declaration.parameters is not None:
                self._function(declaration)
                self._place_arrays(declaration)
            elif declaration.class_key is not None and self._tokens.word(declaration.end) == "{":
                self._keep_gm(declaration)
            else:
                self._variable(declaration)
        self._share_constants()
        self._drop_unnamed()
        return self._edited()

    def _share_constants(self) -> None:
        """Any constant's value may come from a constexpr function of the cores. Clang takes what
        stands outside a function for host code, so that must be able to call it too."""
        texts = self._tokens.words
        functions = [
            (
                head,
                (head.namespace, texts[head.parameters - 1]),
                self._is_marked(head, "__aicore__"),
            )
            for head in self._tokens.heads
            if head.parameters is not None
        ]
        of_hosts = {name for _, name, marks in functions if not marks}
        for head, name, marks in functions:
            if (
                marks
                and name not in of_hosts
                and "constexpr" in texts[head.start : head.parameters]
            ):
                self._new[marks[0]] += f" {_SPELLINGS['__host__']}"

    def _drop_unnamed(self) -> None:
        if not self._kept_if_named:
            return
        texts, index = self._tokens.words, 0
        mentions: Counter[str] = Counter()
        while index < len(texts):
            mentions[texts[index]] += 1
            index = self._dropped_until.get(index, index) + 1
        names = [texts[(head.parameters or 0) - 1] for head in self._kept_if_named]
        mentions.subtract(names)
        for head, name in zip(self._kept_if_named, names, strict=True):
            if name.isidentifier() and mentions[name] <= 0:
                self._replace(head.start, self._tokens.closer(head.end), "")

    def _edited(self) -> str:
        starts, texts = self._tokens.offsets, self._tokens.words
        pieces, copied = [], 0
        for index in sorted(self._new):
            if starts[index] >= copied:
                last = self._dropped_until.get(index, index)
                pieces += [self._source[copied : starts[index]], self._new[index]]
                copied = starts[last] + len(texts[last])
                if last != index:
                    pieces.append(_MARKER_OR_TEXT.sub(r"\1", self._source[starts[index] : copied]))
        return "".join(pieces) + self._source[copied:]

    def _replace(self, first: int, last: int, text: str) -> None:
        self._new[first], self._dropped_until[first] = text, last

    def _respell_brackets(self, opener: int) -> None:
        """[host, aicore], [[bisheng::core_ratio(0, 1)]] and their kin."""
        texts, closer = self._tokens.words, self._tokens.closer(opener)
        inside = texts[opener + 1 : min(closer, opener + 6)]
        after = self._tokens.word(closer + 1)
        if inside[:4] == ["[", "bisheng", "::", "core_ratio"]:
            self._replace(opener, opener + 5, '__attribute__((annotate("mix", ')
            self._replace(closer - 1, closer, "))")
        elif inside[:3] == ["[", "bisheng", "::"]:
            self._replace(opener, closer, "")
        elif inside == ["[", "block_local", "]"]:
            self._replace(opener, closer, f"{_DEVICE} __thread ")
        elif (
            inside
            and {*inside} <= {"host", "aicore", ","}
            and (after.isidentifier() or after in ("{", "~", "::"))
        ):
            self._new[opener] = self._new[closer] = " "
            for index in range(opener + 1, closer):
                self._new[index] = _SPELLINGS.get(f"__{texts[index]}__", " ")

    def _is_marked(self, head: Head, keyword: str) -> list[int]:
        spelling = _SPELLINGS[keyword]
        return [i for i in range(head.start, head.end) if self._new.get(i) == spelling]

    def _keep_gm(self, head: Head) -> None:
        """Where it may be all that tells two overloads or specialisations apart."""
        for index in range(head.start, head.end):
            if self._tokens.words[index] == "__gm__" and self._for_host:
                self._new[index] = _SPELLINGS["__gm__"]

    def _function(self, head: Head) -> None:
        texts = self._tokens.words
        words = texts[head.start : head.parameters]
        for_cores = self._is_marked(head, "__aicore__")
        if "__global__" in words:
            self._new |= dict.fromkeys(for_cores, "")
            self._kernel(head, head.start + words.index("__global__"))
            is_wanted = not self._for_host
        elif for_cores:
            is_wanted = not self._for_host or bool(self._is_marked(head, "__host__"))
        elif head.in_class and words[-1] in self._view.device_members and "__host__" not in words:
            first = head.specifiers
            self._new[first] = f"{_DEVICE} {self._new.get(first, texts[first])}"
            is_wanted = True
        else:
            is_wanted = self._for_host or self._view.with_host_code
        # A brace that is never closed is left for clang to refuse.
        has_body = self._tokens.closer(head.end) != head.end
        self.has_device_code |= has_body and bool(for_cores)
        is_deduced = (
            "auto" in words[head.specifiers - head.start :]
            and "->" not in texts[head.parameters : head.end]
        )
        is_constant = "constexpr" in words or "consteval" in words
        if is_wanted and has_body and "__simd_vf__" in words:
            # The checker must know where a vector function starts and ends.
            self._new[head.end] = "{ shmemtest::model::VectorFunction shmemtest_vf;"
        if is_wanted or (is_constant and not for_cores):
            return
        if is_deduced or is_constant:
            self._kept_if_named += [head] * (has_body and "operator" not in words)
            return
        if "__global__" not in words:
            self._keep_gm(head)
        if not has_body:
            return
        last = self._tokens.closer(head.end)
        if head.initialisers is None:
            self._replace(head.end, last, "{ __builtin_trap(); }")
        elif head.in_class:
            self._replace(head.initialisers, last, ";")
        else:
            self._replace(head.start, last, "")

    def _place_arrays(self, head: Head) -> None:
        """`__cbuf__ half tile[256];` in a function, for which the real compiler finds room."""
        tokens, texts = self._tokens, self._tokens.words
        for index in range(head.end, tokens.closer(head.end)):
            if texts[index] not in _ARRAY_POSITIONS or texts[index - 1] not in (";", "{", "}"):
                continue
            end = tokens.find(index, ";")
            opener = tokens.find(index, "[", ";")
            if opener == end or texts[end - 1] != "]" or {*texts[index:opener]} & {*"*&(="}:
                continue
            name, position = texts[opener - 1], _ARRAY_POSITIONS[texts[index]]
            self._new[opener - 1] = kind = f"shmemtest_array_{name}"
            self._new[index] = f"typedef {self._new[index]}"
            room = f"::shmemtest::model::place_array({position}, sizeof({kind}))"
            self._new[end] = f"; {kind}& {name} = *({kind}*){room};"

    def _kernel(self, head: Head, keyword: int) -> None:
        tokens = self._tokens
        notes = ["global"]
        if tokens.word(head.end) == "{":
            self.has_kernels = True
            notes.append(f'annotate("kernel {head.namespace}")')
            for index in range(head.end, tokens.closer(head.end)):
                if tokens.words[index] == "KERNEL_TASK_TYPE_DEFAULT":
                    value = " ".join(tokens.words[index + 1 : tokens.closer(index + 1) + 1])
                    notes.append(f'annotate("task", int{value})')
        self._new[keyword] = f"__attribute__(({', '.join(notes)}))"

    def _variable(self, head: Head) -> None:
        """A global that kernels use gets a copy on the device, which the host cannot reach."""
        texts = self._tokens.words
        words = texts[head.start : head.equals or head.end]
        if words[:1] == ["using"] and _AS_BYTES.fullmatch(" ".join(texts[head.start : head.end])):
            self._replace(head.start, head.end - 1, "")
        if "template" in words:
            self._keep_gm(head)
        names = self._view.device_variables.intersection(words)
        if not names or (head.in_class and "static" not in words) or "using" in words:
            return
        name = head.start + words.index(min(names, key=words.index))
        stars = [index for index in range(head.start, name) if texts[index] == "*"]
        own = [i for i in range(max([head.start, *stars]), name) if texts[i] == "__gm__"]
        # Clang keeps device variables out of address spaces, so the name goes to a reference.
        self._new |= dict.fromkeys(own, "")
        end = min(self._tokens.find(head.end, ";"), len(texts) - 1)
        if (
            own
            and self._view.has_gm
            and len(names) == 1
            and not head.in_class
            and "extern" not in words
        ):
            storage = self._new[name] = f"shmemtest_gm_{texts[name]}"
            qualified = f"{_SPELLINGS['__gm__']} decltype({storage})&"
            self._new[end] = (
                f"; static {_DEVICE} {qualified} {texts[name]} = ({qualified}){storage};"
            )
        first = head.specifiers + 2 * (words[0] == "extern" and words[1][0] == '"')
        self._new[first] = f"{_DEVICE} {self._new.get(first, texts[first])}"
