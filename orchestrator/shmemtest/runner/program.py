"""A user's whole program, from the words that name its sources and flags."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shmemtest.build.command_line import CommandLine, is_built, parse_command_line
from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options
from shmemtest.core.paths import is_there, real_path
from shmemtest.core.targets import SOURCE_SUFFIXES, Target
from shmemtest.core.tools import run_tool
from shmemtest.launch.debugger import under_gdb
from shmemtest.standin.installation import CANN_LIBRARIES, SHMEM_LIBRARIES

_NAMING_A_PATH = ("-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-imacros")
_PLACEHOLDER = re.compile(r"\{(ranks|rank|ipport)\}")


@dataclass(frozen=True)
class Program:
    target: Target
    ranks: int
    arguments: tuple[str, ...]
    # What follows `shmemtest exec` to build it again.
    build_words: tuple[str, ...] = ()
    # The rank that runs under gdb.
    debugged: int | None = None

    def rerun_command(self, options: Options, seed: int) -> str:
        words = [
            "--ranks",
            str(self.ranks),
            *self.build_words,
            *options.rerun_arguments(seed, "exec"),
        ]
        return shlex.join(
            ["shmemtest", "exec", *words, *["--"] * bool(self.arguments), *self.arguments]
        )

    def command(self, executable: Path, address: str, rank: int) -> list[str]:
        values = {"ranks": str(self.ranks), "rank": str(rank), "ipport": address}
        filled = (_PLACEHOLDER.sub(lambda match: values[match[1]], w) for w in self.arguments)
        words = [str(executable), *filled]
        return under_gdb(words) if rank == self.debugged else words

    def for_the_model(self) -> "Program":
        """Without the libraries of CANN and SHMEM, all of which the model is."""
        replaced = {f"-l{name}" for name in (*CANN_LIBRARIES, *SHMEM_LIBRARIES)}
        flags = tuple(flag for flag in self.target.link_flags if flag not in replaced)
        return replace(self, target=replace(self.target, link_flags=flags))

    def forks_its_ranks(self, executable: Path) -> bool:
        if any("{rank}" in argument for argument in self.arguments):
            return False
        return bool(re.search(r"\bU fork\b", run_tool(["nm", "--undefined-only", executable])))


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
        if not is_there(Path(name)) or not Path(name).is_file():
            raise UsageError(f"there is no file {name}")


def _absolute(flags: Sequence[str]) -> list[str]:
    """So that a build means the same from any folder, and is cached as such."""
    result, remaining = [], iter(flags)
    for flag in remaining:
        option = next((name for name in _NAMING_A_PATH if flag.startswith(name)), None)
        if option:
            path = Path(flag[len(option) :] or next(remaining))
            # A header that is not here is one to be searched for.
            name = str(real_path(path) if is_there(path) or len(option) == 2 else path)
            result += [option + name] if len(option) == 2 else [option, name]
        elif flag in ("-D", "-U", "-l"):
            result.append(flag + next(remaining))
        else:
            result.append(str(real_path(flag)) if is_built(flag) else flag)
    return result


def make_program(words: Sequence[str], ranks: int, arguments: Sequence[str]) -> Program:
    """`words` are the sources, and any options that a compiler would take with them."""
    line = parse_command_line(words)
    _check(line)
    sources = tuple(dict.fromkeys(Path(name).resolve() for name in line.sources))
    compile_flags = _absolute(line.compile_flags)
    link_flags = _absolute([word for word in line.link_words if word not in line.sources])
    run_paths = [f"-Wl,-rpath,{flag[2:]}" for flag in link_flags if flag.startswith("-L")]
    target = Target(sources[0].stem, sources, True, tuple(compile_flags), (*link_flags, *run_paths))
    return Program(target, ranks, tuple(arguments), (*line.sources, *compile_flags, *link_flags))
