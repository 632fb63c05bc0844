"""HCCL's own names, headers and library, as they appear in one C++ file.

The names are listed, not guessed from a prefix: operators call their own helpers `HcclPrepare`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from shmemtest.cxx.lexer import find_words, text_before
from shmemtest.lint.hccl import advice
from shmemtest.lint.hccl.indirect import INDIRECT, MARKS, indirect_hit
from shmemtest.lint.source import Hit, Source

_LITERAL = re.compile("Hccl:{2}")
LIBRARY = r"hccl(?:_(?:fwk|alg|plf|v2|heterog|static))?"
LIBRARY_FILE = rf"lib{LIBRARY}\.(?:so|a)\b"

HOST_API = re.compile(
    r"(?:Hccl|Hcom)(?:"
    r"(?:AllReduce|AllGatherV?|ReduceScatterV?|All[tT]oAll(?:VC?)?|Broadcast|Reduce|Scatter"
    r"|Send|Recv|Receive|Barrier|BatchSendRecv|BatchPut|BatchGet)(?:Inner)?"
    r"|Get(?:RootInfo|Rank(?:Id|Size(?:Ex)?)|LocalRank(?:Id|Size)|ErrorString|HcclBuffer|HcclComm"
    r"|Comm(?:Name|AsyncError|ConfigCapability|HandleByGroup|CCLBufferSize)|L0TopoTypeEx)"
    r"|[GS]etConfig|Group(?:Start|End)|(?:Create|Destroy)Group|InitBy(?:RankTable|String|MasterInfo)"
    r")\b|Hccl(?:"
    r"Comm(?:Init(?:All|(?:RootInfo|ClusterInfo)(?:Config)?)|Destroy|Config(?:Init)?|Suspend|Resume"
    r"|GetHandleWithName|GetStatus|MemReg|SymWin(?:Register|Deregister|Get)|WorkingDevNicSet"
    r"|(?:Set|Unset)MemoryRange|(?:Activate|Deactivate)CommMemory)?"
    r"|CreateSubCommConfig|CreateOpResCtx|AllocComResource(?:ByTiling)?|DevMemAcquire"
    r"|(?:RankGraphGet|EngineCtx|CcuKernel|Kfc)[A-Z]\w*|(?:Channel|Thread)Acquire(?:WithStream)?"
    r"|ChannelGet(?:HcclBuffer|RemoteMems)|Result|RootInfo|SendRecvItem"
    r")\b|NnopbaseSetHcclServerType\b|HCCL_SUCCESS\b"
)
_SUPPORT = (
    r"Hccl(?:Handle|DataType|ReduceOp|ServerType|ServerConfig|CMDType|Combine?OpParam|OpResParam)"
    r"|HCCL_(?:SERVER_TYPE_(?:AICPU|CCU|END)|DATA_TYPE_(?:(?:U?INT|B?FP|HIF)\d\w*|RESERVED)"
    r"|REDUCE_(?:SUM|PROD|MAX|MIN|RESERVED))"
)
_TILING = r"Mc2(?:InitTiling|CcTiling)(?:Inner|Config|V2)?|M[cC]2(?:ServerCfg|HcommCfg)|Mc2Msg"
_NAMES = re.compile(
    rf"(?=[HMGSN])(?:(?P<type>Hccl)|(?P<support>{_SUPPORT})|(?P<context>[GS]etHcclContext)"
    rf"|(?P<tiling>{_TILING})|(?P<host>{HOST_API.pattern}))\b"
)
_HEADER = re.compile(
    r"(?:^|[/\\])(?:hccl[/\\]|(?:hcom|hccl(?:_(?:types|common|tiling|tilingdata|tiling_msg|msg"
    r"|comm|res|inner|mc2|rank_graph|impl))?)\.h$)"
)
_LIBRARY_STRING = re.compile(rf"(?:\S*/)?{LIBRARY_FILE}[.\d]*|-l{LIBRARY}")
_LOOKS_UP = re.compile(r"dlsym|GetOpApiFuncAddr")
_OTHER_SCOPE = re.compile(r"(?<!AscendC)::\s*$")
_DECLARES = re.compile(r"\s*(?:<|::|[*&\w])")


def check_literal(source: Source) -> Iterator[Hit]:
    # The message avoids the text itself, or a report saved in the tree would be a finding.
    message = "'Hccl' followed by '::' fails a reviewer's grep, even in a comment"
    fix = "remove or reword it, or put `ignore: [hccl-literal]` in a .shmemtest-lint.yaml above it"
    for match in _LITERAL.finditer(source.text):
        yield Hit(source, match.start(), "hccl-literal", message, fix)


def check_names(source: Source) -> Iterator[Hit]:
    if any(part in source.code for part in ("Hccl", "HCCL_", "Hcom", "Mc2", "MC2")):
        yield from _identifiers(source)
    if any(mark in source.code for mark in MARKS):
        for match in find_words(INDIRECT, source.code):
            yield indirect_hit(source, match.start(), match)
    if any(part in source.text for part in ("ccl", "com", "aclnn")):
        yield from _includes(source)
        yield from _strings(source)


def hit_for_name(source: Source, offset: int, name: str) -> Hit | None:
    """For a name that is not in the text."""
    if match := _NAMES.fullmatch(name):
        return _hit(source, offset, match)
    match = INDIRECT.fullmatch(name)
    return match and indirect_hit(source, offset, match)


def is_support_type(hit: Hit) -> bool:
    match = _NAMES.match(hit.source.code, hit.offset)
    return bool(match and match["support"])


def host_api_hit(source: Source, offset: int, name: str) -> Hit:
    fix = advice.instead_of(name[len("Hccl") :]) or advice.INITIALISE
    return Hit(source, offset, "hccl-host-api", f"{name} belongs to HCCL's host API", fix)


def _identifiers(source: Source) -> Iterator[Hit]:
    for match in find_words(_NAMES, source.code):
        if not match["type"] or _names_the_class(source, match):
            yield _hit(source, match.start(), match)


def _hit(source: Source, at: int, match: re.Match[str]) -> Hit:
    name = match[0]
    if match["type"]:
        return Hit(source, at, "hccl-type", "Hccl is HCCL's device API", advice.GENERAL)
    if match["support"]:
        return Hit(source, at, "hccl-type", f"{name} belongs to HCCL", advice.GENERAL)
    if match["context"]:
        return Hit(source, at, "hccl-context", f"{name} uses HCCL's context", advice.ADDRESSES)
    if match["tiling"]:
        fix = f"drop it: SHMEM has no tiling; {advice.INITIALISE}"
        return Hit(source, at, "hccl-tiling", f"{name} configures HCCL", fix)
    return host_api_hit(source, at, name)


def _names_the_class(source: Source, match: re.Match[str]) -> bool:
    """False for a user's enumerator or field, such as `Backend::Hccl`."""
    if _DECLARES.match(source.code, match.end()):
        return True
    before = text_before(source.code, match.start()).rstrip()
    if before.endswith((".", "->")) or _OTHER_SCOPE.search(before):
        return False
    outline = source.outline
    index = bisect_left(outline.offsets, match.start())
    return outline.word(index) != "Hccl" or outline.blocks[index].kind != "enum"


