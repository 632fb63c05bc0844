"""A user's whole program, from the words that name its sources and flags."""

from collections.abc import Sequence
from pathlib import Path

from shmemtest.build.toolchain import SOURCE_SUFFIXES, Target
from shmemtest.errors import UsageError
from shmemtest.options import MAX_RANKS
from shmemtest.run.program_run import Program


def _check_sources(names: Sequence[str]) -> tuple[Path, ...]:
    if not names:
        raise UsageError("no source is given")
    for name in names:
        if Path(name).suffix not in SOURCE_SUFFIXES:
            kinds = ", ".join(SOURCE_SUFFIXES)
            raise UsageError(
                f"{name} is not a source ({kinds}); the program's arguments go after --"
            )
        if not Path(name).is_file():
            raise UsageError(f"there is no file {name}")
    return tuple(dict.fromkeys(Path(name).resolve() for name in names))


def make_program(
    names: Sequence[str],
    ranks: int,
    arguments: Sequence[str],
    include: Sequence[Path] | None = None,
    define: Sequence[str] | None = None,
    library_folders: Sequence[Path] | None = None,
    libraries: Sequence[str] | None = None,
) -> Program:
    if not 1 <= ranks <= MAX_RANKS:
        raise UsageError(f"--ranks: {ranks} is not between 1 and {MAX_RANKS}")
    sources = _check_sources(names)
    compile_flags = [f"-I{folder.resolve()}" for folder in include or ()]
    compile_flags += [f"-D{macro}" for macro in define or ()]
    folders = [folder.resolve() for folder in library_folders or ()]
    link_flags = [*(f"-L{folder}" for folder in folders), *(f"-l{n}" for n in libraries or ())]
    run_paths = [f"-Wl,-rpath,{folder}" for folder in folders]
    target = Target(sources[0].stem, sources, True, tuple(compile_flags), (*link_flags, *run_paths))
    return Program(target, ranks, tuple(arguments), (*names, *compile_flags, *link_flags))
