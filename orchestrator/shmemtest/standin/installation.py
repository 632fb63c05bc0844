"""Lays out the stand-in as the real installation is, and says what environment selects it."""

import os
import platform
import shlex
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from shmemtest.build.ascend import STAND_IN_MARK
from shmemtest.build.builder import Builder, Progress
from shmemtest.build.cache import cache_root, digest, workspace
from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.resources import NATIVE

_HERE = Path(__file__).resolve().parent
_MODEL = "libshmemtest_model.so"
# The model holds whatever it has of each, so each is a link to it.
CANN_LIBRARIES = (
    *("acl_rt", "ascend_dump", "ascend_hal", "ascendalog", "ascendc_runtime", "ascendcl", "c_sec"),
    *("error_manager", "ge_common_base", "graph", "graph_base", "hcomm", "mmpa", "msprofiler"),
    *("nnopbase", "platform", "profapi", "register", "runtime", "tiling_api", "unified_dlog"),
)
SHMEM_LIBRARIES = ("shmem", "shmem_utils")
# The settings that decide what a build gives, and so belong to an installation.
_BUILD_SETTINGS = ("SHMEMTEST_CXX", "SHMEMTEST_CXXFLAGS")


class Installation:
    """Its place stays the same across upgrades, as a real one's does: CMake remembers it."""

    def __init__(self, options: Options, progress: Progress) -> None:
        self._chip = options.chip.option
        self._settings = {name: os.environ.get(name, "") for name in _BUILD_SETTINGS}
        key = digest(sys.executable, NATIVE, self._settings)
        self.root = cache_root() / f"Ascend-{self._chip}-{key[:8]}"
        if set(str(self.root)) & set(":;"):
            raise SetupError(f"{self.root} cannot be in a search path; set SHMEMTEST_CACHE")
        self._cann, self._shmem = self.root / "cann", self.root / "shmem" / "latest"
        model = Builder(options, progress).runtime / _MODEL
        with workspace(self.root.name) as scratch:
            for name, target in self._links(model).items():
                self._put_link(self.root / name, target, scratch / "next")
            for name, text in self._files().items():
                self._put_file(self.root / name, os.fsencode(text), scratch / "next")

    def _links(self, model: Path) -> dict[str, Path]:
        cann, arch = self._cann, f"cann/{platform.machine()}-linux"
        headers = NATIVE / "model" / "include"
        links = {
            "ascend-toolkit/latest": cann,
            "cann/include": headers,
            "cann/lib64/cmake": _HERE / "cmake",
            "cann/compiler/tikcpp/ascendc_kernel_cmake": _HERE / "cmake",
            "shmem/latest/shmem/include": headers,
        }
        for folder in (arch, "cann/runtime", "cann/acllib"):
            links |= {f"{folder}/include": headers, f"{folder}/lib64": cann / "lib64"}
        for folder in (
            *(arch, f"{arch}/ccec_compiler", "cann/compiler/ccec_compiler"),
            *("cann/tools/bisheng_compiler", "cann/tools/ccec_compiler", "cann/tools/profiler"),
        ):
            links[f"{folder}/bin"] = cann / "bin"
        for folder, names in (
            # A tree of SHMEM that was never installed looks for its library in vain, and then here.
            ("cann/lib64", CANN_LIBRARIES + SHMEM_LIBRARIES),
            ("shmem/latest/shmem/lib", SHMEM_LIBRARIES),
        ):
            links |= {f"{folder}/lib{name}.so": model for name in (*names, "shmemtest_model")}
        return links

    def _program(self, module: str, *words: object) -> str:
        """A project's own Python settings must not reach ours, nor ours the project's programs."""
        start = (
            f"import runpy, sys; sys.path[0] = {str(_HERE.parents[1])!r}; "
            f"runpy.run_module('shmemtest.standin.{module}', run_name='__main__')"
        )
        command = shlex.join([sys.executable, "-E", "-c", start, *map(str, words)])
        return f'#!/bin/sh\nexec {command} "$@"\n'

    def _files(self) -> dict[str, str]:
        compiler = self._program("bisheng", self._cann / "lib64", self._chip)
        scripts = ("set_env.sh", "ascend-toolkit/set_env.sh", "shmem/latest/set_env.sh")
        return {
            **dict.fromkeys((*scripts, "cann/set_env.sh", "cann/bin/setenv.bash"), self.script()),
            **dict.fromkeys(("cann/bin/bisheng", "cann/bin/ccec"), compiler),
            "cann/bin/msprof": self._program("msprof"),
            **dict.fromkeys(
                (f"{home}/{STAND_IN_MARK}" for home in ("cann", "shmem/latest/shmem")),
                "Made by `shmemtest env`. It builds for the CPU model, not for a card.\n",
            ),
        }

    @staticmethod
    def _put_link(path: Path, target: Path, spare: Path) -> None:
        if not path.is_symlink() or path.readlink() != target:
            path.parent.mkdir(parents=True, exist_ok=True)
            spare.symlink_to(target)
            spare.replace(path)

    @staticmethod
    def _put_file(path: Path, content: bytes, spare: Path) -> None:
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            spare.write_bytes(content)
            spare.chmod(0o755)
            spare.replace(path)

    def _values(self) -> dict[str, str]:
        homes = ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_INSTALL_PATH")
        return dict.fromkeys(homes, str(self._cann)) | {
            "SHMEM_HOME_PATH": str(self._shmem),
            "SHMEMTEST_CHIP": self._chip,
        }

    def _additions(self) -> list[tuple[str, str, str, bool]]:
        """Each is a variable, what it gains, its separator, and whether that goes in front."""
        return [
            ("PATH", str(self._cann / "bin"), ":", True),
            # The cmake, ninja and mpirun that came with us, for a machine that has none.
            ("PATH", sysconfig.get_path("scripts"), ":", False),
            ("LD_LIBRARY_PATH", f"{self._cann}/lib64:{self._shmem}/shmem/lib", ":", True),
            ("CMAKE_PREFIX_PATH", f"{self._cann}/lib64/cmake", ":", True),
            # Host code that g++ builds needs line tables too.
            ("CXXFLAGS", "-g1", " ", True),
            ("CFLAGS", "-g1", " ", True),
        ]

    def script(self) -> str:
        """For a POSIX shell to evaluate."""
        lines = [f"export {name}={shlex.quote(value)}" for name, value in self._values().items()]
        for name, value, separator, in_front in self._additions():
            old = f"{separator}${name}" if in_front else f"${name}{separator}"
            parts = [shlex.quote(value), f'"${{{name}:+{old}}}"']
            lines.append(f"export {name}={''.join(parts if in_front else reversed(parts))}")
        return "\n".join(lines) + "\n"

    def environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """What the script makes of the inherited one."""
        result = dict(inherited) | self._values()
        for name, value, separator, in_front in self._additions():
            parts = [value, result.get(name, "")]
            result[name] = separator.join(filter(None, parts if in_front else parts[::-1]))
        return result
