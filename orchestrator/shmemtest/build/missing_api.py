"""Tells, from clang's errors, when a source is sound but uses something that the model lacks."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from shmemtest.build.ascendc_names import ASCENDC_NAMES
from shmemtest.core.tools import ToolFailed
from shmemtest.cxx.lexer import lex

_ERROR = re.compile(r"^(?P<at>.+?:\d+): (?:fatal )?error: (?P<text>.*)$", re.MULTILINE)
_UNDECLARED = re.compile(
    r"(?:use of undeclared identifier|unknown type name|no (?:member|type|template) named) "
    r"'(?P<name>\w+)'(?: in (?:namespace )?'(?P<scope>[\w:]+))?"
)
_NO_HEADER = re.compile(r"'([^'\n]+)' file not found")
_NO_FORM = re.compile(r"no matching (?:member )?function for call to '(\w+)'")
_SUGGESTION = re.compile(r"; did you mean .*")
_VENDOR_NAME = re.compile(
    r"acl(?:[A-Z]|rt|mdl|shmem)|ACL(?:SHMEM[XI]?)?_|shmem[xi]?_|SHMEM[XI]?_|ASCENDC_|asc_|rt[A-Z]"
    r"|__simt_|(?:simt|dim3|threadIdx|blockIdx|blockDim|gridDim)$"
    r"|(?:AscendC|platform_ascendc|matmul_tiling)\b"
)
_VENDOR_HEADER = re.compile(
    r"(?!.*\.\.|/)(?:(?:acl|aclnn|aclnnop|opdev|runtime|tiling|register|graph|platform|adv_api"
    r"|basic_api|c_api|simt_api|tensor_api|gm2gm|ub2gm|kernel_tiling|experiment)/|lib/matmul"
    r"|kernel_(?:operator|tiling|basic|common|tensor|tpipe|struct|event|type|vec|cube)"
    r"|(?:.*/)?(?:shmemi_|asc_|rt_)|(?:host|device|host_device)/.*shmem_)"
)
_WRONG_SIDE = re.compile(
    r"not viable: call to __host__ function from|address.space|__gm__|__ubuf__"
)
_WHERE_TO_LOOK = "docs/api.md lists what it has"


def vendor_header(output: str) -> str | None:
    """The header whose absence stopped the preprocessor, if CANN or SHMEM would have it."""
    header = _NO_HEADER.search(output)
    return header[1] if header and _VENDOR_HEADER.match(header[1]) else None


def _lacking(error: str, has: set[str]) -> str | None:
    if undeclared := _UNDECLARED.match(error):
        scope, name = undeclared["scope"], undeclared["name"]
        if scope and scope.startswith("AscendC::"):
            return f"{scope}::{name}"
        if name in has:  # An #include or a namespace is missing.
            return None
        name = f"{scope}::{name}" if scope else name
        return name if _VENDOR_NAME.match(name) or name in ASCENDC_NAMES else None
    header = vendor_header(error)
    return header and f"the header {header}"


def _missing_names(output: str, has: set[str]) -> Iterator[str]:
    seen = set()
    for error in _ERROR.finditer(output):
        name = _lacking(error["text"], has)
        if name and name not in seen:
            seen.add(name)
            hint = _SUGGESTION.search(error["text"])
            ending = hint[0] if hint else ""
            yield f"{error['at']}: error: the CPU model lacks {name} ({_WHERE_TO_LOOK}){ending}"


def _missing_forms(output: str) -> Iterator[str]:
    errors = list(_ERROR.finditer(output))
    for error, following in zip_longest(errors, errors[1:]):
        form = _NO_FORM.match(error["text"])
        notes = output[error.end() : following.start() if following else None].split("\n", 2)[-1]
        is_vendors = form and (form[1] in ASCENDC_NAMES or _VENDOR_NAME.match(form[1]))
        if form and is_vendors and not _WRONG_SIDE.search(notes):
            yield (
                f"{error['at']}: error: the arguments are wrong, or the CPU model lacks this form "
                f"of {form[1]} ({_WHERE_TO_LOOK})"
            )


def explain(output: str, model_headers: str) -> ToolFailed:
    """What is missing stands alone, since most other errors follow from it."""
    has = set(re.findall(r"\w+", lex(model_headers).code))
    forms = list(dict.fromkeys(_missing_forms(output)))
    if names := list(_missing_names(output, has)):
        return ToolFailed("\n".join(names + forms), is_shown_whole=True)
    return ToolFailed("\n".join([*forms, output]))
