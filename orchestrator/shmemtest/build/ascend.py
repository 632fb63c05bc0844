"""Builds for real cards with bisheng, against an installed CANN and SHMEM."""

import os
import platform
import re
import shutil
from pathlib import Path

from shmemtest.build.cache import digest
from shmemtest.build.toolchain import Toolchain
from shmemtest.core.chips import Chip
from shmemtest.core.errors import SetupError, UsageError
from shmemtest.core.targets import Target
from shmemtest.core.tools import ToolFailed, list_prerequisites, run_tool

# The file that marks the installation of `shmemtest env`, and a word in its compiler's version.
STAND_IN_MARK = "stand-in-of-shmemtest"

_STAND_IN = (
    "the stand-in that `shmemtest env` made, which builds only for the CPU model; "
    "pass --backend cpu, or source the real set_env.sh in a fresh shell"
)
_INSTALL_ROOT = Path("/usr/local/Ascend")
_FIRST_ASC_COMPILER = "2026-03-27"
_LIBRARIES = ("shmem", "ascendcl", "runtime", "tiling_api", "platform", "c_sec", "nnopbase")
_LEGACY_LLVM_OPTIONS = (
    "-cce-aicore-stack-size=0x8000",
    "-cce-aicore-function-stack-size=0x8000",
    "-cce-aicore-record-overflow=true",
    "-cce-aicore-addr-transform",
    "-cce-aicore-dcci-insert-for-scalar=false",
)


def has_npu_driver() -> bool:
    return any(Path("/dev").glob("davinci*")) or shutil.which("npu-smi") is not None


def _find_install(
    product: str, variable: str, usual: list[str], marker: str, below: str = ""
) -> Path:
    """A variable that is set must be right; only without it are the usual places tried."""
    given = os.environ.get(variable)
    roots = [Path(given)] if given else [_INSTALL_ROOT / place for place in usual]
    for root in roots:
        for home in (root / below, root):
            if (home / STAND_IN_MARK).exists():
                raise SetupError(f"{product} in {root} is {_STAND_IN}")
            if (home / marker).is_file():
                return home.resolve()
    problem = f"{variable} is {given}, which has no {marker}" if given else f"{variable} is not set"
    raise SetupError(f"{product} was not found: {problem}; source {product}'s set_env.sh")


def find_cann() -> Path:
    return _find_install(
        "CANN", "ASCEND_HOME_PATH", ["cann", "ascend-toolkit/latest"], "include/acl/acl.h"
    )


def find_shmem() -> Path:
    home = _find_install("SHMEM", "SHMEM_HOME_PATH", ["shmem/latest"], "include/shmem.h", "shmem")
    if not (home / "lib" / "libshmem.so").is_file():
        raise SetupError(f"{home} has no lib/libshmem.so; build and install SHMEM")
    return home


def find_bisheng(cann: Path) -> tuple[str, str]:
    """Return the compiler, and what it says of its version."""
    folders = ("bin", "compiler/ccec_compiler/bin", "tools/bisheng_compiler/bin")
    search = os.pathsep.join(
        [*(str(cann / folder) for folder in folders), os.environ.get("PATH", "")]
    )
    compiler = shutil.which("bisheng", path=search)
    if not compiler:
        raise SetupError(f"bisheng is neither in {cann} nor on PATH; install CANN's toolkit")
    try:
        version = run_tool([compiler, "-v"])
    except ToolFailed as error:
        raise SetupError(f"`{compiler} -v` failed; reinstall CANN's toolkit\n{error}") from error
    if STAND_IN_MARK in version:
        raise SetupError(f"{compiler} is {_STAND_IN}")
    return compiler, version


class AscendToolchain(Toolchain):
    backend = "ascend"

    def __init__(self, chip: Chip) -> None:
        if chip.name not in ("950", "910b"):
            raise UsageError(f"SHMEM runs on the 950 and the 910b; the {chip.name} is only linted")
        self.chip = chip
        self.cann, self.shmem = find_cann(), find_shmem()
        self.compiler, version = find_bisheng(self.cann)
        self.version = version.strip().partition("\n")[0]
        date = re.search(r"\d{4}-\d\d-\d\d", version)
        self._takes_asc = date is not None and date[0] >= _FIRST_ASC_COMPILER
        installed = (self.shmem / "lib" / "libshmem.so").stat().st_mtime_ns
        self.identity = digest(self.compiler, version, self.cann, self.shmem, installed)

    def _include_folders(self) -> list[Path]:
        ascendc = [
            self.cann / parent / "tikcpp" / folder
            for parent in ("compiler", f"{platform.machine()}-linux")
            for folder in ("", "tikcfw", "tikcfw/impl", "tikcfw/interface")
        ]
        shmem = [self.shmem / folder for folder in ("include", "src", "src/device")]
        return [self.cann / "include", *ascendc, *shmem]

    def vendor_folders(self) -> list[Path]:
        return [self.cann, *self._include_folders()]

    def _library_folders(self) -> list[Path]:
        return [self.shmem / "lib", self.cann / "lib64"]

    def _link_flags(self) -> list[str]:
        folders = [
            f for path in self._library_folders() for f in (f"-L{path}", f"-Wl,-rpath,{path}")
        ]
        return [*folders, *(f"-l{name}" for name in (*_LIBRARIES, "stdc++", "dl", "m", "pthread"))]

    def _legacy_arch(self) -> list[str]:
        return [] if self._takes_asc else [f"--cce-aicore-arch={self.chip.legacy_arch}"]

    def _kernel_flags(self) -> list[str]:
        needs_ffts = self.chip.name == "910b"
        if not self._takes_asc:
            llvm = [word for option in _LEGACY_LLVM_OPTIONS for word in ("-mllvm", option)]
            return ["-xcce", *llvm, *self._legacy_arch()]
        arch = f"--npu-arch=dav-{self.chip.npu_arch}"
        return ["-xasc", arch, "--cce-auto-infer-kernel-type=false"] + [
            "--cce-auto-set-ffts=false"
        ] * needs_ffts

    def cmake_definitions(self) -> dict[str, str]:
        return {
            "SHMEMTEST_INCLUDE_DIRS": ";".join(map(str, self._include_folders())),
            "SHMEMTEST_LINK_FLAGS": ";".join(self._link_flags()),
        }

    def _command(self, source: Path, flags: list[str]) -> list[str]:
        language = ["-xc"] if source.suffix == ".c" else [*self._kernel_flags(), "-std=c++17"]
        return [
            *(self.compiler, *language, "-O2", "-fPIC", "-Wno-deprecated-declarations"),
            *flags,
            *(f"-I{folder}" for folder in self._include_folders()),
        ]

    def files_read(self, source: Path, flags: list[str]) -> list[Path]:
        return list_prerequisites(self._command(source, flags), source)

    def compile(self, source: Path, flags: list[str], output: Path) -> None:
        run_tool([*self._command(source, flags), "-c", source, "-o", output])

    def link(self, target: Target, objects: list[Path], runtime: Path, output: Path) -> None:
        kind = [] if target.executable else ["-shared"]
        run_tool(
            [
                *(self.compiler, *kind, "--cce-fatobj-link", *self._legacy_arch()),
                *(*objects, "-o", output, *target.link_flags, *self._link_flags()),
            ]
        )

    def environment(self) -> dict[str, str]:
        # SHMEM loads its bootstrap plugins by name.
        folders = [*map(str, self._library_folders()), os.environ.get("LD_LIBRARY_PATH", "")]
        return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}
