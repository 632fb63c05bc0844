"""How full one on-chip memory is."""

from dataclasses import dataclass

from shmemtest.core.units import format_bytes


@dataclass(frozen=True)
class Usage:
    memory: str
    used: int
    capacity: int
    formula: str

    @property
    def fits(self) -> bool:
        return self.used <= self.capacity

    def row(self) -> str:
        return (
            f"  {self.memory:<4}{format_bytes(self.used):>11} of {format_bytes(self.capacity):>7}"
            f"{self.used / self.capacity:>7.0%}  {self.formula}"
        )

    def complaint(self, chip_name: str) -> str:
        return (
            f"{self.memory} needs {self.used} bytes ({self.formula}); "
            f"the {chip_name} has {self.capacity}"
        )
