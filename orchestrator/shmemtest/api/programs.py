"""Users' whole programs, and commands that build and run them."""

import os
from collections.abc import Sequence
from dataclasses import replace

from shmemtest.api.recording import Call, Recording
from shmemtest.core.errors import UsageError
from shmemtest.core.flags import as_list
from shmemtest.core.results import Result
from shmemtest.core.settings import PathName, Settings

DEFAULT_RANKS = 2


def run_program(
    *sources: PathName,
    ranks: int = DEFAULT_RANKS,
    arguments: Sequence[str] = (),
    include: PathName | Sequence[PathName] = (),
    define: str | Sequence[str] = (),
    library_folders: PathName | Sequence[PathName] = (),
    libraries: str | Sequence[str] = (),
    gdb: int | None = None,
    settings: Settings | None = None,
    recording: Recording | None = None,
) -> Result:
    """Do what `shmemtest exec` does. Compiler options may stand among the sources.

    Raises as `run` does.
    """
    from shmemtest.runner.program import make_program
    from shmemtest.runner.program_run import WholeProgram

    if settings and settings.devices:
        raise UsageError("a program chooses its own devices; `devices` is for operators")
    call = Call("exec", settings, recording)
    options = call.options()
    words = [os.fspath(source) for source in sources]
    named = {"-I": include, "-D": define, "-L": library_folders, "-l": libraries}
    words += [f"{flag}{value}" for flag, values in named.items() for value in as_list(values)]
    if gdb is not None:
        if not 0 <= gdb < ranks:
            raise UsageError(f"--gdb {gdb} names a rank that a run of {ranks} does not have")
        if options.placement.spans_hosts or options.schedules > 1:
            raise UsageError("--gdb needs one host and one schedule")
        words += ["-g", "-O0"]
    program = make_program(words, ranks, [str(argument) for argument in as_list(arguments)])
    return call.run(WholeProgram(replace(program, debugged=gdb)), options)


def compiler_option_takes_a_value(word: str) -> bool:
    from shmemtest.build.command_line import takes_a_value

    return takes_a_value(word)


def run_command(
    *words: PathName, settings: Settings | None = None, recording: Recording | None = None
) -> Result:
    """Do what `shmemtest wrap` does. Raises as `run` does."""
    from shmemtest.runner.command_run import WrappedCommand

    if not words or not words[0]:
        raise UsageError("no command is given")
    call = Call("wrap", settings, recording)
    call.settings = replace(call.settings, backend="cpu")
    return call.run(WrappedCommand([os.fspath(word) for word in words]), call.options())


def environment_script(settings: Settings | None = None, recording: Recording | None = None) -> str:
    """Return what `shmemtest env` prints."""
    from shmemtest.standin.installation import Installation

    call = Call("env", settings, recording)
    call.settings = replace(call.settings, backend="cpu")
    return Installation(call.options(), call.reporter.building).script()
