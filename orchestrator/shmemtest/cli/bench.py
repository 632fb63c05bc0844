"""`shmemtest bench`."""

from shmemtest import api
from shmemtest.cli.parameters import CaseFlags, Given, takes
from shmemtest.cli.reports import Reports

_CASES = CaseFlags(
    without=("iterations", "in_place"),
    aliases={"dtype": ("-d", "--datatype"), "reduce": ("-o",), "root": ("-r",)},
)


@takes("bench", api.Sweep, _CASES, api.Settings, Reports)
def bench(given: Given) -> None:
    """Time an operator (default: all_reduce) over a sweep of sizes, with nccl-tests' flags.

    -d and -o also take `all`.
    """
    with given.command(renews=given.text(api.Sweep, "baseline")) as run:
        from shmemtest.report.bench_table import BenchReporter

        sweep, settings = given.read(api.Sweep), given.read(api.Settings)
        recording = run.on_terminal(BenchReporter(run.result, sweep.by_rank))
        api.run_bench(sweep=sweep, settings=settings, recording=recording, **given.axes())
