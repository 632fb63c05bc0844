"""SetFlag and WaitFlag: partners and literal ids."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from shmemtest.core import chips
from shmemtest.cxx.lexer import find_words, text_before
from shmemtest.lint.operators import Neighbourhood
from shmemtest.lint.source import Hit, Source
from shmemtest.lint.sync.calls import Call, calls

_FLAG_CALLS = re.compile(r"SetFlag|WaitFlag|set_flag|wait_flag|CrossCore(?:Set|Wait)Flag")
_PIPE = "(?:MTE[123]|FIX|[MVS])"
_EDGE = re.compile(rf"{_PIPE}_{_PIPE}\b")
_PIPE_PAIR = re.compile(rf"(?:PIPE_)?({_PIPE})\s*,\s*(?:\w+::)*(?:PIPE_)?({_PIPE})\b")
# Naming an edge to these says nothing about whether it is set or awaited elsewhere.
_DIRECT_USE = re.compile(r"(?:(?:Set|Wait)Flag|EventID|_flag)\s*[<(]\s*[\w:]*$")
_LITERAL_ID = re.compile(
    r"(?:\(\w+\)\s*|(?:static_cast<[\w:]+>|event_t|TEventID)?\(\s*)?"
    r"(?:(?:\w+::)*EVENT_ID)?(?P<value>-?(?:0[xX][0-9a-fA-F]{1,16}|\d{1,18}))[uUlL]{0,3}\s*\)?"
)
_PER_CORE_MODE = 4


class _Flags(NamedTuple):
    calls: list[Call]
    # (is a Set, edge). An edge that is passed to a helper may be either.
    offered: set[tuple[bool, str]]


def _literal(text: str) -> int | None:
    match = _LITERAL_ID.fullmatch(text)
    if not match:
        return None
    value = match["value"].lower()
    return int(value, 16 if "x" in value else 8 if re.fullmatch("0[0-7]+", value) else 10)


def _is_set(call: Call) -> bool:
    return "set" in call.name.lower()


def _edge(call: Call) -> str | None:
    if call.name.endswith("_flag"):
        pair = _PIPE_PAIR.search(",".join(call.arguments))
        return f"{pair[1]}_{pair[2]}" if pair else None
    name = call.template_arguments[0].rpartition(":")[2].strip()
    return name if _EDGE.fullmatch(name) else None


def _flags(source: Source) -> _Flags:
    found = list(calls(source, _FLAG_CALLS))
    return _Flags(found, {(_is_set(call), edge) for call in found if (edge := _edge(call))})


def _edges_given_to_helpers(source: Source) -> set[str]:
    code = source.code
    return {
        "_".join(match.groups()) or match[0]
        for pattern in (_EDGE, _PIPE_PAIR)
        for match in find_words(pattern, code)
        if not _DIRECT_USE.search(text_before(code, match.start())[-80:])
    }


def check_flags(neighbourhoods: Sequence[Neighbourhood]) -> Iterator[Hit]:
    flags, given_to_helpers = cache(_flags), cache(_edges_given_to_helpers)
    for sources, context in neighbourhoods:
        offered = {half for source in context for half in flags(source).offered}
        lonely = {edge for is_set, edge in offered if (not is_set, edge) not in offered}
        for source in context if lonely else ():
            lonely -= given_to_helpers(source)
        for source in sources:
            for call in flags(source).calls:
                yield from _check_id(source, call)
                if lonely and (edge := _edge(call)) in lonely:
                    yield _unpaired(source, call, str(edge))


def _unpaired(source: Source, call: Call, edge: str) -> Hit:
    partner, harm = (
        ("WaitFlag", "the flag stays set for the next kernel")
        if _is_set(call)
        else ("SetFlag", "the wait never ends")
    )
    message = f"{call.name} on {edge} has no {partner} in this operator, so {harm}"
    fix = f"add {partner}<HardEvent::{edge}>, or correct the edge"
    return Hit(source, call.offset, "flag-unpaired", message, fix)


def _check_id(source: Source, call: Call) -> Iterator[Hit]:
    value = _literal(call.arguments[-1]) if call.arguments else None
    if value is None:
        return
    reserved: Sequence[int]
    if call.name.startswith("CrossCore"):
        what, count, user = "cross-core flag id", chips.CROSS_CORE_FLAG_IDS, "SyncAll"
        reserved = chips.RESERVED_CROSS_CORE_FLAG_IDS
        # In this mode a cube core has a range for each of its two vector cores.
        mode = call.template_arguments[0]
        if mode and _literal(mode) in (_PER_CORE_MODE, None):
            count *= 2
    elif call.template_arguments[0] or _edge(call):
        what, count, user = "event id", chips.EVENT_IDS, "the system and auto-sync"
        reserved = chips.RESERVED_EVENT_IDS
    else:
        return
    fix = f"use an id from 0 to {min(reserved) - 1}"
    if not 0 <= value < count:
        message = f"{what} {value} does not exist; ids end at {count - 1}"
        yield Hit(source, call.offset, "flag-id-range", message, fix)
    elif value in reserved:
        message = f"{what} {value} is reserved for {user}"
        yield Hit(source, call.offset, "flag-id-reserved", message, fix)
