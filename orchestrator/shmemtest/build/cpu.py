"""Builds for the CPU model with g++: a host, a vector and a cube pass over each source."""

import os
import platform
from pathlib import Path

from shmemtest.build import device_calls, missing_api
from shmemtest.build.cache import digest
from shmemtest.build.rewrite import Pass, rewrite
from shmemtest.build.toolchain import Compiled, Target, Toolchain
from shmemtest.build.tools import ToolFailed, require, run_tool
from shmemtest.chips import Chip
from shmemtest.errors import SetupError, UsageError
from shmemtest.resources import NATIVE

_OLDEST_GCC = 11
_LANGUAGE = ["-std=gnu++17", "-fPIC", "-fno-strict-aliasing"]
_COMMON = [
    *_LANGUAGE,
    "-g1",
    "-gdwarf-4",
    "-Og",
    "-ffunction-sections",
    "-fdata-sections",
    "-fvisibility=hidden",
]
# The hooks show raw pointer accesses. Higher optimisation would lift them out of spin loops.
_DEVICE = [
    "-fsanitize=thread",
    "--param=tsan-distinguish-volatile=1",
    "--param=tsan-instrument-func-entry-exit=0",
    "-fno-delete-null-pointer-checks",
    "-fno-omit-frame-pointer",
    "-fno-threadsafe-statics",
    "-fno-gnu-unique",
    "-fno-builtin-memcpy",
    "-fno-builtin-memmove",
    "-fno-builtin-memset",
]
# Each pass leaves some of the source unused.
_UNUSED = ["-Wno-unused-function", "-Wno-unused-variable", "-Wno-unused-but-set-variable"]
# Makes every symbol private, so that the passes' templates stay apart, and drops the host's
# initialisers, so that the linker can discard its code.
_ISOLATE = [
    "--keep-global-symbol=none",
    *(f"--remove-section={name}" for name in (".group", ".init_array", ".init_array.00099")),
    *(f"--redefine-sym={name}=shmemtest_{name}" for name in ("memcpy", "memmove", "memset")),
]
# These skip the model's destructor, which is how it hears of a process's end.
_WRAP_EXITS = "-Wl,--wrap=_exit,--wrap=_Exit,--wrap=quick_exit"


def _cpu_features() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line for line in lines if line.startswith(("flags", "Features"))), "")


class CpuToolchain(Toolchain):
    backend = "cpu"

    def __init__(self, chip: Chip) -> None:
        if chip.name not in ("950", "910b"):
            raise UsageError(f"the model runs the 950 and the 910b; the {chip.name} is only linted")
        self.chip = chip
        fix = f"install g++ {_OLDEST_GCC} or newer, or name it in SHMEMTEST_CXX"
        self.compiler = require(os.environ.get("SHMEMTEST_CXX", "g++"), fix)
        try:
            version = run_tool([self.compiler, "-dumpfullversion"]).strip()
        except ToolFailed as error:
            raise SetupError(f"{self.compiler} is not a working g++; {fix}") from error
        major = version.partition(".")[0]
        if not major.isdigit() or int(major) < _OLDEST_GCC:
            raise SetupError(f"{self.compiler} is version {version}; {fix}")
        self._objcopy, self._nm = self._binutil("objcopy"), self._binutil("nm")
        require("addr2line", "install binutils")
        self.version = version
        self.identity = digest(self.compiler, version, platform.libc_ver(), _cpu_features())

    def _binutil(self, name: str) -> str:
        """The compiler's own, which for a cross-compiler is not the one on the PATH."""
        path = run_tool([self.compiler, f"-print-prog-name={name}"]).strip()
        return require(path, "install binutils")

    def cmake_definitions(self) -> dict[str, str]:
        is_x86 = run_tool([self.compiler, "-dumpmachine"]).startswith("x86_64")
        return {"SHMEMTEST_CPU_FLAGS": "-march=native" if is_x86 else ""}

    def _macros(self, which: Pass) -> list[str]:
        if which == "host":
            return ["-D__CCE__", "-D__NPU_HOST__", "-D__ASC_NPU_HOST__"]
        family = self.chip.legacy_arch.removeprefix("dav-").upper()
        core = "VEC" if which == "vector" else "CUBE"
        names = ["__CCE__", f"__DAV_{core}__", f"__DAV_{family}__", f"__DAV_{family}_{core}__"]
        names += [f"__NPU_ARCH__={self.chip.npu_arch}", f"__CCE_AICORE__={family[1:]}"]
        return [f"-D{name}" for name in names]

    def compile(self, source: Path, flags: list[str], stem: Path) -> Compiled:
        try:
            return self._compile_passes(source, flags, stem)
        except ToolFailed as failure:
            include = NATIVE / "model" / "include"
            headers = run_tool(
                [
                    self.compiler,
                    "-E",
                    "-dD",
                    "-P",
                    "-xc++",
                    *_LANGUAGE,
                    "-I",
                    include,
                    include / "shmem.h",
                ]
            )
            raise missing_api.explain(failure, headers) from failure

    def _compile_passes(self, source: Path, flags: list[str], stem: Path) -> Compiled:
        compiled = Compiled([], [])
        passes: list[Pass] = ["host"]
        for which in passes:  # The host pass finds out which others are needed.
            text, depfile, output = (
                stem.with_suffix(f".{which}.{end}") for end in ("ii", "d", "o")
            )
            run_tool(
                [
                    *(self.compiler, "-E", "-xc++", *_LANGUAGE, "-ftrack-macro-expansion=0"),
                    *("-isystem", NATIVE / "model" / "include", "-include", "model/prelude.h"),
                    *self._macros(which),
                    *flags,
                    *("-U_FORTIFY_SOURCE", "-MMD", "-MF", depfile, source, "-o", text),
                ]
            )
            # Latin-1 carries any bytes there and back unchanged.
            rewritten = rewrite(text.read_text("latin-1"), which, int(digest(source)[:15], 16))
            text.write_text(rewritten.text, "latin-1")
            own = [] if which == "host" else _DEVICE
            warnings = [flag for flag in flags if flag.startswith("-W")]
            run_tool([self.compiler, "-c", *_COMMON, *own, *warnings, *_UNUSED, text, "-o", output])
            if which == "host":
                passes += rewritten.device_passes
            else:
                run_tool([self._objcopy, *_ISOLATE, output])
            compiled.objects.append(output)
            compiled.depfiles.append(depfile)
        return compiled

    def link(self, target: Target, objects: list[Path], runtime: Path, output: Path) -> None:
        host = [file for file in objects if file.name.endswith(".host.o")]
        device = [file for file in objects if file not in host]
        device_calls.sever(host, device, self._nm, self._objcopy)
        try:
            self._link(target, objects, runtime, output)
        except ToolFailed as failure:
            raise device_calls.explain(failure) from failure

    def _link(self, target: Target, objects: list[Path], runtime: Path, output: Path) -> None:
        # Discarded code keeps debug lines at address 0, so real code must start well above it.
        kind = (
            ["-no-pie", _WRAP_EXITS]
            if target.executable
            else ["-shared", "-Wl,-Ttext-segment=0x400000"]
        )
        required = [] if target.executable else [f"-Wl,--require-defined={target.entry}"]
        run_tool(
            [
                *(self.compiler, *kind, *objects, "-o", output, *required, *target.link_flags),
                *(
                    "-Wl,--gc-sections,--no-undefined",
                    "-L",
                    runtime,
                    "-lshmemtest_model",
                    "-pthread",
                ),
                *("-Xlinker", "-rpath", "-Xlinker", runtime),
            ]
        )
