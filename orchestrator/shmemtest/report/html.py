"""The report as one page, with no script and nothing to fetch."""

from collections import defaultdict
from pathlib import Path

import jinja2

from shmemtest.core.legible import visible
from shmemtest.core.results import CaseResult, Result
from shmemtest.core.units import format_bytes
from shmemtest.report import charts
from shmemtest.report.bench_table import average_bus_bandwidth, is_timed
from shmemtest.report.bringup_text import condition_words, makes
from shmemtest.report.fabric_view import HOST_COLUMNS, FabricView
from shmemtest.report.terminal import backend_words
from shmemtest.report.text import finding_title, location_line, suppressed_count, suppressed_line

_MOST_FINDINGS = 500


def _case_matrix(cases: list[CaseResult]) -> dict[str, dict[int, list[CaseResult]]]:
    matrix: dict[str, dict[int, list[CaseResult]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        matrix[case.op][case.ranks].append(case)
    return matrix


def render_html(result: Result) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "page"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"title_of": finding_title, "line_of": location_line, "size": format_bytes}
    templates.filters["condition"] = condition_words
    timed = list(filter(is_timed, result.cases))
    cases = [case for case in result.cases if case.op != "doctor"]
    findings = sorted(result.findings, key=lambda finding: finding.severity != "error")[
        :_MOST_FINDINGS
    ]
    page = templates.get_template("page.html").render(
        result=result,
        where=backend_words(result) if result.backend else "",
        findings=findings,
        suppressed_count=suppressed_count(result),
        suppressed=[
            (f.case, suppressed_line(f)) for f in result.suppressed_findings[:_MOST_FINDINGS]
        ],
        first_finding={f.case: n for n, f in reversed(list(enumerate(findings)))},
        reruns={case.id: case.rerun for case in cases},
        checks=[case for case in result.cases if case.op == "doctor"],
        cases=cases,
        matrix=_case_matrix(cases),
        rank_counts=sorted({case.ranks for case in cases}),
        view=FabricView(result),
        host_columns=HOST_COLUMNS,
        makes=makes(result.inventory),
        timed=timed,
        average=average_bus_bandwidth(timed) if timed else 0,
        charts=charts.bench_charts(timed),
        frame=charts,
    )
    return visible(page)
