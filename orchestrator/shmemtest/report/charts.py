"""The geometry of the page's pictures. The template turns it into SVG."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from shmemtest.core.results import CaseResult
from shmemtest.core.units import format_bytes

WIDTH, HEIGHT = 470, 240
LEFT, RIGHT, TOP, BOTTOM = 54, 446, 12, 212
_MOST_SIZE_LABELS = 7

# For each curve: the ending of its name, and the figure that holds its time.
_CURVES = {
    "": "time_us",
    ", in place": "in_place_time_us",
    ", baseline": "baseline_time_us",
    ", MPI on the host": "mpi_time_us",
}

_Series = dict[str, dict[int, float]]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Chart:
    title: str
    curves: dict[str, list[Point]]
    x_ticks: list[Point]
    y_ticks: list[Point]


def _even_ticks(values: list[float]) -> list[float]:
    """From 0, in at most five steps of 1, 2 or 5 times a power of ten."""
    highest = max(1e-6, *values)
    power = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= highest)
    return [step * n for n in range(math.ceil(highest / step) + 1)]


def _decades(values: list[float]) -> list[float]:
    low = math.floor(math.log10(min(values)))
    return [10.0**n for n in range(low, max(low + 1, math.ceil(math.log10(max(values)))) + 1)]


def _chart(title: str, unit: str, series: _Series, logarithmic: bool) -> Chart:
    sizes = sorted({size for points in series.values() for size in points})
    low, high = math.log2(sizes[0]), math.log2(sizes[-1])
    values = [value for points in series.values() for value in points.values()]
    ticks = (_decades if logarithmic else _even_ticks)(values)
    scale: Callable[[float], float] = math.log10 if logarithmic else float

    def x(size: int) -> float:
        share = (math.log2(size) - low) / (high - low) if high > low else 0.5
        return round(LEFT + (RIGHT - LEFT) * share, 1)

    def y(value: float) -> float:
        share = (scale(value) - scale(ticks[0])) / (scale(ticks[-1]) - scale(ticks[0]))
        return round(BOTTOM - (BOTTOM - TOP) * share, 1)

    labelled = [sizes[0]]
    for size in sizes:
        if x(size) - x(labelled[-1]) >= (RIGHT - LEFT) / _MOST_SIZE_LABELS:
            labelled.append(size)
    return Chart(
        f"{title}, {unit}",
        {
            name: [
                Point(x(n), y(v), f"{format_bytes(n)}: {v:.2f} {unit}")
                for n, v in sorted(points.items())
            ]
            for name, points in series.items()
        },
        [Point(x(size), BOTTOM, format_bytes(size)) for size in labelled],
        [Point(LEFT, y(tick), f"{tick:g}") for tick in ticks],
    )


def bench_charts(cases: Sequence[CaseResult]) -> list[Chart]:
    """Bus bandwidth and latency for each operator and rank count, with a curve for each type."""
    speeds: dict[str, _Series] = defaultdict(lambda: defaultdict(dict))
    times: dict[str, _Series] = defaultdict(lambda: defaultdict(dict))
    for case in cases:
        busbw = case.figures.get("busbw_gb_s", math.nan)
        if not (case.bytes > 0 and case.time_us and 0 <= busbw * case.time_us < 1e30):
            continue
        words = case.id.partition("[")[2].rstrip("]").split(",")
        name = " ".join(word for word in words if not word.startswith(("ranks=", "count=")))
        title = f"{case.op}, {case.ranks} ranks"
        for ending, figure in _CURVES.items():
            time = (case.figures | {"time_us": case.time_us}).get(figure, 0)
            if 1e-6 < time < 1e15:
                speeds[title][name + ending][case.bytes] = busbw * case.time_us / time
                times[title][name + ending][case.bytes] = time
    return [
        chart
        for title in speeds
        for chart in (
            _chart(f"{title}: bus bandwidth", "GB/s", speeds[title], logarithmic=False),
            _chart(f"{title}: latency", "µs", times[title], logarithmic=True),
        )
    ]
