"""Reads the JSON report of an earlier run, and holds a sweep's times against it."""

import json
from pathlib import Path

from pydantic import BaseModel

from shmemtest.bench.spread import is_regression
from shmemtest.core.cluster import Card, Link, Seat
from shmemtest.core.errors import UsageError
from shmemtest.core.files import MAX_REPORT_BYTES, read_limited
from shmemtest.core.results import Finding, Result


class EarlierCase(BaseModel):
    id: str
    status: str
    time_us: float | None = None
    figures: dict[str, float] = {}

    def upper_quartile(self, prefix: str = "") -> float | None:
        if prefix:
            return self.figures.get(f"{prefix}p75_us")
        # Release 0.1 kept no quartiles. Its mean is high if the run was noisy.
        return self.figures.get("p75_us") or max(self.time_us or 0, self.figures.get("p50_us", 0))


class EarlierReport(BaseModel):
    format: int
    command: str
    backend: str | None
    chip: str | None
    status: str = ""
    cases: list[EarlierCase]
    link_bytes: int | None = None
    memory_bytes: int | None = None
    ranks: list[Seat] = []
    cards: list[Card] = []
    links: list[Link] = []


def read_earlier(path: Path, command: str, result: Result) -> EarlierReport:
    content = read_limited(path, MAX_REPORT_BYTES)
    try:
        report = EarlierReport.model_validate(json.loads(content))
        if (report.format, report.command) != (1, command):
            raise ValueError
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a JSON report of `shmemtest {command}`") from error
    if (report.backend, report.chip) != (result.backend, result.chip):
        raise UsageError(
            f"{path} is from back end {report.backend} and chip {report.chip}; "
            f"this run is on {result.backend} and {result.chip}"
        )
    return report


class Baseline:
    def __init__(self, report: EarlierReport, name: str, threshold_percent: float) -> None:
        self.name, self._threshold = name, threshold_percent
        self.cases = {c.id: c for c in report.cases if c.status == "passed" and c.time_us}

    def judge(self, case_id: str, lower_quartile: float, prefix: str = "") -> Finding | None:
        """`prefix` is that of the figures to compare with."""
        earlier = self.cases.get(case_id)
        before = earlier.upper_quartile(prefix) if earlier else None
        if not before or not is_regression(lower_quartile, before, self._threshold):
            return None
        message = (
            f"{'in place, ' * bool(prefix)}three quarters of the calls take over "
            f"{lower_quartile:.1f} us, in the best of several runs. That is "
            f"{(lower_quartile / before - 1) * 100:.0f}% more than the {before:.1f} us that most "
            f"stayed under in {self.name}; the threshold is {self._threshold:g}%"
        )
        return Finding("performance", "regression", message)
