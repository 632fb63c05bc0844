"""Builds the shared runtime and each target, unless the cache already has them."""

import json
import os
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import cmake
import ninja

from shmemtest.build.ascend import AscendToolchain
from shmemtest.build.cache import cache_root, digest, digest_contents, publish, workspace
from shmemtest.build.cpu import CpuToolchain
from shmemtest.build.toolchain import Target, Toolchain
from shmemtest.build.tools import CompileError, ToolFailed, run_tool, started
from shmemtest.errors import SetupError
from shmemtest.options import Options
from shmemtest.resources import NATIVE

SESSION_LIBRARY = "libshmemtest_session.so"

# Called with what is being built, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]


def _prerequisites(depfile: Path) -> list[str]:
    rule = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\.|\S)+", rule)
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


class Builder:
    def __init__(self, options: Options, progress: Progress) -> None:
        kind = CpuToolchain if options.backend == "cpu" else AscendToolchain
        self.toolchain: Toolchain = kind(options.chip)
        self._progress = progress
        # The real compiler's auto-sync is a build flag; the model's is a setting of the run.
        turn_off = options.backend == "ascend" and not options.auto_sync
        self._extra_flags = os.environ.get("SHMEMTEST_CXXFLAGS", "")
        self._flags = ["--cce-auto-sync=off"] * turn_off + self._extra_flags.split()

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
        names = [self._name(target) for target in targets]
        stale = [pair for pair in zip(targets, names, strict=True) if not self._cached(*pair)]
        built = {}
        if stale:
            what = ", ".join(target.name for target, _ in stale)
            self._progress(what, 0, len(stale))
            pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
            try:
                jobs = {name: pool.submit(self._build, target, name) for target, name in stale}
                for name, job in jobs.items():
                    built[name] = job.result()
                    self._progress(what, len(built), len(stale))
            finally:
                pool.shutdown(cancel_futures=True)
        return [
            built.get(name) or self._build(target, name)
            for target, name in zip(targets, names, strict=True)
        ]

    def files_read(self, target: Target) -> list[Path]:
        """The sources and headers that went into a target, which must have been built."""
        listed = json.loads((cache_root() / f"{self._name(target)}.inputs").read_bytes())
        return [Path(name) for name in listed]

    @cached_property
    def _recipe(self) -> str:
        return digest_contents(sorted(Path(__file__).parent.glob("*.py")))

    def _name(self, target: Target) -> str:
        key = digest(self.runtime, NATIVE, self._recipe, self.toolchain.chip, self._flags, target)
        return f"{target.name[:40]}-{key}"

    @staticmethod
    def _product(target: Target, name: str, inputs: list[str]) -> Path:
        folder = cache_root() / f"{name}-{digest_contents(map(Path, inputs))}"
        return folder / (target.name if target.executable else "operator.so")

    def _cached(self, target: Target, name: str) -> Path | None:
        """The last build listed the files that it read; their contents say if it still holds."""
        try:
            inputs = json.loads((cache_root() / f"{name}.inputs").read_bytes())
        except (OSError, ValueError):
            return None
        product = self._product(target, name, inputs)
        return product if product.is_file() else None

    def _build(self, target: Target, name: str) -> Path:
        if product := self._cached(target, name):
            return product
        with workspace(name) as scratch:
            began = time.time_ns()
            output = scratch / (target.name if target.executable else "operator.so")
            flags = [*self._flags, *target.compile_flags]
            try:
                units = [
                    self.toolchain.compile(source, flags, scratch / f"unit{index}")
                    for index, source in enumerate(target.sources)
                ]
                objects = [path for unit in units for path in unit.objects]
                self.toolchain.link(target, objects, self.runtime, output)
            except ToolFailed as error:
                raise CompileError(f"{target.name} does not compile:\n{error}") from error
            inputs = sorted({p for unit in units for d in unit.depfiles for p in _prerequisites(d)})
            product = self._product(target, name, inputs)
            if any(began < Path(path).stat().st_mtime_ns <= time.time_ns() for path in inputs):
                # Edited during the build, so its contents now say nothing of what was built.
                product = cache_root() / f"{name}-{began}" / product.name
            publish(scratch, [output], product.parent)
            (cache_root() / f"{name}.inputs").write_text(json.dumps(inputs))
        return product