def _includes(source: Source) -> Iterator[Hit]:
    for start, end in source.lexed.includes:
        if _HEADER.search(header := source.text[start:end]):
            yield _include_hit(source, start, header)


def _include_hit(source: Source, offset: int, header: str) -> Hit:
    return Hit(source, offset, "hccl-include", f"{header} is an HCCL header", "include shmem.h")


def link_hit(source: Source, offset: int, name: str) -> Hit:
    return Hit(source, offset, "hccl-link", f"{name} links or loads HCCL", "link shmem")


def _strings(source: Source) -> Iterator[Hit]:
    """Strings that are a whole name, not prose that mentions one."""
    for start, end in source.lexed.strings:
        text = source.text[start:end]
        if "ccl" not in text and "Hcom" not in text and not text.startswith("aclnn"):
            continue
        before = text_before(source.code, start).rpartition(";")[2]
        if _LIBRARY_STRING.fullmatch(text):
            yield link_hit(source, start, text.rpartition("/")[2])
        elif HOST_API.fullmatch(text) and "dlsym" in before:
            yield host_api_hit(source, start, text)
        elif (match := INDIRECT.fullmatch(text)) and _LOOKS_UP.search(before):
            yield indirect_hit(source, start, match)
        elif "#define" in before.rpartition("\n")[2] and _is_header_name(text):
            yield _include_hit(source, start, text)


def _is_header_name(text: str) -> bool:
    return text.endswith(".h") and " " not in text and bool(_HEADER.search(text))
