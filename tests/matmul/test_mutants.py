"""Each synchronisation call of the fused kernel is needed, and the checker sees it go."""

from dataclasses import replace

import pytest

from mutation.mutants import hunt
from shmemtest.core.options import Options
from shmemtest.core.resources import COLLECTIVES
from shmemtest.suite.matrix import make_case


@pytest.mark.sweep
def test_every_mutant_is_caught():
    settings = {"ranks": 2, "dtype": "mxfp8_e4m3", "cores": 2, "iterations": 2}
    settings |= {"shape": "48x48x256", "tile": 16, "ring": 2, "blocks": "16x16x64/128"}
    case = make_case(str(COLLECTIVES / "all_to_all_matmul"), settings)
    # One core with two peers must wait for its MTE relay between them.
    relayed = replace(case, ranks=3, cores=1, iterations=1).with_axes(shape="16x16x64")
    caught = hunt([(case, Options(auto_sync=False)), (relayed, Options(engine="mte"))])
    assert {mutant.call for mutant in caught} == {
        *("barrier", "quiet", "aclshmem_quiet", "PipeBarrier", "SetFlag", "WaitFlag"),
        *("CrossCoreSetFlag", "CrossCoreWaitFlag"),
    }
    assert [mutant for mutant, rules in caught.items() if not rules] == []


@pytest.mark.sweep
def test_every_mutant_of_the_reduce_scatter_that_matters_alone_is_caught():
    settings = {"ranks": 2, "cores": 2, "iterations": 2}
    settings |= {"shape": "80x96x256", "tile": 16, "blocks": "16x16x64/128"}
    case = make_case(str(COLLECTIVES / "matmul_reduce_scatter"), settings)
    caught = hunt([(case, Options(auto_sync=False))])
    own = {m: rules for m, rules in caught.items() if m.stack[0][0].endswith("kernel.cpp")}
    own |= {m: rules for m, rules in caught.items() if m.call in ("barrier", "quiet")}
    assert {"barrier", "quiet", "PipeBarrier", "CrossCoreWaitFlag"} <= {m.call for m in own}
    # A mixed kernel's barrier drains the pipes itself. Only a sequence needs the last one.
    survivors = sorted(mutant.call for mutant, rules in own.items() if not rules)
    assert survivors == ["PipeBarrier", "barrier"]
