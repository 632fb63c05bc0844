"""Holds a sweep against the JSON report of an earlier one."""

import json
from pathlib import Path

from shmemtest.core.errors import UsageError
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.report.json_report import FORMAT

MAX_FILE_BYTES = 256 << 20


class Baseline:
    def __init__(self, path: Path, threshold_percent: float, result: Result) -> None:
        self.path, self._threshold = path, threshold_percent
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise UsageError(f"{path} is larger than 256 MiB")
            report = json.loads(path.read_bytes())
            if report["format"] != FORMAT or report["command"] != "bench":
                raise ValueError
            self.times = {
                c["id"]: float(c["time_us"]) for c in report["cases"] if c["status"] == "passed"
            }
            origin = report["backend"], report["chip"]
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise UsageError(f"{path} is not a JSON report of `shmemtest bench`") from error
        if origin != (result.backend, result.chip):
            raise UsageError(
                f"{path} is from back end {origin[0]} and chip {origin[1]}; "
                f"this run is on {result.backend} and {result.chip}"
            )

    def judge(self, outcome: CaseResult) -> Finding | None:
        before = self.times.get(outcome.id)
        if not before or not outcome.time_us:
            return None
        slower = (outcome.time_us / before - 1) * 100
        if slower <= self._threshold:
            return None
        message = (
            f"{outcome.time_us:.1f} us is {slower:.0f}% slower than the {before:.1f} us in "
            f"{self.path}; the threshold is {self._threshold:g}%"
        )
        return Finding("wrong-value", "regression", message)
