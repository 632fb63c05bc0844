"""Each synchronisation call of the fused kernel is needed, and the checker sees it go."""

from mutation.mutants import hunt
from shmemtest.cases import Case
from shmemtest.options import Options
from shmemtest.resources import COLLECTIVES


def test_every_mutant_is_caught():
    case = Case(
        *(str(COLLECTIVES / "all_to_all_matmul"), 2, "mxfp8_e4m3", 0),
        cores=2,
        iterations=2,
        shape="48x48x256",
        tile=16,
        ring=2,
        blocks="16x16x64/128",
    )
    caught = hunt([(case, Options(auto_sync=False))])
    assert {mutant.call for mutant in caught} == {
        *("barrier", "quiet", "PipeBarrier", "SetFlag", "WaitFlag"),
        *("CrossCoreSetFlag", "CrossCoreWaitFlag"),
    }
    assert [mutant for mutant, rules in caught.items() if not rules] == []
