"""UDMA transfers that nothing ever completes."""

import re
from collections.abc import Iterator, Sequence

from shmemtest.lint.operators import Neighbourhood
from shmemtest.lint.source import Hit
from shmemtest.lint.sync.calls import calls

# Not put_signal: its receiver learns of the arrival from the signal.
_TRANSFER = re.compile(r"aclshmemx_udma_(?:(?:relay_)?(?:put|get)_nbi|atomic_add|atomic_inc)")
# The atomics other than add and inc quiet their peer themselves.
_QUIET = re.compile(r"aclshmemx_udma_(?:quiet|atomic_(?!add|inc))")


def check_udma(neighbourhoods: Sequence[Neighbourhood]) -> Iterator[Hit]:
    for sources, context in neighbourhoods:
        transfers = [(source, call) for source in sources for call in calls(source, _TRANSFER)]
        if transfers and not any(_QUIET.search(source.code) for source in context):
            for source, call in transfers:
                message = (
                    f"{call.name} has no aclshmemx_udma_quiet in this operator; "
                    "neither a barrier nor aclshmem_quiet waits for UDMA"
                )
                fix = "call aclshmemx_udma_quiet(pe) before the data is used or announced"
                yield Hit(source, call.offset, "udma-no-quiet", message, fix)
