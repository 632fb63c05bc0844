"""The geometry of the page's pictures. The template turns it into SVG."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from shmemtest.core.results import CaseResult
from shmemtest.core.units import format_bytes

WIDTH, HEIGHT = 440, 240
LEFT, RIGHT, TOP, BOTTOM = 44, 416, 12, 212
_MOST_SIZE_LABELS = 7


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


def _round_step(highest: float) -> float:
    """A step of 1, 2 or 5 times a power of ten that covers the range in at most five."""
    power = 10.0 ** math.floor(math.log10(highest / 5))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= highest)


def _chart(title: str, series: dict[str, dict[int, float]]) -> Chart:
    sizes = sorted({size for points in series.values() for size in points})
    low, high = math.log2(sizes[0]), math.log2(sizes[-1])
    highest = max(1e-6, *(speed for points in series.values() for speed in points.values()))
    step = _round_step(highest)
    steps = math.ceil(highest / step)

    def x(size: int) -> float:
        return round(
            LEFT + (RIGHT - LEFT) * ((math.log2(size) - low) / (high - low) if high > low else 0.5),
            1,
        )

    def y(speed: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * speed / (step * steps), 1)

    labelled = [sizes[0]]
    for size in sizes:
        if x(size) - x(labelled[-1]) >= (RIGHT - LEFT) / _MOST_SIZE_LABELS:
            labelled.append(size)
    return Chart(
        title,
        {
            name: [
                Point(x(n), y(v), f"{format_bytes(n)}: {v:.2f} GB/s")
                for n, v in sorted(points.items())
            ]
            for name, points in series.items()
        },
        [Point(x(size), BOTTOM, format_bytes(size)) for size in labelled],
        [Point(LEFT, y(step * n), f"{step * n:g}") for n in range(steps + 1)],
    )


def bandwidth_charts(cases: Sequence[CaseResult]) -> list[Chart]:
    """One chart for each operator and rank count, with a curve for each type and reduction."""
    charts: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for case in cases:
        speed = case.figures.get("algbw_gb_s", math.nan)
        if case.bytes > 0 and 0 <= speed < math.inf:
            name = " ".join(
                word for word in case.id.partition("[")[2].rstrip("]").split(",") if "=" not in word
            )
            series = charts[f"{case.op}, {case.ranks} ranks"]
            series[name][case.bytes] = speed
            if case.figures.get("mpi_time_us", 0) > 0:
                series[f"{name}, MPI on the host"][case.bytes] = (
                    case.bytes / case.figures["mpi_time_us"] / 1e3
                )
    return [_chart(title, series) for title, series in charts.items()]
