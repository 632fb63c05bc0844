"""Reads of L0C that are not ordered against the Mmad before them, or the one after."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from shmemtest.core.chips import Chip
from shmemtest.cxx.lexer import find_words
from shmemtest.cxx.outline import Block
from shmemtest.lint.operators import Neighbourhood
from shmemtest.lint.source import Hit, Source
from shmemtest.lint.sync.calls import Call, calls, conditional_test, declared_names

_FIXPIPE = re.compile(r"Fixpipe\b")
_DATA_COPY = re.compile(r"DataCopy\b")
_MMAD = re.compile(r"Mmad(?:Mx|WithSparse)?\b")
_WORD = re.compile(r"[A-Za-z_]\w*")
_L0C_POSITION = re.compile(r"\b(?:CO1|Hardware::L0C)\b")
_DECLARED_NAME = re.compile(r">\s*(\w+)\s*(?:$|[({\[])")
_ASSIGNED_NAME = re.compile(r"(\w+)\s*(?:\[\w*\]\s*)?$")
# Other ways to order the two pipes: a queue of L0C buffers, a mutex, or the unit flag.
_ORDERED_WITHOUT_EDGES = re.compile(
    r"TQue\w*<[^;]{0,80}?CO1|Mutex::|get_buf\b|UNIT_FLAG"
    r"|[uU]nitFlag(?!\s*=\s*(?:0|false)\s*[;,])"
)
# A cross-core flag on the FIX pipe, set directly or by a helper.
_RELEASED_THROUGH_ANOTHER_CORE = re.compile(r"PIPE_FIX(?<!Barrier<PIPE_FIX)\s*>")
# Calls that cannot hide an edge. Any other call might.
_TRANSPARENT = re.compile(
    r"(?:Set|Wait)Flag|(?:set|wait)_flag|PipeBarrier|pipe_barrier|\w+EventID|GetTPipePtr|Fixpipe"
    r"|DataCopy\w*|LoadData\w*|\w*Params\w*|Mmad\w*|Ceil\w*|Align\w*|Get|Alloc|ReinterpretCast"
    r"|LocalTensor|sizeof|static_cast|if|for|while|constexpr"
)
_MAX_CALLERS = 256


def _l0c_names(source: Source) -> set[str]:
    """Names of L0C tensors, and of the buffers and allocators that they come from."""
    names: set[str] = set()
    if not _L0C_POSITION.search(source.code):
        return names
    statements = [text.partition("=") for text in re.split("[;{}]", source.code)]
    for left, _, _ in statements:
        if _L0C_POSITION.search(left):
            declared = _DECLARED_NAME.search(left)
            names.update(declared.groups() if declared else ())
    for left, _, right in statements:
        if _L0C_POSITION.search(right) or not names.isdisjoint(_WORD.findall(right)[:1]):
            assigned = _ASSIGNED_NAME.search(left[-80:])
            names.update(assigned.groups() if assigned else ())
    return names


def _reads(source: Source) -> list[Call]:
    reads = list(calls(source, _FIXPIPE))
    if names := _l0c_names(source):
        for call in calls(source, _DATA_COPY):
            if not names.isdisjoint(_WORD.findall("".join(call.arguments[1:2]))[:1]):
                reads.append(call)
    return reads


@cache
def _edge_pattern(edge: str) -> re.Pattern[str]:
    """As `M_FIX`, or as two arguments of an intrinsic or a macro."""
    source, destination = edge.split("_")
    # The cube pipe waits for the load pipes, so an edge from FIX to one of them reaches it too.
    if source == "FIX":
        destination = "(?:M|MTE[12]|S)"
    return re.compile(rf"(?:PIPE_)?{source}(?:_|\s*,\s*(?:\w+::)*(?:PIPE_)?){destination}\b")


def _any_between(indices: list[int], start: int, end: int) -> bool:
    return bisect_left(indices, start) < bisect_left(indices, end)


class _File:
    """Token indices of what matters in one file, so that each question is a bisection."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.outline = outline = source.outline
        self.mmads = [self.index(call.offset) for call in calls(source, _MMAD)]
        self.barriers = [
            index
            for index, word in enumerate(outline.words)
            if word == "PIPE_ALL" and not self._ends_a_kernel(index)
        ]
        self.edges = cache(self._find_edges)
        self.call_sites: dict[str, list[Block]] = defaultdict(list)
        self.opaque_calls: list[int] = []
        for index, word in enumerate(outline.words):
            if not word.isidentifier():
                continue
            is_call = outline.word(outline.across_template(index + 1)) == "("
            if is_call and outline.blocks[index].function:
                self.call_sites[word].append(outline.blocks[index])
            is_macro = word.isupper() and outline.word(index - 1) in (";", "{", "}")
            if is_macro or (is_call and not _TRANSPARENT.fullmatch(word)):
                self.opaque_calls.append(index)

    def index(self, offset: int) -> int:
        return bisect_left(self.outline.offsets, offset)

    def is_kernel(self, function: Block) -> bool:
        return "__global__" in self.outline.words[function.head : function.head + 32]

    def _ends_a_kernel(self, barrier: int) -> bool:
        """Most kernels end in a full barrier, which orders nothing inside them."""
        block = self.outline.blocks[barrier]
        is_last = block.end - barrier <= len(["PIPE_ALL", ">", "(", ")", ";"])
        return is_last and block.kind == "function" and self.is_kernel(block)

    def _find_edges(self, edge: str) -> list[int]:
        return [self.index(m.start()) for m in find_words(_edge_pattern(edge), self.source.code)]


