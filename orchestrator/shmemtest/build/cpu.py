"""Builds for the CPU model: users' sources with the front end, and the model itself with g++."""

import platform
from pathlib import Path

from shmemtest.build.cache import digest
from shmemtest.build.compiler import GCC_FIX, OLDEST_GCC, ZIG, Compiler
from shmemtest.build.toolchain import Toolchain
from shmemtest.core.chips import Chip
from shmemtest.core.errors import SetupError, UsageError
from shmemtest.core.targets import Target
from shmemtest.core.tools import ToolFailed, require, run_tool

# As SHMEM's own build has them, and the ascend back end.
_SHMEMS_FLAGS = ["--cce-auto-infer-kernel-type=false", "--cce-auto-set-ffts=false"]


def _cpu_features() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line for line in lines if line.startswith(("flags", "Features"))), "")


class CpuToolchain(Toolchain):
    backend = "cpu"

    def __init__(self, chip: Chip) -> None:
        if chip.name not in ("950", "910b"):
            raise UsageError(f"the model runs the 950 and the 910b; the {chip.name} is only linted")
        self.chip = chip
        self._front_end = Compiler(chip)
        self.compiler = self._front_end.cxx
        try:
            version = run_tool([self.compiler, "-dumpfullversion"]).strip()
        except ToolFailed as error:
            raise SetupError(f"{self.compiler} is not a working g++; {GCC_FIX}") from error
        major = version.partition(".")[0]
        if not major.isdigit() or int(major) < OLDEST_GCC:
            raise SetupError(f"{self.compiler} is version {version}; {GCC_FIX}")
        require("addr2line", "install binutils")
        self.version = version
        clang = (ZIG / "zig").stat().st_size
        self.identity = digest(self.compiler, version, clang, platform.libc_ver(), _cpu_features())

    def cmake_definitions(self) -> dict[str, str]:
        is_x86 = self._front_end.triple.startswith("x86_64")
        return {"SHMEMTEST_CPU_FLAGS": "-march=native" if is_x86 else ""}

    def system_folders(self) -> list[Path]:
        return self._front_end.system_folders()

    def files_read(self, source: Path, flags: list[str]) -> list[Path]:
        return self._front_end.files_read(source, flags)

    def compile(self, source: Path, flags: list[str], output: Path) -> None:
        self._front_end.compile(source, [*_SHMEMS_FLAGS, *flags], output)

    def link(self, target: Target, objects: list[Path], runtime: Path, output: Path) -> None:
        library = ["-shared", "-Wl,-Bsymbolic", f"-Wl,--require-defined={target.entry}"]
        kind = ["-no-pie"] if target.executable else library
        run_tool(
            [
                *(self.compiler, *kind, *objects, "-o", output, *target.link_flags),
                # Even a program that never calls the model loads it, to tell how its children end.
                *["-Wl,--no-as-needed"] * target.executable,
                *("-Wl,--no-undefined", "-L", runtime, "-lshmemtest_model", "-pthread"),
                *("-Xlinker", "-rpath", "-Xlinker", runtime),
            ]
        )
