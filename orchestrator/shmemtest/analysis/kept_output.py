"""What a report keeps of a process's output."""

from dataclasses import dataclass

from shmemtest.core.legible import recode

# This many characters from the start, and as many from the end.
KEPT_OUTPUT = 1 << 19


@dataclass
class KeptOutput:
    head: str = ""
    tail: str = ""
    length: int = 0

    def add(self, text: str) -> None:
        room = KEPT_OUTPUT - len(self.head)
        self.head += text[:room]
        self.tail = (self.tail + text[room:])[-KEPT_OUTPUT:]
        self.length += len(text)

    def __str__(self) -> str:
        cut = self.length - len(self.head) - len(self.tail)
        gap = f"\n[{cut} characters left out]\n" if cut else ""
        return recode(self.head + gap + self.tail)
