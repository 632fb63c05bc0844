"""HCCL in CMake files and in scripts: shell, Make, YAML and their kin."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from shmemtest.cxx.lexer import blank
from shmemtest.lint.comments import CMAKE_TOKEN, QUOTED, SCRIPT_TOKEN
from shmemtest.lint.hccl.names import LIBRARY, LIBRARY_FILE, link_hit
from shmemtest.lint.source import Hit, Source

_LINK_OPTION = re.compile(rf"(?<![\w-])-l{LIBRARY}(?![\w.-])|(?<!\w){LIBRARY_FILE}")
_SPACED_LINK_OPTION = re.compile(rf"(?<![\w-])-l {LIBRARY}(?![\w.-])")

_CMAKE_LIBRARY = re.compile(rf'(?<![^";:,]){LIBRARY}(?![^";>,])', re.IGNORECASE)
_CMAKE_LINKING = re.compile("link_libraries|find_library|find_package|pkg_check_modules")
_CMAKE_LINK_KEYWORD = re.compile(r"(?:^|_)(?:LIBS?|LIBRARY|LIBRARIES)$", re.IGNORECASE)
_CMAKE_VARIABLE = re.compile(r"\$\{(\w+)\}")

# Also --dist-backend and --distributed_backend, and a list by device such as cpu:gloo,npu:hccl.
_BACKEND_OPTION = re.compile(
    r"""(?<![\w-])--[\w-]{0,40}backend(?:=|\s+)["']?(?:\w+:\w+,)*(?:\w+:)?hccl(?![\w.-])""",
    re.IGNORECASE,
)
_SCRIPT_MESSAGE = re.compile(r"\s*(?:(?:then|else|do)\s+)?@?(?:echo|printf|grep|log\w*)\s")
_REDIRECTION = re.compile(r">(?!&)|\|")


def check_build_file(source: Source) -> Iterator[Hit]:
    if "hccl" in source.text.lower():
        yield from _cmake(source) if source.language == "cmake" else _script(source)


def backend_hit(source: Source, offset: int) -> Hit:
    message = "this process group communicates through HCCL"
    fix = 'use backend="gloo" for control traffic, and SHMEM for data'
    return Hit(source, offset, "hccl-python-backend", message, fix)


def backend_options(source: Source, start: int, text: str) -> Iterator[Hit]:
    for match in _BACKEND_OPTION.finditer(text):
        yield backend_hit(source, start + match.start())


def link_options(source: Source, start: int, text: str) -> Iterator[Hit]:
    for match in _LINK_OPTION.finditer(text):
        yield link_hit(source, start + match.start(), match[0])


def _cmake_commands(text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
    name, depth = "", 0
    arguments: list[re.Match[str]] = []
    for token in CMAKE_TOKEN.finditer(text):
        if token["comment"]:
            continue
        if token[0] in ("(", ")"):
            depth = max(0, depth + (1 if token[0] == "(" else -1))
        elif depth:
            arguments.append(token)
        else:
            yield name, arguments
            name, arguments = token[0].lower(), []
    yield name, arguments


def _cmake(source: Source) -> Iterator[Hit]:
    # A list is a link list if it is named like one, or if it reaches a linking command.
    contents: dict[str, list[re.Match[str]]] = defaultdict(list)
    linked: list[re.Match[str]] = []
    for name, arguments in _cmake_commands(source.text):
        if name in ("message", "option"):
            continue
        for argument in arguments:
            yield from link_options(source, argument.start(), argument[0])
        words = [argument[0] for argument in arguments]
        keywords = [i for i, word in enumerate(words) if _CMAKE_LINK_KEYWORD.search(word)]
        if _CMAKE_LINKING.search(name):
            linked += arguments[name.startswith("target_") :]
        elif name in ("set", "list") and len(words) > 1:
            variable = int(name == "list")
            if name == "set" or words[0] in ("APPEND", "PREPEND", "INSERT"):
                holder = linked if variable in keywords else contents[words[variable]]
                holder += arguments[variable + 1 :]
        elif keywords and words[keywords[0]].isupper() and name not in ("if", "elseif", "install"):
            linked += takewhile(lambda word: not word[0].isupper(), arguments[keywords[0] + 1 :])
    for argument in linked:
        for variable_name in _CMAKE_VARIABLE.findall(argument[0]):
            linked += contents.pop(variable_name, [])
        for match in _CMAKE_LIBRARY.finditer(argument[0]):
            yield link_hit(source, argument.start() + match.start(), match[0])


def _script(source: Source) -> Iterator[Hit]:
    def one_command_a_line(token: re.Match[str]) -> str:
        if token["separator"]:
            return "\n" * len(token[0])
        return blank(token) if token["comment"] else token[0]

    code = SCRIPT_TOKEN.sub(one_command_a_line, source.text).replace("\\\n", "  ")
    for command in re.finditer(".+", code):
        unquoted = re.sub(QUOTED, "", command[0])
        if _SCRIPT_MESSAGE.match(command[0]) and not _REDIRECTION.search(unquoted):
            continue
        yield from link_options(source, command.start(), command[0])
        yield from backend_options(source, command.start(), command[0])
        if not re.search(r"\b(?:grep|ls|wc)\b", unquoted):
            for match in _SPACED_LINK_OPTION.finditer(command[0]):
                yield link_hit(source, command.start() + match.start(), match[0])
