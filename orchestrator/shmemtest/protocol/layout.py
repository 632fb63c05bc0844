"""The part of the simulation's memory that the launcher uses too.

`tools/generate.py` writes the same for the model, in native/model/simulation/protocol.h.
"""

from ctypes import Structure, c_uint64

from shmemtest.core.options import MAX_MODEL_RANKS

# A slot is one process with its card.
SLOTS = MAX_MODEL_RANKS
MAX_REMOVED_SITES = 64

# A slot's entries are JSON, each ended by a zero. The first empty one ends the slot's list.
STATUS_TABLE_OFFSET = 1 << 20
STATUS_BYTES = 1024
STATUSES_PER_SLOT = 2048
UNUSED_STATUS = "-"


class Control(Structure):
    """At the start of the memory."""

    _fields_ = (
        # Written by the launcher.
        ("case_number", c_uint64),
        ("seed", c_uint64),
        # By slot.
        ("has_departed", c_uint64 * SLOTS),
        # Synchronisation calls to leave out, for mutation tests. Ends at the first zero.
        ("removed_sites", c_uint64 * MAX_REMOVED_SITES),
        # Written by the ranks: rises whenever one of them gets further.
        ("progress", c_uint64),
    )


def status_offset(slot: int, entry: int) -> int:
    return STATUS_TABLE_OFFSET + (slot * STATUSES_PER_SLOT + entry) * STATUS_BYTES
