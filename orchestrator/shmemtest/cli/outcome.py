"""The wrapper around every command: errors become exit codes, and reports are always written."""

import shlex
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

import typer

from shmemtest.api import Recording
from shmemtest.api.outputs import SUPPRESSIONS
from shmemtest.cli.streams import guard_streams
from shmemtest.core.errors import CommandError, ExitCode, Interrupted
from shmemtest.core.legible import for_terminal, recode
from shmemtest.core.paths import is_inside, real_path
from shmemtest.core.results import Result
from shmemtest.report import kinds
from shmemtest.report.context import complete
from shmemtest.report.destination import Destination, PathName, same_file
from shmemtest.report.text import print_error

if TYPE_CHECKING:
    from shmemtest.report.terminal import TerminalReporter


_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class Output:
    """One output option, given or not."""

    path: Path | None
    kind: kinds.Kind
    # Called as the command ends. Without it, the command provides one or writes the file itself.
    render: Callable[[Result], str] | None = None
    # An input that this output may renew, which only a run that passes does.
    baseline: Path | None = None


def _on_stop_signals(action: Callable[[int, FrameType | None], None] | int) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, action)


def _interrupt(number: int, _frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the clean-up or the reports short.
    _on_stop_signals(signal.SIG_IGN)
    raise Interrupted(number)


class Invocation:
    """One use of a command: the result to fill in, and what to do with it at the end."""

    def __init__(self, name: str, github: bool = False) -> None:
        self.result = Result(name, command_line=recode(shlex.join(["shmemtest", *sys.argv[1:]])))
        self._github = github
        self.summarise: Callable[[Result], None] = print_error
        self._outputs: dict[Destination, Output] = {}

    @contextmanager
    def recording_errors(self) -> Iterator[None]:
        try:
            yield
        except (CommandError, Interrupted) as error:
            self.result.stop(str(error), error.exit_code)
        except OSError as error:
            # A full disk or a forbidden folder can stop any step, and the reports are still due.
            where = f"{error.filename}: " if error.filename else ""
            self.result.stop(f"{where}{error.strerror or error}", ExitCode.ENVIRONMENT)

    def add_outputs(self, outputs: Iterable[Output], inputs: Iterable[PathName | None]) -> None:
        """Refuse, in the result, those that would destroy a file. The others are still written."""
        given = {Destination(out.path, out.kind): out for out in outputs if out.path}
        read = [name for name in inputs if name]
        for place, output in given.items():
            renews = output.baseline and same_file(place.path, output.baseline)
            baselines = [other.baseline for other in given.values() if other.baseline]
            with self.recording_errors():
                for other in () if place.is_stream else given:
                    if other != place and same_file(place.path, other.path):
                        place.refuse(f"{other.kind.option} names the same file")
                    if is_inside(place.path.absolute(), [real_path(other.path)]):
                        place.refuse(f"{other.kind.option} names its folder as a file")
                place.check([] if renews else [*read, *baselines])
                self._outputs[place] = output if renews else replace(output, baseline=None)

    def on_terminal(
        self, reporter: "TerminalReporter | None" = None, summary: bool = True
    ) -> Recording:
        """Have the API print as it goes, and keep what the outputs need."""
        from shmemtest.report.terminal import TerminalReporter

        reporter = reporter or TerminalReporter(self._github)
        if summary:
            self.summarise = reporter.summarise
        paths = {place.kind: place.path for place in self._outputs}
        return Recording(
            self.result,
            reporter,
            kinds.TRACE in paths,
            paths.get(SUPPRESSIONS),
            kinds.COVERAGE in paths,
        )

    def write(self, kind: kinds.Kind, content: bytes) -> None:
        """Write an output that has no renderer, now."""
        next(place for place in self._outputs if place.kind == kind).write(content)

    def provide(self, kind: kinds.Kind, render: Callable[[Result], str]) -> None:
        """Give an output its renderer, if the user has asked for that output."""
        for place, output in self._outputs.items():
            if place.kind == kind:
                self._outputs[place] = replace(output, render=render)

    def finish(self, check_stdout: Callable[[], None]) -> None:
        """Write the outputs and print the verdict. Either may fail, which changes the verdict."""
        result = self.result
        if self._outputs:
            complete(result)
        with self.recording_errors():
            check_stdout()
        baselines = [place for place, output in self._outputs.items() if output.baseline]
        reports = [place for place in self._outputs if place not in baselines]
        baselines = list(filter(self._may_renew, baselines))

        reported = result.error
        files = [place for place in reports if not place.is_stream and self._write(place)]
        for place in baselines if result.error == reported else ():
            if self._write(place) and place.kind != kinds.JSON:
                print(for_terminal(f"wrote {place.path}"))
        for place in reports:
            if place.is_stream:
                self._write(place)

        told = result.error
        self.summarise(result)
        with self.recording_errors():
            check_stdout()
        if result.error != told:
            print_error(replace(result, error=(result.error or "").removeprefix(f"{told}\n")))
        # No report may say that the command passed when it has failed since.
        for place in files if result.error != reported else ():
            self._write(place)

    def _may_renew(self, baseline: Destination) -> bool:
        status = self.result.status
        if status != "passed" and baseline.path.is_file() and baseline.path.stat().st_size:
            self.result.notes.append(f"the run did not pass, so {baseline.path} is as it was")
            return False
        return status in ("passed", "failed")

    def _write(self, place: Destination) -> bool:
        render, written = self._outputs[place].render, False
        if render:
            with self.recording_errors():
                content = render(self.result).encode("utf-8", "backslashreplace")
                # A pipe that nobody reads waits for ever, so Ctrl-C must work there.
                _on_stop_signals(_interrupt if place.is_stream else signal.SIG_IGN)
                place.write(content)
                written = True
            _on_stop_signals(signal.SIG_IGN)
        return written


@contextmanager
def command(
    name: str,
    outputs: Sequence[Output],
    inputs: Iterable[PathName | None] = (),
    github: bool = False,
) -> Iterator[Invocation]:
    """However the body ends, write the reports, print the verdict and exit.

    No output may replace one of the `inputs`, even if that is an earlier report.
    """
    invocation, stdout = Invocation(name, github), guard_streams()

    def check_stdout() -> None:
        sys.stdout.flush()
        stdout.raise_failure()

    def finish() -> typer.Exit:
        _on_stop_signals(signal.SIG_IGN)
        stdout.stops = False
        invocation.finish(check_stdout)
        return typer.Exit(int(invocation.result.exit_code))

    invocation.add_outputs(outputs, inputs)
    if invocation.result.error:
        raise finish()
    with invocation.recording_errors():
        _on_stop_signals(_interrupt)
        stdout.stops = True
        yield invocation
        _on_stop_signals(signal.SIG_IGN)
    raise finish()
