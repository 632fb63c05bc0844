"""What kind of source a file is, by its name."""

import re
from typing import Literal

MAX_FILE_CHARACTERS = 64 * 1024 * 1024

Language = Literal["c++", "cmake", "python", "script", "text"]
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".tcc")
SOURCE_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".asc", ".cce")
_ENDINGS: dict[Language, tuple[str, ...]] = {
    "c++": (*HEADER_SUFFIXES, *SOURCE_ENDINGS),
    "cmake": (".cmake", "cmakelists.txt"),
    "python": (".py", ".pyx", ".bzl", ".bazel", ".gn", ".gni", "meson.build", "sconstruct"),
    "script": (
        *(".sh", ".bash", ".zsh", ".csh", ".mk", ".mak", ".am", ".ninja", ".pc"),
        *(".yml", ".yaml", ".toml", ".cfg", ".ini", ".bazelrc", "makefile", "dockerfile"),
    ),
}
# Bazel's language is a part of Python.
_BAZEL = re.compile(r"(?:(?:^|[/.])BUILD|(?:^|/)WORKSPACE)$")


def language_of(path: str, text: str = "") -> Language:
    name = path.lower().removesuffix(".in")
    for language, endings in _ENDINGS.items():
        if name.endswith(endings):
            return language
    if text.startswith("#!"):
        return "python" if "python" in text[:80].partition("\n")[0] else "script"
    return "python" if _BAZEL.search(path) else "text"
