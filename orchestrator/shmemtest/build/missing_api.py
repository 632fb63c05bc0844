"""Tells, from g++'s errors, when a source is sound but uses something that the model lacks."""

import re
from collections.abc import Iterator

from shmemtest.build.ascendc_names import ASCENDC_NAMES
from shmemtest.build.tools import ToolFailed

_ERROR = re.compile(r"^(?P<at>.+?:\d+):\d+: (?:fatal )?error: (?P<text>.*)$", re.MULTILINE)
_UNDECLARED = re.compile(
    r"(?:there are no arguments to )?'(?P<name>[\w:]+)' (?:was not declared|has not been declared"
    r"|does not name a|that depend on a template"
    r"|(?:is not a member of|in namespace) '(?P<scope>.*?)')"
)
_NO_MEMBER = re.compile(
    r"'(?:const )?(?:class|struct) (AscendC::\w+).*' has no member named '(\w+)'"
)
_NO_HEADER = re.compile(r"(\S+): No such file or directory")
_NO_FORM = re.compile(r"no matching function for call to '(?:AscendC::)?(\w+)")
_SUGGESTION = re.compile(r"; did you mean .*")
_VENDOR_NAME = re.compile(r"acl(?:[A-Z]|rt|mdl|shmem)|ACL(?:SHMEM[XI]?)?_|shmemx?_|AscendC::")
_VENDOR_HEADER = re.compile(
    r"(?:acl|aclnn|opdev|runtime|tiling|adv_api|basic_api|c_api|simt_api|gm2gm|ub2gm)/"
    r"|lib/matmul|kernel_(?:operator|tiling)|(?:.*/)?shmemi_|(?:host|device)/.*shmem_"
)
_ADDRESS_SPACE = re.compile(r"__(?:gm|ubuf)__")
_WHERE_TO_LOOK = "docs/api.md lists what it has"


def _lacking(error: str, has: set[str]) -> str | None:
    if undeclared := _UNDECLARED.match(error):
        scope, name = undeclared["scope"], undeclared["name"]
        if name in has:  # An #include or a namespace is missing.
            return None
        name = f"{scope}::{name}" if scope else name
        return name if _VENDOR_NAME.match(name) or name in ASCENDC_NAMES else None
    if member := _NO_MEMBER.match(error):
        return f"{member[1]}::{member[2]}"
    if (header := _NO_HEADER.match(error)) and _VENDOR_HEADER.match(header[1]):
        return f"the header {header[1]}"
    return None


def _missing_names(output: str, has: set[str]) -> Iterator[str]:
    seen = set()
    for error in _ERROR.finditer(output):
        name = _lacking(error["text"], has)
        if name and name not in seen:
            seen.add(name)
            hint = _SUGGESTION.search(error["text"])
            ending = hint[0] if hint else ""
            yield f"{error['at']}: error: the CPU model lacks {name} ({_WHERE_TO_LOOK}){ending}"


def _address_spaces(output: str, at: str) -> list[str]:
    """Those on the source line that g++ quotes under a message."""
    quoted = re.search(rf"^{re.escape(at)}:\d+: .*\n(.*)", output, re.MULTILINE)
    return _ADDRESS_SPACE.findall(quoted[1]) if quoted else []


def _missing_forms(output: str) -> Iterator[str]:
    for error in _ERROR.finditer(output):
        form = _NO_FORM.match(error["text"])
        if form and (form[1] in ASCENDC_NAMES or _VENDOR_NAME.match(form[1])):
            yield (
                f"{error['at']}: error: the arguments are wrong, or the CPU model lacks this form "
                f"of {form[1]} ({_WHERE_TO_LOOK})"
            )
        first = re.search(
            r"^(.+?:\d+):\d+: note: .* previously", output[error.end() :], re.MULTILINE
        )
        is_repeat = error["text"].startswith("redefinition of") or "overloaded" in error["text"]
        if first and is_repeat:
            spaces = _address_spaces(output, error["at"]), _address_spaces(output, first[1])
            if spaces[0] != spaces[1]:
                yield (
                    f"{error['at']}: error: the CPU model lacks overloads that differ only in "
                    "__gm__ and __ubuf__; give them different names"
                )


def explain(failure: ToolFailed, model_headers: str) -> ToolFailed:
    """A missing name stands alone, since the errors after it follow from it."""
    has = set(re.findall(r"\w+", model_headers))
    if names := list(_missing_names(failure.output, has)):
        return ToolFailed("\n".join(names))
    return ToolFailed("\n".join([*dict.fromkeys(_missing_forms(failure.output)), failure.output]))
