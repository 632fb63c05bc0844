"""Reads of L0C that are not ordered against the Mmad before them, or the one after."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from shmemtest.chips import Chip
from shmemtest.lint.lexer import find_words
from shmemtest.lint.operators import Neighbourhood
from shmemtest.lint.outline import Block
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
    r"TQue\w*<[^;]{0,80}?CO1|Mutex::|get_buf\b|[uU]nitFlag(?!\s*=\s*(?:0|false)\s*[;,])|UNIT_FLAG"
)
# Calls that cannot hide an edge. Any other call might.
_TRANSPARENT = re.compile(
    r"(?:Set|Wait)Flag|(?:set|wait)_flag|PipeBarrier|pipe_barrier|\w+EventID|GetTPipePtr|Fixpipe"
    r"|DataCopy\w*|LoadData\w*|\w*Params\w*|Mmad\w*|Ceil\w*|Align\w*|Get|Alloc|ReinterpretCast"
    r"|LocalTensor|sizeof|static_cast|if|for|while|constexpr"
)
_MAX_CALLERS = 32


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
    source, destination = edge.split("_")
    return re.compile(rf"{edge}\b|PIPE_{source}\s*,\s*(?:\w+::)*PIPE_{destination}\b")


def _mentions(source: Source, pattern: re.Pattern[str]) -> bool:
    return any(find_words(pattern, source.code))


def _any_between(indices: list[int], start: int, end: int) -> bool:
    return bisect_left(indices, start) < bisect_left(indices, end)


class _File:
    """Token indices of what matters in one file, so that each question is a bisection."""

    def __init__(self, source: Source) -> None:
        self.source, self.outline = source, source.outline
        self.mmads = [self.index(call.offset) for call in calls(source, _MMAD)]
        self.barriers = [i for i, word in enumerate(self.outline.words) if word == "PIPE_ALL"]
        self.edges = cache(self._find_edges)
        self.repeats = cache(self._function_repeats)
        self.call_sites: dict[str, list[int]] = defaultdict(list)
        self.opaque_calls: list[int] = []
        for index, word in enumerate(self.outline.words):
            is_call = self.outline.word(self.outline.across_template(index + 1)) == "("
            if is_call and word.isidentifier() and self.outline.blocks[index].function:
                self.call_sites[word].append(index)
                if not _TRANSPARENT.fullmatch(word):
                    self.opaque_calls.append(index)
            elif word.isupper() and self.outline.word(index - 1) in (";", "{", "}"):
                self.opaque_calls.append(index)

    def index(self, offset: int) -> int:
        return bisect_left(self.outline.offsets, offset)

    def _find_edges(self, edge: str) -> list[int]:
        return [self.index(m.start()) for m in find_words(_edge_pattern(edge), self.source.code)]

    def is_ordered(self, start: int, end: int, edge: str, helpers_may: bool) -> bool:
        return (
            _any_between(self.edges(edge), start, end)
            or _any_between(self.barriers, start, end)
            or (helpers_may and _any_between(self.opaque_calls, start, end))
        )

    def loop_around(self, index: int) -> Block | None:
        return next((b for b in self.outline.blocks[index].outwards() if b.kind == "loop"), None)

    def _function_repeats(self, function: Block) -> bool:
        """False only if one chain of single calls, outside loops, leads here from the kernel."""
        for _ in range(_MAX_CALLERS):
            if "__global__" in self.outline.words[function.head : function.head + 32]:
                return False
            sites = self.call_sites[function.name]
            caller = self.outline.blocks[sites[0]].function if len(sites) == 1 else None
            if not caller or self.loop_around(sites[0]):
                break
            function = caller
        return True


def _missing_edges(
    file: _File, read: int, chip: Chip, in_operator: Callable[[str], bool]
) -> Iterator[str]:
    function = file.outline.blocks[read].function
    if not function:
        return
    before, after = chip.l0c_read_edges
    following = bisect_left(file.mmads, read)
    last = file.mmads[following - 1] if following else -1
    if last > function.head:
        ordered = file.is_ordered(last, read, before, in_operator(before) or bool(file.barriers))
    else:
        ordered = in_operator(before) or bool(file.barriers)
    if not ordered:
        yield f"{before} between the Mmad and this read"

    helpers_may = in_operator(after) or bool(file.barriers)
    if following < len(file.mmads) and file.mmads[following] < function.end:
        ordered = file.is_ordered(read, file.mmads[following], after, helpers_may)
    elif (loop := file.loop_around(read)) and last > loop.head:
        ordered = file.is_ordered(read, loop.end, after, helpers_may) or file.is_ordered(
            loop.head, last, after, helpers_may
        )
    else:
        runs_once = not loop and not file.repeats(function)
        ordered = runs_once or in_operator(after) or _barrier_follows(file, read, last, function)
    if not ordered:
        yield f"{after} between this read and the next Mmad"


def _barrier_follows(file: _File, read: int, last_mmad: int, function: Block) -> bool:
    """One between this function's Mmad and its read is spent on the other side."""
    spent_from = last_mmad if last_mmad > function.head else function.head
    return _any_between(file.barriers, 0, spent_from) or _any_between(
        file.barriers, read, len(file.outline.words)
    )


def check_l0c_reads(
    neighbourhoods: Sequence[Neighbourhood], chips: Mapping[Source, Chip]
) -> Iterator[Hit]:
    mentions = cache(_mentions)
    for sources, context in neighbourhoods:
        readers = {s: reads for s in sources if s in chips and (reads := _reads(s))}
        if (
            not readers
            or not any(mentions(source, _MMAD) for source in context)
            or any(declared_names(source, _FIXPIPE) for source in context)
        ):
            continue

        @cache
        def in_operator(edge: str, context: Sequence[Source] = tuple(context)) -> bool:
            return any(mentions(source, _edge_pattern(edge)) for source in context)

        if any(_ORDERED_WITHOUT_EDGES.search(source.code) for source in context):
            continue
        for source, reads in readers.items():
            yield from _check_file(source, reads, chips[source], in_operator)


def _check_file(
    source: Source, reads: list[Call], chip: Chip, in_operator: Callable[[str], bool]
) -> Iterator[Hit]:
    file = _File(source)
    # Code under an #if may be meant for a chip with other edges.
    is_conditional = conditional_test(source)
    for read in reads:
        if source.failure or read.name in chip.missing_apis or is_conditional(read.offset):
            continue
        if missing := list(_missing_edges(file, file.index(read.offset), chip, in_operator)):
            message = f"{read.name} reads L0C, and the {chip.name} needs {' and '.join(missing)}"
            fix = "add a SetFlag and a WaitFlag on each edge named"
            yield Hit(source, read.offset, "l0c-read-unsynced", message, fix)
