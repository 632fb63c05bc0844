"""When to give up on ranks that have not finished."""

import math
import time
from collections.abc import Callable
from typing import Literal

from shmemtest.protocol.waits import Limit

# What the seconds bound: a time without progress, the whole run, or nothing.
Bound = Literal["stall", "whole", "none"]


class Deadline:
    def __init__(
        self, seconds: float, bound: Bound = "stall", progress: Callable[[], object] = tuple
    ) -> None:
        """`progress` returns something else whenever the ranks have got further."""
        self.seconds, self.bound = seconds, bound
        self._progress, self._seen = progress, progress()
        self._began = self._advanced = time.monotonic()

    def renew(self) -> None:
        self._advanced = time.monotonic()

    def stalled_for(self) -> float:
        if (seen := self._progress()) != self._seen:
            self._seen = seen
            self.renew()
        return time.monotonic() - self._advanced

    def has_passed(self, grace: float = 0) -> bool:
        spent = {
            "stall": self.stalled_for(),
            "whole": time.monotonic() - self._began,
            "none": -math.inf,
        }
        return spent[self.bound] >= self.seconds + grace

    def as_limit_on(self, phase: str) -> Limit:
        return Limit(seconds=self.seconds, phase=phase, whole=self.bound == "whole")
