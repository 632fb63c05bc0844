"""A sweep as it runs, in the columns of nccl-tests."""

from collections.abc import Sequence

from shmemtest.core.cases import Case
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.report.terminal import TerminalReporter, backend_words


class BenchReporter(TerminalReporter):
    def __init__(self, result: Result) -> None:
        super().__init__()
        self._result = result
        self._cases: dict[str, Case] = {}
        self._heading: object = None

    def expect(self, cases: Sequence[Case]) -> None:
        self._cases = {case.id: case for case in cases}

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        if case and case.figures:
            self._row(case)
        if findings or not (case and case.figures):
            super().finished(case, findings)
        else:
            self.advance()

    def _row(self, outcome: CaseResult) -> None:
        case, figures = self._cases[outcome.id], outcome.figures
        columns = [
            ("size", "(B)", 12, str(outcome.bytes)),
            ("count", "(elements)", 12, str(case.count)),
            ("type", "", 10, case.dtype),
            ("redop", "", 6, case.reduce or "none"),
            ("time", "(us)", 10, f"{outcome.time_us:.1f}"),
            ("algbw", "(GB/s)", 7, f"{figures['algbw_gb_s']:.2f}"),
            ("busbw", "(GB/s)", 7, f"{figures['busbw_gb_s']:.2f}"),
            ("#wrong", "", 7, f"{figures['wrong']:.0f}"),
            ("p50", "(us)", 10, f"{figures['p50_us']:.1f}"),
            ("p99", "(us)", 10, f"{figures['p99_us']:.1f}"),
        ]
        if "tflop_s" in figures:
            columns.append(("compute", "(TFLOP/s)", 10, f"{figures['tflop_s']:.4f}"))
        if "mpi_time_us" in figures and outcome.time_us:
            columns.append(("MPI time", "(us)", 10, f"{figures['mpi_time_us']:.1f}"))
            columns.append(
                ("vs MPI", "(speed)", 8, f"{figures['mpi_time_us'] / outcome.time_us:.2f}")
            )
        heading = case.op, case.ranks, len(columns)
        if heading != self._heading:
            self._heading = heading
            self.line(f"#\n# {case.op}, {case.ranks} ranks, {backend_words(self._result)}")
            self.line("#" + " ".join(name.rjust(width) for name, _, width, _ in columns))
            self.line("#" + " ".join(unit.rjust(width) for _, unit, width, _ in columns))
        self.line(" " + " ".join(value.rjust(width) for _, _, width, value in columns))
