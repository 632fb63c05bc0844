"""The options that write files, and what each writes."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from shmemtest.api.outputs import PATCH, SUPPRESSIONS, render_suppressions
from shmemtest.cli.outcome import Output
from shmemtest.core.flags import option
from shmemtest.core.results import Result
from shmemtest.core.settings import REPORTS
from shmemtest.report import kinds
from shmemtest.report.json_report import render_json
from shmemtest.report.junit import render_junit
from shmemtest.report.lcov import render_lcov
from shmemtest.report.trace import render_trace

_CHECKERS = ("run", "exec", "wrap")


def report_file(kind: kinds.Kind, help: str, *commands: str) -> Any:
    return option(
        None, kind.option, read=Path, metavar="FILE", help=help, group=REPORTS, commands=commands
    )


def _render_html(result: Result) -> str:
    from shmemtest.report.html import render_html

    return render_html(result)


def _render_csv(result: Result) -> str:
    from shmemtest.report.bench_table import render_csv

    return render_csv(result)


def _render_sarif(result: Result) -> str:
    from shmemtest.report.sarif import render_sarif

    return render_sarif(result)


@dataclass(frozen=True, kw_only=True)
class Reports:
    json: Path | None = report_file(kinds.JSON, "Write a JSON report.")
    junit: Path | None = report_file(kinds.JUNIT, "Write a JUnit XML report.")
    html: Path | None = report_file(
        kinds.HTML,
        "Write a report as one page.",
        *(*_CHECKERS, "bisect", "bench", "bringup", "doctor", "report"),
    )
    csv: Path | None = report_file(kinds.CSV, "Write the table as CSV.", "bench")
    sarif: Path | None = report_file(kinds.SARIF, "Write a SARIF 2.1.0 report.", *_CHECKERS, "lint")
    trace: Path | None = report_file(kinds.TRACE, "Write a timeline for Perfetto.", *_CHECKERS)
    coverage: Path | None = report_file(
        kinds.COVERAGE, "Write which kernel lines ran on the CPU model, as lcov.", *_CHECKERS
    )
    write_baseline: Path | None = report_file(
        SUPPRESSIONS, "Accept today's findings, and list them in this file.", *_CHECKERS
    )
    patch: Path | None = report_file(PATCH, "Write the patch to this file too.", "bisect")
    github: bool = option(
        False,
        "--github",
        help="Print the findings as GitHub annotations.",
        group=REPORTS,
        commands=(*_CHECKERS, "lint"),
    )

    def outputs(self, renewed_by_json: Path | None = None) -> list[Output]:
        outputs = [
            Output(self.json, kinds.JSON, render_json, renewed_by_json),
            Output(self.junit, kinds.JUNIT, render_junit),
            Output(self.html, kinds.HTML, _render_html),
            Output(self.csv, kinds.CSV, _render_csv),
            Output(self.sarif, kinds.SARIF, _render_sarif),
            Output(self.trace, kinds.TRACE, render_trace),
            Output(self.coverage, kinds.COVERAGE, render_lcov),
            Output(self.patch, PATCH),
        ]
        if path := self.write_baseline:
            outputs.append(Output(path, SUPPRESSIONS, partial(render_suppressions, path), path))
        return outputs
