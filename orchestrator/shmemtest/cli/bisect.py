"""`shmemtest bisect`."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from shmemtest import api
from shmemtest.api.outputs import PATCH
from shmemtest.cli.compiler_words import CompilingCommand
from shmemtest.cli.parameters import CaseFlags, Given, takes
from shmemtest.cli.reports import Reports
from shmemtest.core.legible import decode
from shmemtest.core.paths import short_path
from shmemtest.core.results import Cure, Finding
from shmemtest.report.text import location_line


class BisectCommand(CompilingCommand):
    operands = "[SUITE | SOURCE... [COMPILER OPTIONS] [-- ARGS]]"


def _show(cure: Cure, finding: Finding, file: Path | None, say: Callable[[str], None]) -> None:
    say("\n  ".join([f"CURED {finding.message}", *map(location_line, finding.locations)]))
    if sys.stdout.isatty():
        say(decode(cure.patch).removesuffix("\n"))
    else:
        # As bytes: the context lines must keep the source's encoding and line ends.
        sys.stdout.buffer.write(cure.patch)
    folder = [] if cure.root == Path.cwd() else ["-d", short_path(str(cure.root))]
    apply = shlex.join(["patch", "-p1", *folder])
    if file:
        say(f"your files are unchanged; to apply it: {apply} < {shlex.quote(str(file))}")
    else:
        say(f"your files are unchanged; --patch FILE saves this for `{apply}`")


@takes("bisect", CaseFlags(), api.Search, api.Settings, Reports)
def bisect(given: Given, context: typer.Context) -> None:
    """Find the fewest PipeBarrier<PIPE_ALL>() calls that cure a failure, and print a patch.

    Takes one case as `run` does, or a program as `exec` does. Works on a copy of the sources.
    """
    words, arguments = context.obj
    with given.command([*words, *arguments]) as run:
        recording, patch = run.on_terminal(), given.read(Reports).patch
        result = api.run_bisect(
            *words,
            arguments=arguments,
            search=given.read(api.Search),
            settings=given.read(api.Settings),
            recording=recording,
            **given.axes(),
        )
        if result.cure:
            if patch:
                run.write(PATCH, result.cure.patch)
            _show(result.cure, result.findings[-1], patch, recording.reporter.line)
