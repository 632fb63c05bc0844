"""Puts barriers into a source's bytes, and words the change as a patch."""

import difflib
import io
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from shmemtest.bisect.statements import Site

BARRIER = b"AscendC::PipeBarrier<PIPE_ALL>();"

_REST_OF_LINE = re.compile(rb"[ \t]*(?://[^\r\n]*(?<!\\))?(?=(\r?\n))")
_INDENT = re.compile(rb"[ \t]*")


def _insert(
    source: bytes, sites: Iterable[Site], after: Callable[[Site], tuple[int, bytes]]
) -> bytes:
    """Where statements end together, the sites come innermost first, and so do their barriers."""
    insertions = []
    for site in sites:
        insertions.append(after(site))
        if site.loop:
            insertions.append((site.loop[1], b" {"))
    pieces, copied = [], 0
    for offset, text in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [source[copied:offset], text]
        copied = offset
    return b"".join(pieces) + source[copied:]


def _on_the_same_line(site: Site) -> tuple[int, bytes]:
    return site.end, b" " + BARRIER + b" }" * bool(site.loop)


def with_barriers(source: bytes, sites: Iterable[Site]) -> bytes:
    """Adds no line, so findings in the copy have the original's line numbers."""
    return _insert(source, sites, _on_the_same_line)


def with_tidy_barriers(source: bytes, sites: Iterable[Site]) -> bytes:
    """The same tokens as `with_barriers`, on lines of their own where the source allows."""

    def indent(offset: int) -> bytes:
        found = _INDENT.match(source, source.rfind(b"\n", 0, offset) + 1)
        return found[0] if found else b""

    def after(site: Site) -> tuple[int, bytes]:
        rest = _REST_OF_LINE.match(source, site.end)
        if not rest:
            return _on_the_same_line(site)
        text = rest[1] + indent(site.start) + BARRIER
        return rest.end(), text + (rest[1] + indent(site.loop[0]) + b"}" if site.loop else b"")

    return _insert(source, sites, after)


def patch_root(sites: Sequence[Site]) -> Path:
    """The folder to apply the patch in. Neither patch nor git takes a path that leaves it."""
    if all(site.file.is_relative_to(Path.cwd()) for site in sites):
        return Path.cwd()
    return Path(os.path.commonpath([site.file.parent for site in sites]))


def make_patch(sources: Mapping[Path, bytes], sites: Sequence[Site]) -> bytes:
    lines: list[bytes] = []
    for file in dict.fromkeys(site.file for site in sites):
        name = os.fsencode(file.relative_to(patch_root(sites)))
        name += b"\t" * (b" " in name)
        changed = with_tidy_barriers(sources[file], (site for site in sites if site.file == file))
        old, new = (io.BytesIO(text).readlines() for text in (sources[file], changed))
        lines += difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )
