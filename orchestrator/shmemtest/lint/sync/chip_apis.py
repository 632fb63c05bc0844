"""Uses of an API that the chip lacks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from shmemtest.core.chips import CHIPS, Chip
from shmemtest.cxx.lexer import find_words
from shmemtest.lint.operators import Neighbourhood
from shmemtest.lint.source import Hit, Source
from shmemtest.lint.sync.calls import calls, conditional_test, declared_names


@cache
def _missing(chip: Chip) -> re.Pattern[str]:
    names = "|".join(name.replace("*", r"\w*") for name in chip.missing_apis)
    return re.compile(rf"(?:{names or '(?!)'})\b")


def _uses(source: Source, chip: Chip) -> dict[int, str]:
    found = {call.offset: call.name for call in calls(source, _missing(chip))}
    for match in find_words(_missing(chip), source.code):
        if "Params" in match[0]:
            found[match.start()] = match[0]
    return found


def check_chip_apis(
    neighbourhoods: Sequence[Neighbourhood], chips: Mapping[Source, Chip]
) -> Iterator[Hit]:
    declared = cache(declared_names)
    for sources, context in neighbourhoods:
        own_names: dict[Chip, set[str]] = {}
        for source in sources:
            chip = chips.get(source)
            if not chip or not (uses := _uses(source, chip)):
                continue
            if chip not in own_names:
                own_names[chip] = {n for other in context for n in declared(other, _missing(chip))}
            # An #if may be what keeps this code away from the chip.
            is_conditional = conditional_test(source)
            for offset, name in uses.items():
                if name not in own_names[chip] and not is_conditional(offset):
                    yield _hit(source, offset, name, chip)


def _hit(source: Source, offset: int, name: str, chip: Chip) -> Hit:
    others = [other.name for other in CHIPS.values() if not _missing(other).fullmatch(name)]
    fix = f"guard it with #if __NPU_ARCH__, or lint with --chip {' or '.join(others)}"
    if name.startswith("aclshmemx_udma_"):
        fix = f"use aclshmemx_mte_put_nbi, aclshmemx_mte_get_nbi and aclshmemx_mte_quiet, or {fix}"
    return Hit(source, offset, "chip-lacks-api", f"the {chip.name} has no {name}", fix)
