"""HCCL in CMake, shell, Make and Python files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from shmemtest.cxx.lexer import blank, find_words, text_before
from shmemtest.lint.hccl.names import HOST_API, LIBRARY, LIBRARY_FILE, host_api_hit, link_hit
from shmemtest.lint.source import Hit, Source

_LINK_OPTION = re.compile(rf"(?<![\w-])-l{LIBRARY}(?![\w.-])|(?<!\w){LIBRARY_FILE}")
_SPACED_LINK_OPTION = re.compile(rf"(?<![\w-])-l {LIBRARY}(?![\w.-])")
_QUOTED = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?' + "|" + r"'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"

_CMAKE_TOKEN = re.compile(
    r"(?P<comment>#\[(?P<fence>=*)\[.*?(?:\](?P=fence)\]|\Z)|#[^\n]*)"
    r'|"[^"\\]*(?:\\.[^"\\]*)*"?|[()]|[^\s()#"]+',
    re.DOTALL,
)
_CMAKE_LIBRARY = re.compile(rf'(?<![^";:,]){LIBRARY}(?![^";>,])', re.IGNORECASE)
_CMAKE_LINKING = re.compile("link_libraries|find_library|find_package|pkg_check_modules")
_CMAKE_LINK_KEYWORD = re.compile(r"(?:^|_)(?:LIBS?|LIBRARY|LIBRARIES)$", re.IGNORECASE)
_CMAKE_VARIABLE = re.compile(r"\$\{(\w+)\}")

_SCRIPT_TOKEN = re.compile(rf"(?P<comment>(?<!\S)#.*)|{_QUOTED}|(?P<separator>;|&&|\|\|)")
_SCRIPT_MESSAGE = re.compile(r"\s*(?:(?:then|else|do)\s+)?@?(?:echo|printf|grep|log\w*)\s")
_REDIRECTION = re.compile(r">(?!&)|\|")

_PYTHON_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*)|(?P<fence>\"{3}|'{3})(?:[^\\]|\\.)*?(?:(?P=fence)|\\?\Z)|" + _QUOTED,
    re.DOTALL,
)
_PYTHON_MESSAGE = re.compile(
    r"\b(?:print|debug|info|warn|warning|error|exception|skip|\w+Error)\(\s*\w?$|\bhelp=\w?$"
)
_PYTHON_BACKEND = re.compile(
    r"""(?:backend["']?\]?\s*(?::\s*(?:\w+\s*=\s*)?|=\s*)|init_process_group\(\s*"""
    r"""|backend["'],[^()]*default\s*=\s*)$""",
    re.IGNORECASE,
)
_PYTHON_LIBRARIES = re.compile(
    r"(?:\b(?:libraries|libs)\s*(?:\+?=\s*[\[(]|\.append\(|\.extend\(\[)[^\])]*|find_library\(\s*)$"
)


def check_build_file(source: Source) -> Iterator[Hit]:
    if source.language == "text" or "hccl" not in source.text.lower():
        return
    yield from {"cmake": _cmake, "python": _python, "script": _script}[source.language](source)


def _link_options(source: Source, start: int, text: str) -> Iterator[Hit]:
    for match in _LINK_OPTION.finditer(text):
        yield link_hit(source, start + match.start(), match[0])


def _cmake_commands(text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
    name, depth = "", 0
    arguments: list[re.Match[str]] = []
    for token in _CMAKE_TOKEN.finditer(text):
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
            yield from _link_options(source, argument.start(), argument[0])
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

    code = _SCRIPT_TOKEN.sub(one_command_a_line, source.text).replace("\\\n", "  ")
    for command in re.finditer(".+", code):
        unquoted = re.sub(_QUOTED, "", command[0])
        if _SCRIPT_MESSAGE.match(command[0]) and not _REDIRECTION.search(unquoted):
            continue
        yield from _link_options(source, command.start(), command[0])
        if not re.search(r"\b(?:grep|ls|wc)\b", unquoted):
            for match in _SPACED_LINK_OPTION.finditer(command[0]):
                yield link_hit(source, command.start() + match.start(), match[0])


def _python(source: Source) -> Iterator[Hit]:
    without_comments = _PYTHON_TOKEN.sub(lambda t: blank(t) if t["comment"] else t[0], source.text)
    for token in _PYTHON_TOKEN.finditer(without_comments):
        if "hccl" not in token[0].lower():
            continue
        before = text_before(without_comments, token.start())
        is_docstring = token["fence"] and not before.rstrip().endswith(("=", "(", ",", "f"))
        if is_docstring or _PYTHON_MESSAGE.search(before):
            continue
        value = token[0].strip("\"'")
        yield from _link_options(source, token.start(), token[0])
        if re.fullmatch(LIBRARY, value) and _PYTHON_LIBRARIES.search(before):
            yield link_hit(source, token.start() + 1, value)
        elif _PYTHON_BACKEND.search(before) and _names_hccl_backend(value):
            message = "this process group communicates through HCCL"
            fix = 'use backend="gloo" for control traffic, and SHMEM for data'
            yield Hit(source, token.start(), "hccl-python-backend", message, fix)
    for match in find_words(HOST_API, _PYTHON_TOKEN.sub(blank, source.text)):
        yield host_api_hit(source, match.start(), match[0])


def _names_hccl_backend(value: str) -> bool:
    """Alone, or for one device as in "cpu:gloo,npu:hccl"."""
    return any(part.rpartition(":")[2] == "hccl" for part in value.lower().split(","))
