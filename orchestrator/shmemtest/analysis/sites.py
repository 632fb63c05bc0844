"""From the model's call stacks to the user's lines."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from shmemtest.analysis.chains import Chain
from shmemtest.analysis.debug_lines import Frame, Module
from shmemtest.core.resources import NATIVE
from shmemtest.core.results import Location
from shmemtest.protocol.journal import LAUNCH_CALL, Place, Site
from shmemtest.protocol.shipping import original

Line = tuple[str, int]

_THE_MODELS_OR_SYSTEMS = re.compile(
    rf"{re.escape(str(NATIVE))}/|/usr/(include|lib)/|.*/include/c\+\+/|.*/lib/clang/|.*/ziglang/"
)
# Bisect builds a copy in which every line keeps its number.
_BISECTS_COPY = re.compile(r"^.*/shmemtest-bisect-[^/]+(?=/)")
# A hang can have a site for each core. Past this many they are not compared with one another.
_MOST_COMPARED = 32


@lru_cache(maxsize=4096)
def _is_hidden(file: str) -> bool:
    return any(map(_THE_MODELS_OR_SYSTEMS.match, (file, os.path.realpath(file))))


def _short(frame: Frame) -> str:
    return f"{Path(frame.file).name}:{frame.line}"


def _long(frames: Iterable[Frame]) -> tuple[str, ...]:
    return tuple(f"{frame.file}:{frame.line}" for frame in frames)


class Sites:
    """Methods that take `beside` tell a site from those others, the finding's other places."""

    def __init__(self) -> None:
        self.records: dict[int, Site] = {}
        # A stack comes in parts, each within one module.
        self._parts: dict[int, dict[int, tuple[Module, list[int]]]] = {}
        self._chains: dict[int, Chain] = {}
        self._modules: dict[str, tuple[object, Module]] = {}

    def add(self, record: Site) -> None:
        site, module = record.site, self._module(original(record.module))
        module.expect(record.offsets)
        self.records[site] = record
        part, parts = (module, record.offsets), self._parts.setdefault(site, {})
        if parts.get(record.part) != part:
            parts[record.part] = part
            self._chains.pop(site, None)

    def _module(self, path: str) -> Module:
        known = self._modules.get(path)
        build = known[0] if known else None
        with suppress(OSError):
            status = os.stat(path)  # noqa: PTH116 - making a Path would take longer than the call.
            build = status.st_ino, status.st_mtime_ns
        if not known or known[0] != build:
            known = self._modules[path] = build, Module(path)
        return known[1]

    def _chain(self, site: int) -> Chain:
        if site not in self._chains:
            frames = {
                (file, frame.line): frame._replace(file=file)
                for _, (module, offsets) in sorted(self._parts.get(site, {}).items())
                for offset in offsets
                for frame in module.frames(offset)
                if not _is_hidden(file := _BISECTS_COPY.sub("", frame.file))
            }
            shown = tuple(frames.values())
            # The innermost frame of a <<<>>> is the kernel's closing brace, where its host stub is.
            if len(shown) > 1 and self.records[site].call == LAUNCH_CALL:
                shown = shown[1:]
            self._chains[site] = Chain(shown)
        return self._chains[site]

    def _others(self, site: int, beside: Iterable[int]) -> list[Chain]:
        others = [self._chain(other) for other in dict.fromkeys(beside) if other != site]
        return [chain for chain in others if chain.frames][:_MOST_COMPARED]

    def _lead(self, site: int, beside: Iterable[int]) -> int:
        chain = self._chain(site)
        return max([chain.own[0], *map(chain.lead_beside, self._others(site, beside))])

    def stack(self, site: int) -> list[Line]:
        """The lines that lead to the site, innermost first, without the model's own."""
        return [(frame.file, frame.line) for frame in self._chain(site).frames]

    def location(self, place: Place, beside: Iterable[int] = ()) -> Location | None:
        site = place.site
        frames = self._chain(site).frames
        if not frames:
            return None
        lead = self._lead(site, beside)
        return Location(
            frames[lead].file,
            frames[lead].line,
            rank=place.rank,
            core=place.core,
            pipe=place.pipe or None,
            action=place.action or self.records[site].call,
            callers=_long(frames[lead + 1 :]),
            callees=_long(reversed(frames[:lead])),
        )

    def name(self, site: int, beside: Iterable[int] = ()) -> str:
        chain, beside = self._chain(site), list(beside)
        if not chain.frames:
            return "the host"
        lead = chain.frames[self._lead(site, beside)]
        for other in self._others(site, beside):
            same_lead = other.frames[other.lead_beside(chain)][:2] == lead[:2]
            if same_lead and (frame := chain.parts_from(other)):
                return f"{_short(lead)} (by way of {_short(frame)})"
        return _short(lead)
