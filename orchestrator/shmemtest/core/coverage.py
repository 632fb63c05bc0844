"""What a run's cases reached of its kernels."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SyncCall:
    file: str
    line: int
    name: str


@dataclass(frozen=True)
class Coverage:
    lines: int
    lines_reached: int
    sync_calls: int
    unreached_sync_calls: list[SyncCall]
