"""HCCL in Python, and in Bazel's files, which are written in a part of it."""

import re
from collections.abc import Iterator

from shmemtest.cxx.lexer import blank, find_words, text_before
from shmemtest.lint.comments import PYTHON_TOKEN, without_comments
from shmemtest.lint.hccl import advice
from shmemtest.lint.hccl.build_files import backend_hit, backend_options, link_options
from shmemtest.lint.hccl.indirect import INDIRECT, MARKS, indirect_hit
from shmemtest.lint.hccl.names import HOST_API, LIBRARY, host_api_hit, link_hit
from shmemtest.lint.source import Hit, Source

_MESSAGE = re.compile(
    r"\b(?:print|debug|info|warn|warning|error|exception|skip|\w+Error)\(\s*\w?$|\bhelp=\w?$"
)
_BACKEND = re.compile(
    r"""(?:backend(?:_name)?["']?\]?\s*(?::\s*(?:\w+\s*=\s*)?|=\s*)|init_process_group\(\s*"""
    r"""|backend["'],[^()]*default\s*=\s*|["']--[\w-]*backend["'],\s*)$""",
    re.IGNORECASE,
)
_MINDSPORE_INIT = re.compile(r"\binit\(\s*$")
_LIBRARIES = re.compile(
    r"(?:\b(?:libraries|libs)\s*(?:\+?=\s*[\[(]|\.append\(|\.extend\(\[)[^\])]*|find_library\(\s*"
    r"""|["']-l["'],\s*)$"""
)
# The target hccl of any package, or any target of the repository hccl.
_BAZEL_LABEL = re.compile(rf"(?:@[\w.-]*)?(?://[\w/.-]*)?:{LIBRARY}|@{LIBRARY}(?://[\w/.:-]*)?")
_BAZEL_DEPENDENCIES = re.compile(r"deps\s*\+?=[^=]*$")
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+|import[ \t]+(?:[\w.]+(?:[ \t]+as[ \t]+\w+)?[ \t]*,[ \t]*)*)"
    r"(?P<name>hccl)\b",
    re.MULTILINE,
)
_IMPORT_BY_NAME = re.compile(r"(?:import_module|__import__)\(\s*$")
_ATTRIBUTE_BY_NAME = re.compile(r"getattr\([^()]*,\s*$")


def check_python(source: Source) -> Iterator[Hit]:
    if not any(mark in source.text for mark in (*MARKS, "Hcom")):
        return
    yield from _strings(source)
    code = without_comments(source)
    for match in find_words(HOST_API, code):
        yield host_api_hit(source, match.start(), match[0])
    for match in find_words(INDIRECT, code):
        yield indirect_hit(source, match.start(), match)
    for match in _IMPORT.finditer(code):
        yield _import_hit(source, match.start("name"))


def _import_hit(source: Source, offset: int) -> Hit:
    return Hit(source, offset, "hccl-indirect", "hccl is HCCL's Python package", advice.INITIALISE)


def _strings(source: Source) -> Iterator[Hit]:
    text = PYTHON_TOKEN.sub(lambda t: blank(t) if t["comment"] else t[0], source.text)
    for token in PYTHON_TOKEN.finditer(text):
        at, value = token.start(), token[0].strip("\"'")
        indirect = INDIRECT.fullmatch(value)
        if "hccl" not in value.lower() and not indirect:
            continue
        before = text_before(text, at)
        is_docstring = token["fence"] and not before.rstrip().endswith(("=", "(", ",", "f"))
        if is_docstring or _MESSAGE.search(before):
            continue
        yield from link_options(source, at, token[0])
        yield from backend_options(source, at, token[0])
        if indirect and _ATTRIBUTE_BY_NAME.search(before):
            yield indirect_hit(source, at + 1, indirect)
        elif value.partition(".")[0] == "hccl" and _IMPORT_BY_NAME.search(before):
            yield _import_hit(source, at + 1)
        elif _is_linked(value, text, at):
            yield link_hit(source, at + 1, value)
        elif _names_hccl_backend(value) and (
            _BACKEND.search(before) or ("mindspore" in text and _MINDSPORE_INIT.search(before))
        ):
            yield backend_hit(source, at)


def _is_linked(value: str, text: str, at: int) -> bool:
    if _BAZEL_LABEL.fullmatch(value):
        return bool(_BAZEL_DEPENDENCIES.search(text, max(0, at - 4096), at))
    return bool(re.fullmatch(LIBRARY, value) and _LIBRARIES.search(text_before(text, at)))


def _names_hccl_backend(value: str) -> bool:
    """Alone, or for one device as in "cpu:gloo,npu:hccl"."""
    return any(part.rpartition(":")[2] == "hccl" for part in value.lower().split(","))
