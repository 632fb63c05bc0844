"""Sums the kernels' counters, and names the synchronisation calls that never ran."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from shmemtest.core.coverage import Coverage, SyncCall
from shmemtest.core.paths import short_path
from shmemtest.core.resources import COLLECTIVES
from shmemtest.core.results import Result
from shmemtest.core.units import plural
from shmemtest.cxx.keywords import Role, keywords
from shmemtest.cxx.lexer import LexError, lex
from shmemtest.cxx.outline import Outline
from shmemtest.cxx.sync_calls import SYNC_CALL
from shmemtest.protocol.coverage import CountedCall, CountedLine, Table

# The summary names this many calls. The JSON report has them all.
_SHOWN = 20
_WORD_BYTES = 8


class _Call(NamedTuple):
    file: str
    line: int
    column: int
    name: str


def _tables(folder: Path) -> Iterator[tuple[Table, list[int]]]:
    for path in sorted(folder.iterdir()):
        content, size = path.read_bytes(), int(path.name.rpartition("-")[2]) * _WORD_BYTES
        # If its process was killed while it wrote the table, nothing has run.
        if content.endswith(b"]"):
            source, lines, calls = json.loads(content[size:])
            table = Table(
                source, [CountedLine(*x) for x in lines], [CountedCall(*x) for x in calls]
            )
            yield table, list(memoryview(content[:size]).cast("Q"))


def _never_compiled(file: str, compiled: Mapping[int, int]) -> Iterator[_Call]:
    """Calls in device code that no kernel has: in an unused helper, say, or under an #if."""
    try:
        text = Path(file).read_text("utf-8-sig", "replace")
        outline = Outline([(0, lex(text).code)])
        blocks = outline.blocks
    except (OSError, LexError):
        return
    lines, line, counted = [], 1, 0
    for offset in outline.offsets:
        line, counted = line + text.count("\n", counted, offset), offset
        lines.append(line)
    on_cores = {blocks[index].function for index, line in enumerate(lines) if line in compiled}
    marks = keywords(Role.ON_CORE)
    for index, word in enumerate(outline.words):
        if lines[index] in compiled or not SYNC_CALL.fullmatch(word):
            continue
        function = blocks[index].function
        if function and function.parameters and outline.word(index + 1) in ("(", "<"):
            is_marked = not marks.isdisjoint(outline.words[function.head : function.parameters])
            if is_marked or function in on_cores:
                yield _Call(file, lines[index], 0, word)


def record_coverage(folder: Path, result: Result) -> None:
    lines: dict[str, Counter[int]] = defaultdict(Counter)
    calls: Counter[_Call] = Counter()
    own_folders = set()
    for table, counts in _tables(folder):
        own_folders.add(Path(table.source).parent)
        real = {name: str(Path(name).resolve()) for name in {line.file for line in table.lines}}
        for line in table.lines:
            lines[real[line.file]][line.line] += max(counts[number] for number in line.counters)
        for call in table.calls:
            calls[_Call(real[call.file], call.line, call.column, call.name)] += counts[call.counter]
    # A library has many templates that one program does not use, so only the user's own count.
    for file in [f for f in lines if any(map(Path(f).is_relative_to, own_folders))]:
        for uncompiled in list(_never_compiled(file, lines[file])):
            calls[uncompiled] = lines[file][uncompiled.line] = 0
    result.line_counts = {file: dict(sorted(lines[file].items())) for file in sorted(lines)}
    _summarise(calls, result)


def _summarise(calls: Mapping[_Call, int], result: Result) -> None:
    counts = [count for lines in result.line_counts.values() for count in lines.values()]
    reached = sum(count > 0 for count in counts)
    shared = f"{COLLECTIVES / 'common'}/"
    unreached = sorted(
        (call for call, count in calls.items() if not count),
        key=lambda call: (call.file.startswith(shared), call),
    )
    named = [SyncCall(call.file, call.line, call.name) for call in unreached]
    result.coverage = Coverage(len(counts), reached, len(calls), named)
    if not counts:
        result.notes.append(
            "coverage: no kernel with counters was loaded; under wrap, the command itself must "
            "compile the kernels, so remove an earlier build first"
        )
        return
    result.notes.append(
        f"coverage: {reached} of {plural(len(counts), 'kernel line')} ran, and "
        f"{len(calls) - len(unreached)} of {plural(len(calls), 'synchronisation call')}"
    )
    for call in unreached[:_SHOWN]:
        place = f"{short_path(call.file)}:{call.line}"
        result.notes.append(f"no case reached {call.name} at {place}, so that path was not checked")
    if more := len(unreached[_SHOWN:]):
        result.notes.append(f"no case reached {more} more such calls; --json lists them all")
