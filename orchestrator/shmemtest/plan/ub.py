"""Rows per tile for a vector kernel that moves whole rows through queues with DataCopyPad."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from shmemtest.core.chips import QUEUE_BUFFERS_PER_POSITION, Chip
from shmemtest.core.errors import UsageError
from shmemtest.core.results import Finding
from shmemtest.core.units import plural, round_up
from shmemtest.plan.usage import Usage

_UB_ALIGNMENT = 32


@dataclass(frozen=True)
class UbPlan:
    chip: Chip
    row_bytes: int
    # How many there are at each position.
    queues: Mapping[str, int]
    buffers: int
    reserved_bytes: int = 0
    given_rows: int | None = None

    def __post_init__(self) -> None:
        if not any(self.queues.values()):
            raise UsageError("there must be at least one queue")
        if not self.chip.max_pad_block_count:
            raise UsageError(f"the {self.chip.name} has no DataCopyPad to move rows with")

    @property
    def padded_row_bytes(self) -> int:
        return round_up(self.row_bytes, _UB_ALIGNMENT)

    @property
    def tiles(self) -> int:
        return sum(self.queues.values()) * self.buffers

    @property
    def rows_that_fit(self) -> int:
        """Clear of the scratch, so that the kernel may use any vector call."""
        room = max(0, self.chip.ub_bytes - self.chip.ub_scratch_bytes - self.reserved_bytes)
        return room // (self.padded_row_bytes * self.tiles)

    @property
    def rows(self) -> int:
        """Never 0: if no row fits, one is planned, and found to overflow."""
        return self.given_rows or max(1, min(self.rows_that_fit, self.chip.max_pad_block_count))

    def usage(self) -> Usage:
        formula = (
            f"{plural(self.rows, 'row')} x {self.padded_row_bytes} B x "
            f"{plural(sum(self.queues.values()), 'queue')} x {plural(self.buffers, 'buffer')}"
        )
        if self.reserved_bytes:
            formula += f" + {self.reserved_bytes} B reserved"
        used = self.rows * self.padded_row_bytes * self.tiles + self.reserved_bytes
        return Usage("UB", used, self.chip.ub_bytes, formula)

    def findings(self) -> list[Finding]:
        return [Finding("capacity", rule, text, fix=fix) for rule, text, fix in self._faults()]

    def _faults(self) -> Iterator[tuple[str, str, str]]:
        most, fitting = self.chip.max_pad_block_count, self.rows_that_fit
        if not (usage := self.usage()).fits:
            fix = (
                f"use at most {fitting} rows" if fitting else "split the rows, or use fewer buffers"
            )
            yield "ub-overflow", usage.complaint(self.chip.name), fix
        if self.rows > most:
            text = f"{self.rows} rows are over the {self.chip.name}'s blockCount limit of {most}"
            yield "ub-block-count", text, f"use at most {most} rows"
        for position, queues in self.queues.items():
            if queues * self.buffers > QUEUE_BUFFERS_PER_POSITION:
                text = (
                    f"{position} has {queues * self.buffers} queue buffers; "
                    f"there are events for {QUEUE_BUFFERS_PER_POSITION}"
                )
                yield "ub-queue-buffers", text, "merge queues, or use fewer buffers"

    def table(self) -> list[str]:
        most = self.chip.max_pad_block_count
        limit = f"blockCount ({most})" if self.rows_that_fit > most else "UB"
        title = f"{self.chip.name}: {plural(self.rows, 'row')} per tile"
        return [title if self.given_rows else f"{title}, limited by {limit}", self.usage().row()]

    def figures(self) -> dict[str, int]:
        return {
            "tile_rows": self.rows,
            "buffer_bytes": self.rows * self.padded_row_bytes,
            "ub_bytes": self.usage().used,
        }
