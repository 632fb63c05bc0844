"""Progress and verdicts: a live bar on a terminal, plain lines anywhere else."""

import sys
import time
from functools import cached_property
from typing import TYPE_CHECKING

from shmemtest.core.legible import for_terminal, recode
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.core.units import plural
from shmemtest.report.github import annotation, notice
from shmemtest.report.text import (
    explain_command,
    finding_lines,
    finding_title,
    print_error,
    suppressed_count,
    suppressed_line,
)

# Rich is slow to import, and only a terminal needs it.
if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_STYLES = {
    "PASSED": "green",
    "FAILED": "bold red",
    "FOUND": "red",
    "WARNING": "yellow",
    "SKIPPED": "yellow",
}
_BUILD_STEPS_SHOWN = 5
_OUTPUT_LINES_SHOWN = 10
_SUPPRESSED_SHOWN = 10
_LONGEST_LINE = 1 << 16


def backend_words(result: Result) -> str:
    if result.backend == "cpu":
        return f"on the CPU model of the {result.chip} (back end cpu; no NPU was used)"
    return f"on the {result.chip} (back end ascend)"


def _labelled(rank: int | None, lines: list[str]) -> list[str]:
    label = "" if rank is None else f"[rank {rank}] "
    return [label + line.removesuffix("\r") for line in lines]


class TerminalReporter(Reporter):
    def __init__(self, github: bool = False) -> None:
        self._github = github
        self._live = sys.stdout.isatty()
        self._bar: Progress | None = None
        self._bar_title = ""
        self._build_step = ("", -1)
        self._unfinished: dict[int | None, str] = {}
        self._shows_output_live = False
        self._began = time.monotonic()

    @cached_property
    def _console(self) -> "Console":
        from rich.console import Console

        return Console(soft_wrap=True, highlight=False, markup=False, emoji=False)

    def line(self, text: str, label: str = "") -> None:
        text = for_terminal(recode(text))
        if self._live:
            from rich.text import Text

            self._console.print(
                Text.assemble((label, _STYLES.get(label, "bold")), " " * bool(label), text)
            )
        else:
            print(f"{label} {text}" if label else text, flush=True)

    def _show_bar(self, title: str, done: int, total: int) -> None:
        from rich.progress import (
            BarColumn,
            MofNCompleteColumn,
            Progress,
            TextColumn,
            TimeElapsedColumn,
        )

        if not self._bar or title != self._bar_title:
            self.hide_bar()
            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                MofNCompleteColumn(),
                TimeElapsedColumn(),
            )
            self._bar, self._bar_title = (
                Progress(*columns, console=self._console, transient=True),
                title,
            )
            self._bar.add_task(title)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def hide_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def building(self, what: str, done: int, total: int) -> None:
        step = (what, done * _BUILD_STEPS_SHOWN // total)
        if self._live:
            self._show_bar(f"building {what}", done, total)
            if done == total:
                self.hide_bar()
        elif step != self._build_step and (done == 0 or total > _BUILD_STEPS_SHOWN):
            self.line(f"building {what}" + (f" [{done}/{total}]" if done else ""))
        self._build_step = step

    def starting(self, cases: int) -> None:
        if self._live:
            self._show_bar("running", 0, cases)

    def output(self, rank: int | None, text: str) -> None:
        self._shows_output_live = True
        *lines, rest = (self._unfinished.pop(rank, "") + text).split("\n")
        if len(rest) > _LONGEST_LINE:
            lines.append(rest)
        elif rest:
            self._unfinished[rank] = rest
        if lines:
            self.line("\n".join(_labelled(rank, lines)))

    def found(self, finding: Finding) -> None:
        lines = [f"{finding.case or ''}  {finding_title(finding)}".strip(), *finding_lines(finding)]
        self.line("\n  ".join(lines), "FOUND")

    def finished(self, case: CaseResult | None, findings: list[Finding]) -> None:
        for rank in list(self._unfinished):
            self.output(rank, "\n")
        if findings:
            self._show_findings(case, findings)
        elif case and not self._live:
            reason = f"  {case.reason}" if case.reason else ""
            self.line(case.id + reason, case.status.upper())
        if case:
            self.advance()

    def checked(self, check: CaseResult, findings: list[Finding]) -> None:
        text = "\n".join([finding.message for finding in findings] or [check.reason or ""])
        label = check.status.upper().replace("-", " ")
        indent = " " * (len("NOT RUN") - len(label))
        self.line(f"{indent}{check.id:15} {text}".replace("\n", "\n" + " " * 24), label)

    def advance(self) -> None:
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])

    def _show_findings(self, case: CaseResult | None, findings: list[Finding]) -> None:
        first, *rest = sorted(findings, key=lambda finding: finding.severity != "error")
        label = "FAILED" if first.severity == "error" else "WARNING"
        self.line(f"{case.id}  {finding_title(first)}" if case else finding_title(first), label)
        lines = finding_lines(first)
        for finding in rest:
            lines += [
                f"also {finding_title(finding)}",
                *(f"  {line}" for line in finding_lines(finding)),
            ]
        for rank, text in case.output.items() if case and not self._shows_output_live else ():
            lines += _labelled(rank, text.removesuffix("\n").split("\n")[-_OUTPUT_LINES_SHOWN:])
        if case and case.rerun:
            lines.append(f"rerun: {case.rerun}")
        self.line("\n".join(f"  {line}" for line in lines))

    def summarise(self, result: Result) -> None:
        self.hide_bar()
        print_error(result)
        if result.listing:
            for case in result.cases:
                self.line(case.id + (f"  skipped: {case.reason}" if case.reason else ""))
            return
        if self._github:
            notices = [*result.notes, *[suppressed_count(result)] * bool(result.suppressed)]
            for command in [*map(annotation, result.findings), *map(notice, notices)]:
                print(command)
        if not (result.cases or result.findings or result.suppressed):
            return
        failed = {case.id for case in result.cases if case.status == "failed"}
        # What was accepted may be why the case failed.
        for finding in [f for f in result.suppressed_findings if f.case in failed][
            :_SUPPRESSED_SHOWN
        ]:
            self.line(f"suppressed in {finding.case}: {suppressed_line(finding)}")
        for note in result.notes:
            self.line(f"note: {note}")
        if explain := explain_command(result.findings):
            self.line(f"more about the rules: {explain}")
        counts = [
            f"{result.count(status)} {status.replace('-', ' ')}"
            for status in ("passed", "failed", "skipped", "not-run")
            if result.count(status) or status == "passed"
        ]
        if warnings := sum(finding.severity == "warning" for finding in result.findings):
            counts.append(plural(warnings, "warning"))
        if result.suppressed:
            counts.append(suppressed_count(result))
        if result.speed and result.speed != "judged":
            counts.append(f"speed {result.speed}")
        seconds = time.monotonic() - self._began
        self.line(
            f"{', '.join(counts)} in {seconds:.1f} s, {backend_words(result)}",
            result.status.upper(),
        )
