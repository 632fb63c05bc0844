"""The front end: one source becomes one ordinary object, by the clang in the ziglang wheel.

Ascend C has a host pass, and a pass for each kind of core that its kernels run on.
"""

import os
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Literal

from shmemtest.build import diagnostics, kernels, missing_api
from shmemtest.build.cache import digest
from shmemtest.build.counters import plant_counters
from shmemtest.build.dialect import Prepared, View, prepare
from shmemtest.build.flags import CoreKind, Flags, sort_flags
from shmemtest.build.instrument import instrument
from shmemtest.build.ir import Module
from shmemtest.build.preamble import with_preamble
from shmemtest.build.shared_variables import share_variables
from shmemtest.core.chips import Chip
from shmemtest.core.paths import is_inside
from shmemtest.core.resources import NATIVE
from shmemtest.core.tools import ToolFailed, list_prerequisites, prerequisites, require, run_tool
from shmemtest.cxx.lexer import LexError

Pass = Literal["host", "vector", "cube"]

OLDEST_GCC = 11
GCC_FIX = f"install g++ {OLDEST_GCC} or newer, or name it in SHMEMTEST_CXX"
MODEL_HEADERS = NATIVE / "model" / "include"
ZIG = Path(str(files("ziglang")))

_CORE_KINDS: tuple[CoreKind, ...] = ("vector", "cube")
_MESSAGES = ["-Qunused-arguments", "-ferror-limit=0", "-fno-diagnostics-fixit-info"]
# Clang's columns are of the prepared text. The line that it quotes leads to the source's.
_MESSAGES += ["-fno-show-column", "-fcaret-diagnostics-max-lines=1"]
_MESSAGES += ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"]
_CODE = ["-fPIC", "-fno-strict-aliasing", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"]
# The model learns from these hooks how a host's threads are ordered by their atomics.
_ATOMICS = ["-fsanitize=thread", "-mllvm=-tsan-instrument-memory-accesses=0"]
_ATOMICS += ["-mllvm=-tsan-instrument-func-entry-exit=0", "-mllvm=-tsan-instrument-memintrinsics=0"]
_HALF = ["-Xclang", "-fnative-half-type", "-Xclang", "-fnative-half-arguments-and-returns"]
# bisheng is an older clang, which lets these pass.
_LENIENT = ["missing-template-arg-list-after-template-kw", "c++11-narrowing-const-reference"]
_LENIENT += ["invalid-specialization", "vla-cxx-extension", "duplicate-decl-specifier"]
# Each pass is without the other side's function bodies.
_UNUSED = ["unused-function", "unused-variable", "unused-parameter", "unused-private-field"]
_UNUSED += ["unused-but-set-variable", "unneeded-internal-declaration", "undefined-internal"]
_UNUSED += ["undefined-inline", "unused-template", "unused-member-function", "missing-noreturn"]
_CUDA = ["-xcuda-cpp-output", "--cuda-host-only", "-nocudalib", "--cuda-path=/nonexistent"]
_CUDA += ["-Wno-cuda-compat", "-Wno-unknown-cuda-version"]
_CUDA += ["-Wno-gnu-line-marker", "-Wno-ignored-attributes"]
# The old launch protocol, whose stubs give the size of each argument.
_CUDA += ["-Xclang", "-target-sdk-version=8.0"]
_FOR_CORES = ["-Xclang", "-fcuda-is-device", "-fno-threadsafe-statics"]
_USED_TEMPLATES_ONLY = ["-fdelayed-template-parsing", "-Wno-delayed-template-parsing-in-cxx20"]
_PASS_MACRO = re.compile(rb"__DAV_|__NPU_|__CCE_AICORE|NPU_HOST")
_ERROR_FILE = re.compile(r"^(.+?):\d+: error: ", re.MULTILINE)
_HOST_FUNCTION = re.compile(r"reference to __host__ function '(\w+)' in __")
_HOST_VARIABLE = re.compile(r"error: reference to __host__ variable '(\w+)")


@dataclass(frozen=True)
class Compiled:
    objects: list[Path]
    # Every file read, the source first.
    inputs: list[Path]
    warnings: str


class Compiler:
    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        # It provides the C++ library and the linker, and says which machine to build for.
        self.cxx = require(os.environ.get("SHMEMTEST_CXX", "g++"), GCC_FIX)

    @cached_property
    def triple(self) -> str:
        return run_tool([self.cxx, "-dumpmachine"]).strip()

    @cached_property
    def _gcc_folder(self) -> Path:
        return Path(run_tool([self.cxx, "-print-libgcc-file-name"]).strip()).parent

    @cached_property
    def linker(self) -> str:
        return require(run_tool([self.cxx, "-print-prog-name=ld"]).strip(), "install binutils")

    def system_folders(self) -> list[Path]:
        prefix = self._gcc_folder.resolve().parents[3]
        return [ZIG, prefix / "include", prefix / self.triple, Path("/usr/include")]

    def is_users(self, file: Path | str) -> bool:
        """Whether this is a file, and neither the model's nor the system's."""
        return not is_inside(file, self._not_users) and Path(file).is_file()

    @cached_property
    def _not_users(self) -> list[Path]:
        return [NATIVE, *self.system_folders()]

    def clang(self, flags: Flags, which: Pass) -> list[object]:
        is_c = flags.language == "c"
        return [
            *(ZIG / "zig", "clang", f"--target={self.triple}", "-resource-dir", ZIG / "lib"),
            *([] if is_c else ["--driver-mode=g++", "-std=gnu++17", *_HALF]),
            f"--gcc-install-dir={self._gcc_folder}",
            *(flags.host if which == "host" else flags.device),
            *_MESSAGES,
            *(f"-Wno-{name}" for name in _LENIENT),
            *_CODE,
            *("-gdwarf-4", "-g" if flags.full_debug_info else "-gline-tables-only"),
        ]

    def preprocessor(self, flags: Flags, which: Pass) -> list[object]:
        # First, so that they win over the vendor's.
        command = [*self.clang(flags, which), "-iquote", MODEL_HEADERS, "-I", MODEL_HEADERS]
        own = flags.host_preprocessor if which == "host" else flags.device_preprocessor
        if flags.language != "ascendc":
            return [*command, *own, f"-x{flags.language}"]
        names = ["__NPU_HOST__", "__ASC_NPU_HOST__"]
        if which != "host":
            family = self.chip.legacy_arch.removeprefix("dav-").upper()
            core = "VEC" if which == "vector" else "CUBE"
            names = [f"__DAV_{core}__", f"__DAV_{family}__", f"__DAV_{family}_{core}__"]
            names += [f"__NPU_ARCH__={self.chip.npu_arch}", f"__CCE_AICORE__={family[1:]}"]
        return [
            *(*command, "-include", MODEL_HEADERS / "model" / "prelude.h", *own),
            *(f"-D{name}" for name in ("__CCE__", *names)),
            *("-U_FORTIFY_SOURCE", "-xc++"),
        ]

    def preprocess(self, source: Path, flags: Sequence[str]) -> str:
        sorted_flags = sort_flags(source, flags, self.chip)
        return run_tool([*self.preprocessor(sorted_flags, "host"), "-w", "-E", source])

    def files_read(self, source: Path, flags: Sequence[str]) -> list[Path]:
        """What a build would read now. Empty if the source cannot be preprocessed."""
        sorted_flags = sort_flags(source, flags, self.chip)

        def scan(which: Pass) -> list[Path]:
            return list_prerequisites(self.preprocessor(sorted_flags, which), source)

        read = scan("host")
        users = [file for file in read if self.is_users(file)]
        passes_differ = any(_PASS_MACRO.search(file.read_bytes()) for file in users)
        if sorted_flags.language == "ascendc" and (passes_differ or "-X" in "".join(flags)):
            read += [file for kind in _CORE_KINDS for file in scan(kind)]
        return list(dict.fromkeys([source, *read])) if read else []

    def _models_text(self) -> str:
        """The headers as written, and with the names that their macros make."""
        written = [header.read_text() for header in MODEL_HEADERS.rglob("*.h")]
        command = self.preprocessor(Flags("ascendc"), "vector")
        return "\n".join(
            [*written, run_tool([*command, "-w", "-E", "-P", MODEL_HEADERS / "shmem.h"])]
        )

    def compile(self, source: Path, flags: Sequence[str], output: Path) -> Compiled:
        with tempfile.TemporaryDirectory(prefix="shmemtest-") as scratch:
            unit = _Unit(self, source, sort_flags(source, flags, self.chip), Path(scratch))
            try:
                unit.build(output)
            except LexError as error:
                raise ToolFailed(f"{source}: error: {error}") from error
            except ToolFailed as failure:
                said = diagnostics.tidy([*unit.messages, failure.output])
                raise missing_api.explain(said, self._models_text()) from failure
            read = [f for d in sorted(unit.scratch.glob("*.d")) for f in prerequisites(d)]
            inputs = list(dict.fromkeys([source, *read]))
            return Compiled([output], inputs, diagnostics.tidy(unit.messages))


class _Unit:
    """The build of one source."""

    def __init__(self, compiler: Compiler, source: Path, flags: Flags, scratch: Path) -> None:
        self._compiler, self._source, self._flags = compiler, source, flags
        self.scratch = scratch
        self.messages: list[str] = []
        self._lacks_headers = False

    def build(self, output: Path) -> None:
        text = self._preprocess("host")
        if self._flags.language != "ascendc":
            language = "cpp-output" if self._flags.language == "c" else "c++-cpp-output"
            options = [f"-x{language}", "-Wno-gnu-line-marker", "-c", self.scratch / "host.ii"]
            self._run([*self._code_generator("host"), *options, "-o", output])
        else:
            self._build_passes(text, output)
        if self._lacks_headers:
            output.unlink()
            raise ToolFailed("")

    def _build_passes(self, text: str, output: Path) -> None:
        prepared = prepare(text, MODEL_HEADERS, View(for_host=True))
        try:
            host = self._host_pass(prepared.text)
        except ToolFailed as failure:
            # One build should show the mistakes of both sides.
            self.messages.append(failure.output)
            kinds = self._checked_kinds(prepared)
            self._device_passes(kinds if self._flags.only_core or not kinds else [*_CORE_KINDS], [])
            raise ToolFailed("") from failure
        found = kernels.with_default_cores(
            kernels.kernels_of(host), self._flags, self._compiler.chip
        )
        kinds = [c for c in _CORE_KINDS if any(not k.cores or k.cores.has(c) for k in found)]
        passes = self._device_passes(kinds or self._checked_kinds(prepared), found)
        found = [k if k.cores else kernels.inferred(k, passes) for k in found]

        name = digest(text, self._flags)
        linker = kernels.Linker(host, found, name)
        modules: dict[Pass, Module] = {"host": host}
        for kind, module in passes.items():
            if entries := linker.add_entries(module, kind):
                instrument(module, entries)
                share_variables(module, name)
                if self._flags.counts_lines:
                    plant_counters(module, str(self._source.resolve()), self._compiler.is_users)
                modules[kind] = module
        linker.rewrite_stubs(self._flags)
        with ThreadPoolExecutor() as pool:
            objects = list(pool.map(self._assemble, modules, modules.values()))
        run_tool([self._compiler.linker, "-r", *objects, "-o", output])

    def _host_pass(self, text: str) -> Module:
        try:
            return self._translate("host", text, [])
        except ToolFailed:
            # A device template that returns `auto` keeps its body, which may be for them alone.
            return self._translate("host", text, _USED_TEMPLATES_ONLY)

    def _checked_kinds(self, prepared: Prepared) -> list[CoreKind]:
        """Device code that no kernel here runs must still be sound."""
        has_any = prepared.has_device_code or prepared.has_kernels
        return [self._flags.only_core or "vector"] if has_any else []

    def _device_passes(
        self, kinds: list[CoreKind], launched: list[kernels.Kernel]
    ) -> dict[CoreKind, Module]:
        ending = kernels.instantiations(launched)
        with ThreadPoolExecutor() as pool:
            jobs = {kind: pool.submit(self._device_pass, kind, ending) for kind in kinds}
        failures = [e for job in jobs.values() if isinstance(e := job.exception(), ToolFailed)]
        if failures:
            raise ToolFailed("\n".join(failure.output for failure in failures))
        return {kind: job.result() for kind, job in jobs.items()}

    def _device_pass(self, kind: CoreKind, ending: str) -> Module:
        text = self._preprocess(kind)
        try:
            return self._translate_device(kind, text, ending, with_host_code=False)
        except ToolFailed as failure:
            if set(_ERROR_FILE.findall(failure.output)) != {kernels.LAUNCHED}:
                raise
            # A template argument has no name outside its function, so only the launch will do.
            try:
                return self._translate_device(kind, text, "", with_host_code=True)
            except ToolFailed:
                raise failure from None

    def _translate_device(
        self, kind: CoreKind, text: str, ending: str, with_host_code: bool
    ) -> Module:
        view = View(for_host=False, with_host_code=with_host_code)
        while True:
            try:
                prepared = prepare(text, MODEL_HEADERS, view)
                return self._translate(kind, prepared.text + ending, _FOR_CORES)
            except ToolFailed as failure:
                # Ascend C does not mark the globals that kernels use; clang says which they are.
                variables = view.device_variables.union(_HOST_VARIABLE.findall(failure.output))
                members = view.device_members.union(_HOST_FUNCTION.findall(failure.output))
                wider = replace(view, device_variables=variables, device_members=members)
                if wider == view:
                    raise
                view = wider

    def _run(self, command: list[object]) -> None:
        self.messages.append(run_tool(command))

    def _preprocess(self, which: Pass) -> str:
        """An empty file stands in for each header that the model lacks, so the list goes on."""
        output, stand_ins = self.scratch / f"{which}.ii", self.scratch / f"{which}-missing"
        command = [*self._compiler.preprocessor(self._flags, which), "-idirafter", stand_ins]
        command += ["-E", "-MD", "-MT", "x", "-MF", output.with_suffix(".d")]
        while True:
            try:
                self._run([*command, self._source, "-o", output])
                # Latin-1 carries any bytes there and back unchanged.
                return output.read_bytes().decode("latin-1")
            except ToolFailed as failure:
                header = missing_api.vendor_header(failure.output)
                if not header or (stand_ins / header).exists():
                    raise
                self.messages.append(failure.output)
                self._lacks_headers = True
                (stand_ins / header).parent.mkdir(parents=True, exist_ok=True)
                (stand_ins / header).touch()

    def _translate(self, which: Pass, text: str, options: list[str]) -> Module:
        source, output = self.scratch / f"{which}.ii", self.scratch / f"{which}.ll"
        clang = [
            *(*self._compiler.clang(self._flags, which), *_CUDA, *options),
            *("-Xclang", "-aux-triple", "-Xclang", self._compiler.triple),
            *(f"-Wno-{name}" for name in _UNUSED),
            *("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"),
        ]
        preamble, rest = with_preamble(clang, text)
        source.write_bytes(rest.encode("latin-1"))
        self._run([*clang, *preamble, source, "-o", output])
        return Module(output.read_bytes().decode("latin-1"))

    def _code_generator(self, which: Pass) -> list[object]:
        # Clang takes one sanitizer of memory at a time, and the user's choice comes first.
        has_own = any(
            re.match(r"-fsanitize=.*(address|memory|leak|thread)", f) for f in self._flags.host
        )
        return [
            *self._compiler.clang(self._flags, which),
            *_ATOMICS * (which == "host" and not has_own),
        ]

    def _assemble(self, which: Pass, module: Module) -> Path:
        source, output = self.scratch / f"{which}.ll", self.scratch / f"{which}.o"
        source.write_bytes(module.text().encode("latin-1"))
        run_tool([*self._code_generator(which), "-w", "-c", "-xir", source, "-o", output])
        return output
