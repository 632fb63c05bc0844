"""Bring-up's stages and tables, on the terminal."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence

from shmemtest.core.cluster import CARD_SPEEDS, UNKNOWN, Condition, Inventory, ranks_by_host
from shmemtest.core.reporter import Table
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.core.units import format_bytes, numbered, plural
from shmemtest.report.bench_table import is_timed
from shmemtest.report.fabric_view import HOST_COLUMNS, MOST_RANKS_IN_FULL, Cell, FabricView, Grid
from shmemtest.report.terminal import TerminalReporter, backend_words


def condition_words(condition: Condition) -> str:
    if condition == Condition():
        return UNKNOWN
    ecc = f"{condition.ecc_corrected}/{condition.ecc_uncorrected}"
    return f"{condition.health}, {condition.temperature_c} C, ECC {ecc}"


def make_words(card: Inventory) -> str:
    memory = card.memory_bytes if card.memory_bytes == UNKNOWN else format_bytes(card.memory_bytes)
    return (
        f"{card.chip}, {card.cube_cores} cube and {card.vector_cores} vector cores, "
        f"memory {memory}; driver {card.driver}, firmware {card.firmware}, CANN {card.cann}, "
        f"SHMEM {card.shmem}"
    )


def makes(inventory: Sequence[Inventory]) -> dict[str, str]:
    """Each distinct make of card and software, and the ranks that have it."""
    ranks = defaultdict(list)
    for card in inventory:
        ranks[make_words(card)].append(card.rank)
    return {words: numbered("rank", own) for words, own in ranks.items()}


def _cell_text(cell: Cell | None) -> str:
    if not cell:
        return "-"
    if cell.value is None or cell.state not in ("good", "slow", "congested"):
        return "-" if cell.state == "good" else cell.state.upper()
    return f"{'*' * (cell.state != 'good')}{cell.value:.2f}"


class BringupReporter(TerminalReporter):
    def __init__(self, result: Result, detail: Collection[str] = ()) -> None:
        """The hosts in `detail` are shown rank by rank, however many ranks there are."""
        super().__init__()
        self._result, self._detail = result, detail

    def stage(self, name: str) -> None:
        self.hide_bar()
        self.line(name, "==")

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        if findings or not case:
            super().finished(case, findings)
            return
        remark, figures = case.reason or "", case.figures
        if is_timed(case):
            remark = f"{format_bytes(case.bytes)}: bus bandwidth {figures['busbw_gb_s']:.2f} GB/s"
        elif figures:
            first, last = (
                format_bytes(int(figures[f"resident_bytes_{n}"])) for n in ("first", "last")
            )
            remark = f"{figures['rounds']:.0f} rounds; a rank's memory went from {first} to {last}"
        self.line(f"{case.id}  {remark}".rstrip(), case.status.upper())
        self.advance()

    def measured(self, table: Table) -> None:
        self.hide_bar()
        match table:
            case "inventory":
                self._inventory()
            case "cards":
                self._card_speeds([test for test in CARD_SPEEDS if test != "all_pairs"])
            case "links":
                self._links(("put", "get"))
            case "load":
                self._links(("both",))
                self._card_speeds(["all_pairs"])
            case "health":
                cards = (self._result.inventory[rank] for rank in self._ranks_shown())
                self._rows(["rank", "after"], [[c.rank, condition_words(c.after)] for c in cards])

    def summarise(self, result: Result) -> None:
        if result.stages:
            self.hide_bar()
            stages = [f"{name} {state.replace('-', ' ')}" for name, state in result.stages.items()]
            self.line(", ".join(stages), "stages:")
        super().summarise(result)

    def _ranks_shown(self) -> list[int]:
        seats = self._result.ranks
        return [s.rank for s in seats if len(seats) <= MOST_RANKS_IN_FULL or s.host in self._detail]

    def _rows(self, heading: Sequence[object], rows: Sequence[Sequence[object]]) -> None:
        texts = [[str(cell) for cell in row] for row in (heading, *rows)]
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        for row in texts if rows else ():
            self.line("  " + "  ".join(map(str.rjust, row, widths)).rstrip())

    def _inventory(self) -> None:
        seats, inventory = self._result.ranks, self._result.inventory
        self.line(f"  {plural(len(seats), 'rank')} on {plural(len(ranks_by_host(seats)), 'host')}")
        for words, ranks in makes(inventory).items():
            self.line(f"  {ranks}: {words}")
        shown = ((seats[rank], inventory[rank]) for rank in self._ranks_shown())
        self._rows(
            ["rank", "host", "logical", "physical", "PCI id", "health"],
            [
                [
                    s.rank,
                    s.host,
                    s.logical_device,
                    s.physical_device,
                    c.pci_id,
                    condition_words(c.before),
                ]
                for s, c in shown
            ],
        )

    def _card_speeds(self, tests: Sequence[str]) -> None:
        for test in tests:
            if own := [(c.gb_s[test], c.rank) for c in self._result.cards if test in c.gb_s]:
                median, (lowest, rank) = statistics.median(speed for speed, _ in own), min(own)
                self.line(
                    f"  {CARD_SPEEDS[test]}: median {median:.2f} GB/s, "
                    f"lowest {lowest:.2f} on rank {rank}"
                )

    def _links(self, tests: Collection[str]) -> None:
        view = FabricView(self._result)
        groups = (
            [view.ranks]
            if view.in_full
            else [h.ranks for h in view.hosts if h.name in self._detail]
        )
        self.line(f"  measured {backend_words(self._result)}")
        if not view.in_full and "put" in tests:
            self.line("  puts by host: the median, and in brackets the worst")
            self._rows(
                ["host", "ranks", *HOST_COLUMNS, "bad links", ""],
                [
                    [h.name, h.rank_words, *h.figures, len(h.bad), "<-" * h.blamed]
                    for h in view.hosts
                ],
            )
        elif not view.in_full:
            speeds = [link.gb_s["both"] for link in self._result.links if "both" in link.gb_s]
            median = statistics.median(speeds)
            self.line(
                f"  both directions at once: median {median:.2f} GB/s, lowest {min(speeds):.2f}"
            )
        for ranks in groups:
            for grid in view.by_rank(ranks):
                if grid.metric.test in tests:
                    self._grid(grid)

    def _grid(self, grid: Grid) -> None:
        title = f"{grid.metric.title}, from row to column"
        self.line(f"  {title}\n  {'':4}" + "".join(f"{name:>9}" for name in grid.names))
        for name, row in zip(grid.names, grid.rows, strict=True):
            self.line(f"  {name:>4}" + "".join(f"{_cell_text(cell):>9}" for cell in row))
