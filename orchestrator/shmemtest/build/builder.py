"""Builds the shared runtime and each target, unless the cache already has them."""

import os
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from shmemtest.build.ascend import AscendToolchain
from shmemtest.build.cache import cache_root, digest, digest_contents, publish, workspace
from shmemtest.build.cpu import CpuToolchain
from shmemtest.build.toolchain import Toolchain
from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.paths import is_inside
from shmemtest.core.resources import NATIVE
from shmemtest.core.targets import Target
from shmemtest.core.tools import CompileError, ToolFailed, run_tool, started
from shmemtest.protocol.coverage import COMPILER_OPTION

SESSION_LIBRARY = "libshmemtest_session.so"

# Called with what is being built, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]
# One source of a target.
Unit = tuple[Target, Path]


def front_end_files() -> list[Path]:
    """The Python that decides what a source compiles to."""
    package = Path(__file__).parents[1]
    files = [file for part in ("build", "cxx") for file in (package / part).glob("*.py")]
    return sorted([*files, package / "protocol" / "coverage.py"])


class Builder:
    def __init__(self, options: Options, progress: Progress) -> None:
        kind = CpuToolchain if options.backend == "cpu" else AscendToolchain
        self.toolchain: Toolchain = kind(options.chip)
        self._progress = progress
        # The real compiler's auto-sync is a build flag; the model's is a setting of the run.
        turn_off = options.backend == "ascend" and not options.auto_sync
        self._extra_flags = os.environ.get("SHMEMTEST_CXXFLAGS", "")
        self._read: dict[Unit, list[Path]] = {}
        self._flags = ["--cce-auto-sync=off"] * turn_off + self._extra_flags.split()
        self._flags += [COMPILER_OPTION] * bool(options.counters)

    @cached_property
    def runtime(self) -> Path:
        """The folder with the session library and, for the cpu back end, the model."""
        sources = sorted(path for path in NATIVE.rglob("*") if path.is_file())
        definitions = self.toolchain.cmake_definitions() | {"CMAKE_CXX_FLAGS": self._extra_flags}
        key = digest(self.toolchain.identity, definitions, digest_contents(sources))
        destination = cache_root() / f"runtime-{self.toolchain.backend}-{key}"
        if not destination.is_dir():
            with workspace(destination.name) as scratch:
                if not destination.is_dir():
                    self._build_runtime(definitions, scratch)
                    publish(scratch, scratch.glob("*.so"), destination)
        return destination

    def _build_runtime(self, definitions: dict[str, str], scratch: Path) -> None:
        # They are slow to import, and most runs find the runtime in the cache.
        import cmake
        import ninja

        what = "the CPU model" if self.toolchain.backend == "cpu" else "the session library"
        make = Path(ninja.BIN_DIR) / "ninja"
        definitions = definitions | {
            "SHMEMTEST_BACKEND": self.toolchain.backend,
            "CMAKE_CXX_COMPILER": self.toolchain.compiler,
            "CMAKE_MAKE_PROGRAM": str(make),
        }
        self._progress(what, 0, 1)
        try:
            run_tool(
                [Path(cmake.CMAKE_BIN_DIR) / "cmake", "-S", NATIVE, "-B", scratch, "-G", "Ninja"]
                + [f"-D{name}={value}" for name, value in definitions.items()]
            )
            output = []
            with started(["env", "NINJA_STATUS=[%f/%t] ", make, "-C", scratch]) as process:
                for line in process.stdout or ():
                    if step := re.match(r"\[(\d+)/(\d+)\]", line):
                        self._progress(what, int(step[1]), int(step[2]))
                    else:
                        output.append(line)
            if process.returncode:
                raise ToolFailed("".join(output))
        except ToolFailed as error:
            raise SetupError(
                f"building {what} with {self.toolchain.compiler} failed:\n{error}"
            ) from error

    def build(self, targets: Sequence[Target]) -> list[Path]:
        """Return each target's library or program."""
        runtime = self.runtime
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            units = list(dict.fromkeys((t, source) for t in targets for source in t.sources))
            objects = dict(zip(units, pool.map(self._cached_object, units), strict=True))
            stale = [unit for unit in units if not objects[unit].is_file()]
            what = ", ".join(dict.fromkeys(target.name for target, _ in stale))
            jobs = {unit: pool.submit(self._compile, unit, objects[unit]) for unit in stale}
            failures = []
            for done, (unit, job) in enumerate(jobs.items()):
                self._progress(what, done, len(jobs))
                try:
                    objects[unit] = job.result()
                except ToolFailed as error:
                    failures.append(f"{unit[0].name} does not compile:\n{error}")
            if jobs:
                self._progress(what, len(jobs), len(jobs))
            if failures:
                raise CompileError("\n".join(failures))
            links = [
                pool.submit(self._link, t, [objects[t, source] for source in t.sources], runtime)
                for t in targets
            ]
            return [link.result() for link in links]
        finally:
            pool.shutdown(cancel_futures=True)

    def files_read(self, target: Target) -> list[Path]:
        """The sources and headers that went into a target, which must have been built."""
        system = self.toolchain.system_folders()
        read = {file for source in target.sources for file in self._read[target, source]}
        return sorted(f for f in read if not is_inside(f, system))

    @cached_property
    def _recipe(self) -> str:
        front_end = digest_contents(front_end_files())
        return digest(self.toolchain.identity, self.toolchain.chip, front_end)

    def _cached_object(self, unit: Unit) -> Path:
        """The compiler is asked afresh what it would read: a new file may shadow an old one."""
        target, source = unit
        flags = [*self._flags, *target.compile_flags]
        try:
            self._read[unit] = self.toolchain.files_read(source, flags)
        except ToolFailed as error:
            raise CompileError(f"{target.name} does not compile:\n{error}") from error
        return self._object_path(unit)

    def _object_path(self, unit: Unit) -> Path:
        (target, source), read = unit, self._read[unit]
        # Without a list, nothing says that an earlier build still holds.
        contents = digest_contents(read) if read else time.time_ns()
        # Debug information names relative files from the current folder.
        base = None if all(file.is_absolute() for file in read) else Path.cwd()
        key = digest(self._recipe, self._flags, target.compile_flags, source, base, read, contents)
        return cache_root() / f"{source.stem[:40]}-{key}" / "unit.o"

    def _compile(self, unit: Unit, product: Path) -> Path:
        target, source = unit
        with workspace(product.parent.name) as scratch:
            if not product.is_file():
                began, output = time.time_ns(), scratch / product.name
                self.toolchain.compile(source, [*self._flags, *target.compile_flags], output)
                if self._object_path(unit) != product:
                    # Edited meanwhile, so the name would say nothing of what was built.
                    product = cache_root() / f"{product.parent.name}-{began}" / product.name
                publish(scratch, [output], product.parent)
        return product

    def _link(self, target: Target, objects: list[Path], runtime: Path) -> Path:
        name = f"{target.name[:40]}-{digest(target, objects, runtime)}"
        product = cache_root() / name / (target.name if target.executable else "operator.so")
        # Only the linker knows which of the user's libraries it would take, so it always runs.
        has_libraries = bool(target.link_flags or os.environ.get("LIBRARY_PATH"))
        if product.is_file() and not has_libraries:
            return product
        with workspace(name) as scratch:
            output = scratch / product.name
            try:
                self.toolchain.link(target, objects, runtime, output)
            except ToolFailed as error:
                raise CompileError(f"{target.name} does not compile:\n{error}") from error
            if has_libraries:
                product = cache_root() / f"{name}-{digest_contents([output])}" / product.name
            publish(scratch, [output], product.parent)
        return product
