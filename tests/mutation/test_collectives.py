from dataclasses import replace

import pytest

from mutation.mutants import hunt
from shmemtest.core.chips import CHIPS
from shmemtest.core.options import Options
from shmemtest.core.resources import COLLECTIVES
from shmemtest.operators.loader import load_operator
from shmemtest.suite.matrix import make_case

ON_950 = Options(auto_sync=False)
# Its vector pipe needs the barriers that a 950's does not.
ON_910B = Options(chip=CHIPS["910b"], engine="mte", auto_sync=False)
# The others' kernels for symmetric buffers synchronise as one of these does.
DIRECT = ("all_to_all", "all_reduce", "reduce_scatter")


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    [
        "all_to_all",
        "all_gather",
        "all_reduce",
        "reduce_scatter",
        "broadcast",
        "all_to_all_v",
        *(
            pytest.param(name, marks=pytest.mark.sweep)
            for name in ("reduce", "gather", "scatter", "send_recv")
        ),
    ],
)
def test_every_synchronisation_call_is_needed_and_its_loss_is_caught(name):
    folder = str(COLLECTIVES / name)
    reduction = "sum" if load_operator(folder).reductions else None
    # Two rounds, each with enough tiles for every buffer to be reused.
    point = {"ranks": 3, "count": 300_001, "cores": 2, "window": 384 << 10, "iterations": 2}
    cases = [
        make_case(folder, point | {"dtype": dtype})
        for dtype in (["bf16", "fp32"] if reduction else ["fp16"])
    ]
    if name in DIRECT:
        cases += [replace(case, symmetric=True) for case in cases]
    caught = hunt([(case, options) for options in (ON_950, ON_910B) for case in cases])

    assert {"barrier", "quiet", "PipeBarrier", "EnQue", "FreeTensor"} <= {m.call for m in caught}
    assert [mutant for mutant, rules in caught.items() if not rules] == []
