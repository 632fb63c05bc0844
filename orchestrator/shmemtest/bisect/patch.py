"""Puts barriers into a source's bytes, and words the change as a patch."""

import difflib
import io
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from shmemtest.bisect.statements import Place

BARRIER = b"AscendC::PipeBarrier<PIPE_ALL>();"

_REST_OF_LINE = re.compile(rb"[ \t]*(?://[^\r\n]*(?<!\\))?(?=(\r?\n))")
_INDENT = re.compile(rb"[ \t]*")


def _insert(
    source: bytes, places: Iterable[Place], after: Callable[[Place], tuple[int, bytes]]
) -> bytes:
    """Where statements end together, the places come innermost first, and so do their barriers."""
    insertions = []
    for place in places:
        insertions.append(after(place))
        if place.loop:
            insertions.append((place.loop[1], b" {"))
    pieces, copied = [], 0
    for offset, text in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [source[copied:offset], text]
        copied = offset
    return b"".join(pieces) + source[copied:]


def _on_the_same_line(place: Place) -> tuple[int, bytes]:
    return place.end, b" " + BARRIER + b" }" * bool(place.loop)


def with_barriers(source: bytes, places: Iterable[Place]) -> bytes:
    """Adds no line, so findings in the copy have the original's line numbers."""
    return _insert(source, places, _on_the_same_line)


def with_tidy_barriers(source: bytes, places: Iterable[Place]) -> bytes:
    """The same tokens as `with_barriers`, on lines of their own where the source allows."""

    def indent(offset: int) -> bytes:
        found = _INDENT.match(source, source.rfind(b"\n", 0, offset) + 1)
        return found[0] if found else b""

    def after(place: Place) -> tuple[int, bytes]:
        rest = _REST_OF_LINE.match(source, place.end)
        if not rest:
            return _on_the_same_line(place)
        text = rest[1] + indent(place.start) + BARRIER
        return rest.end(), text + (rest[1] + indent(place.loop[0]) + b"}" if place.loop else b"")

    return _insert(source, places, after)


def patch_root(places: Sequence[Place]) -> Path:
    """The folder to apply the patch in. Neither patch nor git takes a path that leaves it."""
    if all(place.file.is_relative_to(Path.cwd()) for place in places):
        return Path.cwd()
    return Path(os.path.commonpath([place.file.parent for place in places]))


def make_patch(sources: Mapping[Path, bytes], places: Sequence[Place]) -> bytes:
    lines: list[bytes] = []
    for file in dict.fromkeys(place.file for place in places):
        name = os.fsencode(file.relative_to(patch_root(places)))
        name += b"\t" * (b" " in name)
        changed = with_tidy_barriers(
            sources[file], (place for place in places if place.file == file)
        )
        old, new = (io.BytesIO(text).readlines() for text in (sources[file], changed))
        lines += difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def is_barrier_patch(content: bytes) -> bool:
    """One that adds barriers, with braces where they need them, and changes nothing else."""
    lines = [line for line in content.split(b"\n") if not line.startswith((b"--- a/", b"+++ b/"))]
    old, new = (
        b"".join(line[1:] for line in lines if line[:1] in (b" ", sign)) for sign in (b"-", b"+")
    )
    added = re.compile(re.escape(BARRIER) + rb"|[\s{}]")
    return (
        content.startswith(b"--- a/")
        and new.count(BARRIER) > old.count(BARRIER)
        and added.sub(b"", old) == added.sub(b"", new)
    )
