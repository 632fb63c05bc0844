"""A sweep in the columns of nccl-tests: on the terminal as it runs, and as CSV."""

import csv
import io
import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.report.kinds import CSV_COLUMNS
from shmemtest.report.terminal import TerminalReporter, backend_words

_IN_PLACE = "in_place_"
_RANKS_ON_A_LINE = 8


class _Column(NamedTuple):
    name: str
    unit: str
    width: int
    value: str


def is_timed(case: CaseResult) -> bool:
    return "busbw_gb_s" in case.figures


def average_bus_bandwidth(cases: Iterable[CaseResult]) -> float:
    """Over all the sizes, out of place and in place, as nccl-tests takes it."""
    keys = ("busbw_gb_s", f"{_IN_PLACE}busbw_gb_s")
    return statistics.fmean(c.figures[key] for c in cases for key in keys if key in c.figures)


def _placed(figures: dict[str, float], prefix: str) -> list[_Column]:
    return [
        _Column(name, unit, width, f"{figures[key]:.{digits}f}" if key in figures else "N/A")
        for name, unit, width, key, digits in (
            ("time", "(us)", 10, f"{prefix}time_us", 1),
            ("algbw", "(GB/s)", 7, f"{prefix}algbw_gb_s", 2),
            ("busbw", "(GB/s)", 7, f"{prefix}busbw_gb_s", 2),
            ("#wrong", "", 7, f"{prefix}wrong", 0),
        )
    ]


def _further(figures: dict[str, float]) -> list[_Column]:
    columns = [_Column(p, "(us)", 10, f"{figures[f'{p}_us']:.1f}") for p in ("p50", "p99")]
    if "tflop_s" in figures:
        columns.append(_Column("compute", "(TFLOP/s)", 10, f"{figures['tflop_s']:.4f}"))
    if mpi := figures.get("mpi_time_us"):
        columns.append(_Column("MPI time", "(us)", 10, f"{mpi:.1f}"))
        columns.append(_Column("vs MPI", "(speed)", 8, f"{mpi / figures['time_us']:.2f}"))
    return columns


class BenchReporter(TerminalReporter):
    def __init__(self, result: Result, by_rank: bool = False) -> None:
        super().__init__()
        self._result, self._by_rank = result, by_rank
        self._heading: object = None
        self._table: list[CaseResult] = []

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        if case and is_timed(case):
            self._row(case)
        if findings or not (case and is_timed(case)):
            super().finished(case, findings)
        else:
            self.advance()

    def summarise(self, result: Result) -> None:
        self._end_table()
        super().summarise(result)

    def _row(self, case: CaseResult) -> None:
        figures = case.figures | {"time_us": max(case.time_us or 0, 0.01)}
        what = [
            _Column("size", "(B)", 12, str(case.bytes)),
            _Column("count", "(elements)", 12, f"{figures['count']:.0f}"),
            *(_Column(name, "", 9, case.labels[name]) for name in ("type", "redop", "root")),
        ]
        places = {"out-of-place": _placed(figures, ""), "in-place": _placed(figures, _IN_PLACE)}
        columns = [*what, *places["out-of-place"], *places["in-place"], *_further(figures)]
        title = f"{case.op}, {case.ranks} ranks"
        if "buffers" in case.labels:
            title += f", {case.labels['buffers']} buffers"
        if (heading := (title, len(columns))) != self._heading:
            self._end_table()
            self._heading = heading
            self.line(f"#\n# {title}, {backend_words(self._result)}")
            spans = (name.center(_width(own)) for name, own in places.items())
            self.line(f"#{' ' * _width(what)}{''.join(spans)}".rstrip())
            self.line("#" + " ".join(column.name.rjust(column.width) for column in columns))
            self.line("#" + " ".join(column.unit.rjust(column.width) for column in columns))
        self._table.append(case)
        self.line(" " + " ".join(column.value.rjust(column.width) for column in columns))
        if case.reason:
            self.line(f"# {case.reason}")
        if self._by_rank:
            self._times("time", case.rank_times_us)
            self._times("own put", case.own_put_us)

    def _times(self, title: str, times: Sequence[float]) -> None:
        for first in range(0, len(times), _RANKS_ON_A_LINE):
            own = times[first : first + _RANKS_ON_A_LINE]
            label = f"{title} (us), ranks {first}-{first + len(own) - 1}:"
            self.line(f"# {label:>34}" + "".join(f"{time:10.1f}" for time in own))

    def _end_table(self) -> None:
        if table := self._table:
            keys = ("wrong", f"{_IN_PLACE}wrong")
            wrong = sum(case.figures.get(key, 0) for case in table for key in keys)
            self.line(f"# Out of bounds values : {wrong:.0f} {'FAILED' if wrong else 'OK'}")
            self.line(f"# Avg bus bandwidth    : {average_bus_bandwidth(table):g}")
        self._table, self._heading = [], None


def _width(columns: Sequence[_Column]) -> int:
    return sum(column.width + 1 for column in columns)


def render_csv(result: Result) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, CSV_COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for case in result.cases:
        # A spreadsheet would take a name that starts with one of these for a formula.
        op = "'" * case.op.startswith(("=", "+", "-", "@", "\t", "\r")) + case.op
        figures = {k: int(v) if v == v // 1 else v for k, v in case.figures.items()}
        writer.writerow(
            {"op": op, "ranks": case.ranks, "size": case.bytes, "time_us": case.time_us}
            | {"status": case.status, "backend": result.backend, "chip": result.chip}
            | case.labels
            | figures
        )
    return text.getvalue()
