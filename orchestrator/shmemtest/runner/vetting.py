"""What can be held against a case before anything is built."""

from shmemtest.core.cases import Case
from shmemtest.core.errors import UsageError
from shmemtest.core.options import Options
from shmemtest.core.results import Finding
from shmemtest.core.units import format_bytes, plural
from shmemtest.launch.memory import RANK_OVERHEAD_BYTES
from shmemtest.operators.loader import load_operator
from shmemtest.rank.case_run import batch_size
from shmemtest.runner.ranks import bytes_per_call
from shmemtest.verify.layout import buffers_on_heap, check_heap, check_layout

# Two rounds among 1,024 ranks, which is what bring-up's AllReduce takes at its largest.
MAX_PLANNED_PUTS = 2 * 1024**2


def memory_needed(case: Case, options: Options) -> int:
    """Of host memory: the copies that a rank checks and, on the model, its device's memory too."""
    per_call = bytes_per_call(case)
    device = batch_size(case, per_call) * per_call + load_operator(case.folder).window_bytes(case)
    device += buffers_on_heap(case)
    placement = options.placement
    # The model's ranks all share one machine. A card's host is taken to be like this one.
    apart = placement.spans_hosts and options.backend == "ascend"
    on_one_host = max(share for _, share in placement.shares(case.ranks)) if apart else case.ranks
    return on_one_host * (
        RANK_OVERHEAD_BYTES + per_call + (device if options.backend == "cpu" else 0)
    )


def vet(case: Case, options: Options, free_memory: int) -> list[Finding]:
    """Return why the case cannot be launched: its heap, its size or its layout."""
    operator = load_operator(case.folder)
    if too_small := check_heap(operator, case):
        return [too_small]
    if (needed := memory_needed(case, options)) > free_memory:
        message = f"it needs {format_bytes(needed)} of memory; {format_bytes(free_memory)} is free"
        fix = "use a smaller count, or fewer ranks"
        return [Finding("environment", "out-of-memory", message, fix=fix)]
    rounds = operator.rounds(case) or 0
    # The puts into symmetric outputs are as many as those of one round.
    if (counted := rounds or int(case.symmetric)) * case.ranks**2 > MAX_PLANNED_PUTS:
        raise UsageError(
            f"{case.id} has {plural(counted, 'round')}, over {MAX_PLANNED_PUTS} puts; "
            "use a larger window, or fewer ranks"
        )
    fault = check_layout(operator, case, range(rounds))
    return [fault] if fault else []
