"""From an offset in a program or library to its source lines, by addr2line."""

import os
import re
import subprocess
import weakref
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

_LINE = re.compile(r"(.*):(\d+)(?: \(discriminator \d+\))?")
_ADDRESS = re.compile(r"^0x([0-9a-f]+)\n", re.MULTILINE)
_BRACKETS = re.compile(r"<[^<>]*>|\([^()]*\)")


class Frame(NamedTuple):
    file: str
    line: int
    # Without template arguments or parameters. Empty if it is a lambda, or not known.
    function: str


def _plain_name(function: str) -> str:
    if function == "??" or "operator()" in function:
        return ""
    while (shorter := _BRACKETS.sub("", function)) != function:
        function = shorter
    return "".join(function.removesuffix(" const").split()[-1:])


class Module:
    """One build of a program or library. It is held open: a script may delete or replace it."""

    def __init__(self, path: str) -> None:
        self.path = self._readable = path
        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY)
            weakref.finalize(self, os.close, descriptor)
            self._readable = f"/proc/{os.getpid()}/fd/{descriptor}"
        self._frames: dict[int, list[Frame]] = {}
        self._wanted: set[int] = set()

    def expect(self, offsets: Iterable[int]) -> None:
        """These are looked up together with the next one that is asked for."""
        self._wanted.update(offset for offset in offsets if offset not in self._frames)

    def frames(self, offset: int) -> list[Frame]:
        """Innermost first; more than one where calls were inlined, and none without -g."""
        if offset not in self._frames:
            self._look_up(sorted(self._wanted | {offset}))
            self._wanted.clear()
        return self._frames[offset]

    def _look_up(self, offsets: list[int]) -> None:
        answer = b""
        with suppress(OSError):
            answer = subprocess.run(
                ["addr2line", "-a", "-i", "-f", "-C", "-e", self._readable],
                input="".join(f"{offset:#x}\n" for offset in offsets).encode(),
                capture_output=True,
                check=False,
            ).stdout
        self._frames |= {offset: [] for offset in offsets}
        _, *parts = _ADDRESS.split(os.fsdecode(answer))
        for address, text in zip(parts[::2], parts[1::2], strict=True):
            lines = text.split("\n")
            self._frames[int(address, 16)] = [
                Frame(os.path.normpath(found[1]), int(found[2]), _plain_name(function))
                for function, place in zip(lines[::2], lines[1::2], strict=False)
                if (found := _LINE.fullmatch(place)) and int(found[2])
            ]
