"""Bring-up's stages and tables, on the terminal."""

from collections.abc import Callable, Sequence

from shmemtest.bringup.links import Link
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.core.units import format_bytes
from shmemtest.launch.devices import DeviceRow
from shmemtest.report.terminal import TerminalReporter, backend_words

# Wider tables would wrap; the reports have every link.
_WIDEST_TABLE = 16


class BringupReporter(TerminalReporter):
    def __init__(self, result: Result) -> None:
        super().__init__()
        self._result = result

    def stage(self, name: str) -> None:
        self.hide_bar()
        self.line(name, "==")

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        if findings or not case:
            super().finished(case, findings)
            return
        remark = case.reason or ""
        if figures := case.figures:
            first, last = (
                format_bytes(int(figures[f"resident_bytes_{n}"])) for n in ("first", "last")
            )
            remark = f"{figures['rounds']:.0f} rounds; a rank's memory went from {first} to {last}"
        self.line(f"{case.id}  {remark}".rstrip(), case.status.upper())
        self.advance()

    def rank_table(self, table: Sequence[DeviceRow]) -> None:
        width = max(len("host"), *(len(row["host"]) for row in table))
        self.line(f"  rank  {'host':{width}}  logical  physical  chip")
        for row in table:
            devices = f"{row['logical_device']:7}  {row['physical_device']:8}"
            self.line(f"  {row['rank']:4}  {row['host']:{width}}  {devices}  {row['soc']}")

    def link_tables(self, links: Sequence[Link], ranks: int) -> None:
        self.hide_bar()
        self.line(f"  measured {backend_words(self._result)}; data goes from row to column")
        for operation in ("put", "get"):
            self._table(
                f"{operation} GB/s", links, ranks, lambda link, op=operation: link.gb_s.get(op)
            )
        self._table("put latency, us", links, ranks, lambda link: link.latency_us.get("put"))

    def _table(
        self, title: str, links: Sequence[Link], ranks: int, figure: Callable[..., float | None]
    ) -> None:
        if ranks > _WIDEST_TABLE:
            values = sorted(value for link in links if (value := figure(link)) is not None) or [0]
            spread = f"{values[0]:.2f} to {values[-1]:.2f}, median {values[len(values) // 2]:.2f}"
            self.line(f"  {title}: {spread}")
            return
        cells = {}
        for link in links:
            value, mark = figure(link), "*" * (link.state == "slow")
            cells[link.source, link.target] = (
                link.state.upper() if value is None else f"{mark}{value:.2f}"
            )
        self.line(f"  {title:15}" + "".join(f"{target:9}" for target in range(ranks)))
        for source in range(ranks):
            self.line(
                f"  {source:15}"
                + "".join(f"{cells.get((source, t), '-'):>9}" for t in range(ranks))
            )

    def summarise(self, result: Result) -> None:
        stages = result.sections.get("stages", {})
        if stages:
            self.hide_bar()
            self.line(
                ", ".join(f"{name} {status.replace('-', ' ')}" for name, status in stages.items()),
                "stages:",
            )
        super().summarise(result)
