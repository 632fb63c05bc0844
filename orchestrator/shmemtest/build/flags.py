"""Sorts a bisheng command's options into what clang takes and what the front end must act on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from shmemtest.core.chips import CHIPS, Chip
from shmemtest.core.tools import ToolFailed
from shmemtest.protocol.coverage import COMPILER_OPTION

Language = Literal["c", "c++", "ascendc"]
CoreKind = Literal["vector", "cube"]

TAKES_A_VALUE = frozenset(
    {"-D", "-U", "-I", "-x", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"}
    | {"-isysroot", "--sysroot", "-mllvm", "-Xclang", "-Xpreprocessor", "--param", "--npu-arch"}
)
_LANGUAGES: dict[str, Language] = {"c": "c", "c++": "c++", "cce": "ascendc", "asc": "ascendc"}
_ARCHITECTURE = re.compile(r"--(?:npu|cce-aicore)-arch=(dav-\w+)(?:-(vec|cube))?")
# These tune the real code generator, or would take away what findings need: lines and frames.
_IGNORED = re.compile(
    r"--(?:cce|asc|npu)-.*|-mllvm.*|-s|-g0|-gsplit-dwarf|-gdwarf.*|-gz.*|-flto.*|-f(?:no-)?(?:PI|pi)[CEce]"
    r"|-fomit-frame-pointer|-fno-(?:asynchronous-)?unwind-tables|-f(?:debug|file)-prefix-map=.*"
    r"|-fdiagnostics-color.*|-fcolor-diagnostics|-ferror-limit=.*|-Wfatal-errors"
)
_FOR_PREPROCESSOR = re.compile(r"-[DUI]|-i(?:nclude|macros|system|quote|dirafter)|-Wp,")
# Kernels are built one way, so that every access stays where the source has it.
_HOST_ONLY = re.compile(r"-O.*|-f(?:sanitize|stack-protector|profile|openmp|trapv).*|--coverage")


@dataclass
class Flags:
    language: Language
    host: list[str] = field(default_factory=list)
    device: list[str] = field(default_factory=list)
    host_preprocessor: list[str] = field(default_factory=list)
    device_preprocessor: list[str] = field(default_factory=list)
    # Set by an architecture such as dav-c220-vec.
    only_core: CoreKind | None = None
    infers_kernel_type: bool = True
    sets_ffts: bool = True
    auto_sync: bool = True
    full_debug_info: bool = False
    counts_lines: bool = False


def _options(words: Sequence[str]) -> list[list[str]]:
    """Each option with its value, in the joined spelling where later steps match on it."""
    options, rest = [], iter(words)
    for word in rest:
        value = next(rest, None) if word in TAKES_A_VALUE else ""
        if value is None:
            raise ToolFailed(f"error: {word} needs a value")
        if word in ("-x", "--npu-arch"):
            options.append([word + "=" * (word != "-x") + value])
        else:
            options.append([word, value] if word in TAKES_A_VALUE else [word])
    return options


def chip_named_by(words: Sequence[str]) -> Chip | None:
    named = None
    for option, *_ in _options(words):
        if architecture := _ARCHITECTURE.fullmatch(option):
            known = {n: c for c in CHIPS.values() for n in (f"dav-{c.npu_arch}", c.legacy_arch)}
            if architecture[1] not in known:
                raise ToolFailed(f"error: {option}: the CPU model has no such architecture")
            named = known[architecture[1]]
    return named


def sort_flags(source: Path, words: Sequence[str], chip: Chip) -> Flags:
    named = chip_named_by(words)
    if named and named.npu_arch != chip.npu_arch:
        raise ToolFailed(
            f"error: the options ask for the {named.name}, but the model is of the {chip.name}; "
            f"pass --chip {named.name} to shmemtest"
        )
    flags = Flags("c" if source.suffix == ".c" else "ascendc")
    only_for = None
    for option in _options(words):
        name = option[0]
        if section := re.fullmatch(r"-X(host|aicore)-(start|end)", name):
            only_for = section[1] if section[2] == "start" else None
        elif name.startswith("-x"):
            if name[2:] not in (*_LANGUAGES, "none"):
                raise ToolFailed(f"error: {name}: the languages are {', '.join(_LANGUAGES)}")
            flags.language = _LANGUAGES.get(name[2:], flags.language)
        elif architecture := _ARCHITECTURE.fullmatch(name):
            cores: dict[str, CoreKind] = {"vec": "vector", "cube": "cube"}
            flags.only_core = cores.get(architecture[2])
        elif name.startswith("--cce-auto-infer-kernel-type"):
            flags.infers_kernel_type = not name.endswith("=false")
        elif name.startswith("--cce-auto-set-ffts"):
            flags.sets_ffts = not name.endswith("=false")
        elif name.partition("=")[0] == "--cce-auto-sync":
            flags.auto_sync = not name.endswith(("=off", "=false"))
        elif re.fullmatch(r"-g(?:gdb)?[23]?", name):
            flags.full_debug_info = True
        elif name == COMPILER_OPTION:
            flags.counts_lines = True
        elif _FOR_PREPROCESSOR.match(name):
            flags.host_preprocessor += option * (only_for != "aicore")
            flags.device_preprocessor += option * (only_for != "host")
        elif not _IGNORED.fullmatch(name):
            flags.host += option * (only_for != "aicore")
            flags.device += option * (only_for != "host" and not _HOST_ONLY.fullmatch(name))
    # One list of options may serve both C and C++ sources.
    is_c = flags.language == "c"
    for side in (flags.host, flags.device):
        side[:] = [w for w in side if not (w.startswith("-std=") and ("++" in w) == is_c)]
    return flags