def _loop_around(block: Block) -> Block | None:
    return next((outer for outer in block.outwards() if outer.kind == "loop"), None)


class _Operator:
    def __init__(self, sources: Sequence[Source], file_of: Callable[[Source], _File]) -> None:
        self._sources, self._file_of = sources, file_of
        self.mentions = cache(self._mentions)
        self._may_repeat = cache(self._trace_callers)

    def _mentions(self, pattern: re.Pattern[str]) -> bool:
        return any(any(find_words(pattern, source.code)) for source in self._sources)

    def has_raw_cube_code(self) -> bool:
        return (
            self.mentions(_MMAD)
            and not any(_ORDERED_WITHOUT_EDGES.search(source.code) for source in self._sources)
            and not any(declared_names(source, _FIXPIPE) for source in self._sources)
        )

    @cached_property
    def _has_barrier(self) -> bool:
        return any(self._file_of(s).barriers for s in self._sources if "PIPE_ALL" in s.code)

    @cached_property
    def _call_sites(self) -> dict[str, list[tuple[_File, Block]]]:
        sites: dict[str, list[tuple[_File, Block]]] = defaultdict(list)
        for file in map(self._file_of, self._sources):
            for name, blocks in file.call_sites.items():
                sites[name] += [(file, block) for block in blocks]
        return sites

    def missing_edges(self, file: _File, read: int, chip: Chip) -> list[str]:
        block = file.outline.blocks[read]
        if not (function := block.function):
            return []
        before, after = chip.l0c_read_edges
        following = bisect_left(file.mmads, read)
        last = file.mmads[following - 1] if following else -1
        upcoming = file.mmads[following] if following < len(file.mmads) else function.end
        loop = _loop_around(block)

        if last > function.head:
            is_ready = self._is_ordered(file, before, (last, read))
        else:
            is_ready = self._may_order(before) or not self._call_sites[function.name]

        if upcoming < function.end:
            is_safe = self._is_ordered(file, after, (read, upcoming))
        elif loop and last > loop.head:
            is_safe = self._is_ordered(file, after, (read, loop.end), (loop.head, last))
        elif last > function.head:
            is_safe = (
                self.mentions(_edge_pattern(after))
                or _any_between(file.barriers, 0, last)
                or _any_between(file.barriers, read, len(file.outline.words))
                or not (loop or self._may_repeat(file, function))
            )
        else:
            is_safe = (
                self._may_order(after)
                or self.mentions(_RELEASED_THROUGH_ANOTHER_CORE)
                or not self._call_sites[function.name]
                or not (loop or self._may_repeat(file, function))
            )
        return [
            *([] if is_ready else [f"{before} between the Mmad and this read"]),
            *([] if is_safe else [f"{after} between this read and the next Mmad"]),
        ]

    def _may_order(self, edge: str) -> bool:
        return self.mentions(_edge_pattern(edge)) or self._has_barrier

    def _is_ordered(self, file: _File, edge: str, *spans: tuple[int, int]) -> bool:
        markers = [file.edges(edge), file.barriers]
        if self._may_order(edge):
            markers.append(file.opaque_calls)
        return any(_any_between(indices, *span) for indices in markers for span in spans)

    def _trace_callers(self, file: _File, function: Block) -> bool:
        """Whether a loop, a second call in one block, or an unknown caller leads here."""
        callers, seen = [(file, function)], {function}
        for file, function in callers:
            if file.is_kernel(function):
                continue
            sites = self._call_sites[function.name]
            if not sites or len(set(sites)) < len(sites) or len(seen) > _MAX_CALLERS:
                return True
            for caller_file, block in sites:
                if _loop_around(block):
                    return True
                if (caller := block.function) and caller not in seen:
                    seen.add(caller)
                    callers.append((caller_file, caller))
        return False


def check_l0c_reads(
    neighbourhoods: Sequence[Neighbourhood], chips: Mapping[Source, Chip]
) -> Iterator[Hit]:
    file_of = cache(_File)
    for sources, context in neighbourhoods:
        readers = {s: reads for s in sources if s in chips and (reads := _reads(s))}
        operator = _Operator(context, file_of)
        if readers and operator.has_raw_cube_code():
            for source, reads in readers.items():
                yield from _check_file(file_of(source), reads, chips[source], operator)


def _check_file(file: _File, reads: list[Call], chip: Chip, operator: _Operator) -> Iterator[Hit]:
    is_conditional = conditional_test(file.source)
    for read in reads:
        # A DataCopy under an #if may be meant for a chip with other edges.
        for_other_chip = read.name == "DataCopy" and is_conditional(read.offset)
        if file.source.failure or read.name in chip.missing_apis or for_other_chip:
            continue
        if missing := operator.missing_edges(file, file.index(read.offset), chip):
            message = f"{read.name} reads L0C, and the {chip.name} needs {' and '.join(missing)}"
            fix = "add a SetFlag and a WaitFlag on each edge named"
            yield Hit(file.source, read.offset, "l0c-read-unsynced", message, fix)
