"""A user's whole program, from the words that name its sources and flags."""

from collections.abc import Sequence
from pathlib import Path

from shmemtest.build.command_line import CommandLine, is_built, parse_command_line
from shmemtest.core.errors import UsageError
from shmemtest.core.options import MAX_RANKS
from shmemtest.core.targets import SOURCE_SUFFIXES, Target
from shmemtest.runner.program_run import Program

_NAMING_A_PATH = ("-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-imacros")


def _check(line: CommandLine) -> None:
    unwanted = [*line.stages, *line.rules, *["-o"] * bool(line.output)]
    if unwanted := unwanted + ["-shared"] * ("-shared" in line.link_words):
        raise UsageError(
            f"{unwanted[0]}: exec builds a program and runs it, and keeps no file; "
            "to build by hand, use the bisheng of `shmemtest env`"
        )
    if not line.sources:
        raise UsageError("no source is given")
    for name in line.sources:
        if Path(name).suffix not in SOURCE_SUFFIXES:
            kinds = ", ".join(SOURCE_SUFFIXES)
            raise UsageError(
                f"{name} is not a source ({kinds}); the program's arguments go after --"
            )
    for name in (*line.sources, *line.built_inputs):
        if not Path(name).is_file():
            raise UsageError(f"there is no file {name}")


def _absolute(flags: Sequence[str]) -> list[str]:
    """So that a build means the same from any folder, and is cached as such."""
    result, remaining = [], iter(flags)
    for flag in remaining:
        option = next((name for name in _NAMING_A_PATH if flag.startswith(name)), None)
        if option:
            path = Path(flag[len(option) :] or next(remaining))
            # A header that is not here is one to be searched for.
            name = str(path.resolve() if path.exists() or len(option) == 2 else path)
            result += [option + name] if len(option) == 2 else [option, name]
        elif flag in ("-D", "-U", "-l"):
            result.append(flag + next(remaining))
        else:
            result.append(str(Path(flag).resolve()) if is_built(flag) else flag)
    return result


def make_program(
    words: Sequence[str],
    ranks: int,
    arguments: Sequence[str],
    include: Sequence[Path] | None = None,
    define: Sequence[str] | None = None,
    library_folders: Sequence[Path] | None = None,
    libraries: Sequence[str] | None = None,
) -> Program:
    """`words` are the sources, and any options that a compiler would take with them."""
    if not 1 <= ranks <= MAX_RANKS:
        raise UsageError(f"--ranks: {ranks} is not between 1 and {MAX_RANKS}")
    named = {"-I": include, "-D": define, "-L": library_folders, "-l": libraries}
    line = parse_command_line(
        [*words, *(f"{option}{value}" for option in named for value in named[option] or ())]
    )
    _check(line)
    sources = tuple(dict.fromkeys(Path(name).resolve() for name in line.sources))
    compile_flags = _absolute(line.compile_flags)
    link_flags = _absolute([word for word in line.link_words if word not in line.sources])
    run_paths = [f"-Wl,-rpath,{flag[2:]}" for flag in link_flags if flag.startswith("-L")]
    target = Target(sources[0].stem, sources, True, tuple(compile_flags), (*link_flags, *run_paths))
    return Program(target, ranks, tuple(arguments), (*line.sources, *compile_flags, *link_flags))
