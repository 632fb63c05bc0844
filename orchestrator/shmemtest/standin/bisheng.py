"""Plays `bisheng` and `ccec`: takes the real command line, and builds for the CPU model."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from shmemtest.build.ascend import STAND_IN_MARK
from shmemtest.build.command_line import CommandLine, parse_command_line
from shmemtest.build.compiler import ZIG, Compiler
from shmemtest.build.flags import chip_named_by
from shmemtest.core.chips import find_chip
from shmemtest.core.errors import CommandError, UsageError
from shmemtest.core.resources import NATIVE
from shmemtest.core.tools import ToolFailed, run_tool
from shmemtest.protocol.coverage import COMPILER_OPTION, FOLDER_VARIABLE
from shmemtest.protocol.journal import RefusedSource
from shmemtest.protocol.wire import encode
from shmemtest.standin.origin import Origin, model_version, record_origin

# Projects choose their flags by the date. From this one on, the real compiler takes -xasc.
_VERSION = f"bisheng {STAND_IN_MARK}: builds for the CPU model, with the options of 2026-03-27"
_QUESTIONS = ("-print-", "--print-", "-dumpversion", "-dumpfullversion", "-dumpmachine")
_ASCEND_C = ("-xasc", "-xcce", "--asc-aicore-lang", "--cce-aicore-lang")
_SYSTEM = ("/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/")
_CMAKE_PROBES = ("CMakeScratch", "CMakeTmp")
# A source tree of the SHMEM library has these.
_SHMEM_TREE = ("include/shmem.h", "src/host", "src/device", "src/host_device")


def _is_part_of_shmem(source: Path) -> bool:
    """The model is that library, so a tree that builds its own gets the model in its place."""
    return any(
        folder.name == "src" and all((folder.parent / part).exists() for part in _SHMEM_TREE)
        for folder in source.resolve().parents
    )


def _escaped(name: str) -> str:
    return name.replace("$", "$$").replace("#", "\\#").replace(" ", "\\ ")


def _tell_wrap(source: Path) -> None:
    """A source that needs HCCL does not compile here, and `wrap` can name that as the cause."""
    journal = os.environ.get("SHMEMTEST_MODEL_JOURNAL")
    if journal and not set(_CMAKE_PROBES) & set(Path.cwd().parts):
        record = RefusedSource(pid=os.getpid(), path=str(source.resolve()))
        with suppress(OSError), Path(journal).open("ab") as pipe:
            pipe.write(encode(record))


class _Driver:
    def __init__(self, line: CommandLine, libraries: Path, chip: str, scratch: Path) -> None:
        self._line, self._libraries, self._scratch = line, libraries, scratch
        self._named_chip = chip_named_by(line.compile_flags)
        self._chip = self._named_chip or find_chip(chip)
        self._compiler = Compiler(self._chip)

    def run(self) -> int:
        line = self._line
        if any(flag.startswith(_QUESTIONS) for flag in line.compile_flags):
            return subprocess.call([self._compiler.cxx, *line.compile_flags])
        if not line.sources and (line.stages or not line.built_inputs):
            raise UsageError("no input files")
        if "-S" in line.stages:
            raise UsageError("-S: the model has no assembly code for a card")
        if line.stages and line.output and len(line.sources) > 1:
            raise UsageError("-o names one file, but there are several sources")
        for path in filter(
            Path.exists, map(Path, [*filter(None, [line.output]), *line.rules.get("-MF", ())])
        ):
            if any(Path(name).is_file() and path.samefile(name) for name in line.sources):
                raise UsageError(f"the output {path} is the source itself")
        if not line.stages:
            objects = {
                name: self._compile(name, self._scratch / f"{index}.o")
                for index, name in enumerate(line.sources)
            }
            return self._link([str(objects.get(word, word)) for word in line.link_words])
        for name in line.sources:
            self._stop_early(name)
        return 0

    def _stop_early(self, name: str) -> None:
        line, default = self._line, Path(name).with_suffix(".o").name
        if line.stages & {"-M", "-MM"}:
            source, flags = self._source(name)
            rule = self._rule(default, self._compiler.files_read(source, flags))
            self._emit(rule, line.rules.get("-MF", [line.output])[-1])
        elif "-E" in line.stages:
            self._emit(self._compiler.preprocess(*self._source(name)), line.output)
        elif "-fsyntax-only" in line.stages:
            self._compile(name, self._scratch / "unused.o")
        else:
            self._compile(name, Path(line.output or default))

    @staticmethod
    def _emit(text: str, destination: str | None) -> None:
        data = text.encode(errors="surrogateescape")
        if destination in (None, "-"):
            sys.stdout.buffer.write(data)
        else:
            Path(str(destination)).write_bytes(data)

    def _is_ascend_c(self, name: str) -> bool:
        flags = " ".join(self._line.compile_flags).replace("-x ", "-x").split()
        if languages := [flag for flag in flags if flag.startswith(("-x", *_ASCEND_C))]:
            return languages[-1] in _ASCEND_C
        return name.endswith((".asc", ".cce")) or bool(self._named_chip and name[-2:] != ".c")

    def _source(self, name: str) -> tuple[Path, list[str]]:
        """The file to compile, and its flags."""
        source, flags = Path(name), self._line.compile_flags
        if name == "-":
            source = self._scratch / "stdin"
            source.write_bytes(sys.stdin.buffer.read())
        elif not source.exists():
            raise UsageError(f"there is no file {name}")
        elif _is_part_of_shmem(source):
            source = self._scratch / "replaced.cpp"
            source.touch()
            return source, ["-xc++"]
        # As with the real compiler, a .cpp file is plain C++ unless a flag says otherwise.
        is_plain = not self._is_ascend_c(name) and source.suffix != ".c"
        return source, ["-xc++"] * is_plain + flags

    def _compile(self, name: str, output: Path) -> Path:
        line, (source, flags) = self._line, self._source(name)
        built = self._scratch / "object.o"
        flags = [*flags, *[COMPILER_OPTION] * bool(os.environ.get(FOLDER_VARIABLE))]
        try:
            compiled = self._compiler.compile(source, flags, built)
        except ToolFailed:
            _tell_wrap(source)
            raise
        sys.stderr.write(compiled.warnings)
        read = [Path(name)] * (name != "-") + compiled.inputs[1:]
        if source == Path(name):
            paths = [str(path.resolve()) for path in read[1:]]
            model = model_version() if any(p.startswith(f"{NATIVE}/") for p in paths) else None
            not_users = (*_SYSTEM, f"{NATIVE}/", f"{ZIG.resolve()}/")
            headers = tuple(p for p in paths if not p.startswith(not_users))
            chip = self._chip.name if self._is_ascend_c(name) else None
            objcopy = run_tool([self._compiler.cxx, "-print-prog-name=objcopy"]).strip()
            record_origin(objcopy, built, Origin(str(source.resolve()), headers, chip, model))
        output.write_bytes(built.read_bytes())
        if line.rules.keys() & {"-MD", "-MMD"}:
            target = Path(line.output or Path(name).with_suffix(".o").name)
            depfile = line.rules.get("-MF", [str(target.with_suffix(".d"))])[-1]
            self._emit(self._rule(str(target), read), depfile)
        return output

    def _rule(self, default_target: str, read: list[Path]) -> str:
        rules = self._line.rules
        targets = [*rules.get("-MT", ()), *map(_escaped, rules.get("-MQ", ()))]
        names = [_escaped(str(path)) for path in read]
        if "-MMD" in rules or "-MM" in self._line.stages:
            names = [name for name in names if not name.startswith(_SYSTEM)]
        head = " ".join(targets) or _escaped(default_target)
        phony = [f"{name}:\n" for name in names[1:] if "-MP" in rules]
        return "".join([" \\\n  ".join([f"{head}:", *names]), "\n", *phony])

    def _link(self, words: list[str]) -> int:
        line = self._line
        # A library always brings the model, since it may be SHMEM itself with nothing in it.
        need = "--no-as-needed" if "-shared" in words else "--as-needed"
        model = [
            *(f"-L{self._libraries}", "-Xlinker", f"-rpath={self._libraries}"),
            *(f"-Wl,{need}", "-lshmemtest_model", "-pthread"),
        ]
        # CMake reads the linker's folders from what -v prints.
        command = [self._compiler.cxx, *["-v"] * line.verbose, *words, "-o", line.output or "a.out"]
        return subprocess.call(command + model * ("-r" not in words))


def main() -> int:
    libraries, chip, *words = sys.argv[1:]
    try:
        line = parse_command_line(words)
        if line.verbose:
            print(_VERSION, file=sys.stdout if "--version" in words else sys.stderr, flush=True)
            if not line.link_words:
                return 0
        with tempfile.TemporaryDirectory() as scratch:
            return _Driver(line, Path(libraries), chip, Path(scratch)).run()
    except ToolFailed as failure:
        print(failure.output.rstrip(), file=sys.stderr)
    except (CommandError, OSError) as error:
        print(f"bisheng: error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


if __name__ == "__main__":
    sys.exit(main())
