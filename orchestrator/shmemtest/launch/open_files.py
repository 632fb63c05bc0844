"""A launch holds a few open files for each rank, and the usual limit is 1,024 in all."""

import resource

from shmemtest.core.errors import SetupError

_BESIDE_THE_RANKS = 64
# Launches that run side by side share the launcher's limit.
_HEADROOM = 8


def allow_open_files(ranks: int, per_rank: int) -> None:
    """Raise this process's limit, which mpiexec inherits."""
    needed = ranks * per_rank + _BESIDE_THE_RANKS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < needed:
        raise SetupError(
            f"{ranks} ranks need {needed} open files, and the limit is {hard}; raise `ulimit -Hn`"
        )
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _HEADROOM * needed)), hard))
