"""Precompiles the system and model headers that a source starts with, which take most of a pass."""

import re
from itertools import pairwise
from pathlib import Path

from shmemtest.build.cache import cache_root, digest, workspace
from shmemtest.core.tools import Command, ToolFailed, run_tool

_MARKER = re.compile(r'^(# \d+ "(?:[^"\\\n]|\\.)*")([ \d]*)$', re.MULTILINE)
_USERS_TEXT = re.compile(r"^(?!#pragma clang force_cuda_host_device).*\S", re.MULTILINE)


def _split(text: str) -> tuple[str, str]:
    """The headers' text, free of the user's file names, and the rest with every line marker."""
    markers = list(_MARKER.finditer(text))
    headers, kept = [], []
    for marker, following in pairwise(markers):
        own = text[marker.end() : following.start()]
        if "3" in marker[2]:
            headers += [marker[1], " 3", own]
        elif _USERS_TEXT.search(own):
            break
        else:
            headers.append(own.lstrip("\n"))
        kept.append(marker[0] + "\n")
    return "".join(headers), "".join(kept) + text[markers[len(kept)].start() :]


def with_preamble(clang: Command, text: str) -> tuple[list[object], str]:
    """Return the options that stand for the start of the prepared text, and the rest of it."""
    headers, rest = _split(text)
    version = Path(str(clang[0])).stat().st_size
    folder = cache_root() / f"preamble-{digest(version, [str(word) for word in clang], headers)}"
    source, precompiled = folder / "headers.ii", folder / "headers.pch"
    if not precompiled.is_file():
        with workspace(folder.name):
            if not folder.is_dir():
                # Many are seen only once, and would not repay the time and the space.
                folder.mkdir()
                return [], text
            if not precompiled.is_file():
                source.write_bytes(headers.encode("latin-1"))
                options = ["-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp"]
                try:
                    run_tool([*clang, *options, source, "-o", precompiled])
                except ToolFailed:
                    # They need not be complete: one may end inside a namespace.
                    return [], text
    return ["-Xclang", "-include-pch", "-Xclang", precompiled], rest
