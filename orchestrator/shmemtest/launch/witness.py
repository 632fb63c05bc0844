"""Whom a launch tells what happens. Making findings of it is for others."""

from collections.abc import Collection
from typing import Protocol

from shmemtest.protocol.journal import Record
from shmemtest.protocol.waits import Hang


class Witness(Protocol):
    @property
    def has_death(self) -> bool:
        """Whether it knows of a rank's bad end."""

    def record(self, record: Record) -> None: ...

    def output(self, rank: int, text: str) -> None: ...

    def death(self, rank: int | None, code: int | None) -> None: ...

    def hang(self, hang: Hang) -> None: ...

    def silence(self, hosts: Collection[str], ranks: Collection[int]) -> None: ...

    def tick(self) -> None:
        """Called often while the ranks are waited for."""
