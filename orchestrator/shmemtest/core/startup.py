"""Spares a process of ours the interpreter's work that only slows its start and its end."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Imports make many objects that stay, and the default would search them again and again."""
    gc.set_threshold(50_000)
    # The system takes back the memory at once, so the search at the end finds nothing of use.
    atexit.register(gc.freeze)
