"""From the model's call stacks to the user's lines."""

import os
import re
from collections import defaultdict
from pathlib import Path

from shmemtest.build.tools import run_tool
from shmemtest.launch.channel import Message
from shmemtest.launch.shipping import original
from shmemtest.resources import COLLECTIVES, NATIVE
from shmemtest.results import Location

Line = tuple[str, int]

_FRAME = re.compile(r"(.*):(\d+)(?: \(discriminator \d+\))?")
_NOT_THE_USERS = (f"{NATIVE}/", "/usr/include/", "/usr/lib/")
_HELPERS = f"{COLLECTIVES}/common/"
_OFFSETS_PER_CALL = 2000


class Sites:
    def __init__(self) -> None:
        self.records: dict[int, Message] = {}
        self._lines: dict[tuple[str, int], list[Line]] = {}

    def add(self, record: Message) -> None:
        self.records[record["site"]] = record | {"module": original(record["module"])}

    def stack(self, site: int) -> list[Line]:
        """The lines that lead to the site, innermost first, without the model's own."""
        record = self.records.get(site)
        if not record:
            return []
        keys = [(record["module"], offset) for offset in record["offsets"]]
        if any(key not in self._lines for key in keys):
            self._resolve_all()
        lines = [line for key in keys for line in self._lines[key]]
        own = list(dict.fromkeys(line for line in lines if not line[0].startswith(_NOT_THE_USERS)))
        # The innermost frame of a <<<>>> is the kernel's closing brace, where its host stub is.
        return (own[1:] or own) if record["call"] == "launch" else own

    def users_stack(self, site: int) -> list[Line]:
        """Without our shared helpers too: the line to change is the one that calls them."""
        stack = self.stack(site)
        return [line for line in stack if not line[0].startswith(_HELPERS)] or stack

    def location(self, place: Message) -> Location | None:
        stack = self.users_stack(place["site"])
        if not stack:
            return None
        return Location(
            *stack[0],
            rank=place["rank"],
            core=place["core"],
            pipe=place.get("pipe") or None,
            action=place.get("action") or self.records[place["site"]]["call"],
            callers=tuple(f"{file}:{line}" for file, line in stack[1:]),
        )

    def name(self, site: int) -> str:
        stack = self.users_stack(site)
        return f"{Path(stack[0][0]).name}:{stack[0][1]}" if stack else "the host"

    def _resolve_all(self) -> None:
        wanted: dict[str, set[int]] = defaultdict(set)
        for record in self.records.values():
            module = record["module"]
            wanted[module] |= {o for o in record["offsets"] if (module, o) not in self._lines}
        for module, unsorted in wanted.items():
            offsets = sorted(unsorted)
            for start in range(0, len(offsets), _OFFSETS_PER_CALL):
                batch = map(hex, offsets[start : start + _OFFSETS_PER_CALL])
                for text in run_tool(["addr2line", "-a", "-i", "-e", module, *batch]).splitlines():
                    if re.fullmatch(r"0x[0-9a-f]+", text):
                        lines = self._lines[module, int(text, 16)] = []
                    elif (frame := _FRAME.fullmatch(text)) and int(frame[2]):
                        lines.append((os.path.normpath(frame[1]), int(frame[2])))
