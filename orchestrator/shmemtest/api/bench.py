"""Timing an operator over a sweep of sizes."""

from dataclasses import replace

from shmemtest.api.axes import Values, load_cases
from shmemtest.api.recording import Call, Recording
from shmemtest.bench.options import Sweep
from shmemtest.core.flags import as_list, checked
from shmemtest.core.results import Result
from shmemtest.core.settings import Settings


def run_bench(
    *,
    sweep: Sweep | None = None,
    settings: Settings | None = None,
    recording: Recording | None = None,
    **axes: Values,
) -> Result:
    """Do what `shmemtest bench` does. `dtype` and `reduce` may be "all"."""
    from shmemtest.bench.baseline import Baseline
    from shmemtest.bench.bench_run import Bench
    from shmemtest.bench.sweep import sized, sizes
    from shmemtest.core.dtypes import DTYPES, REDUCTIONS, SCALED_DTYPES

    call, sweep = Call("bench", settings, recording), checked(sweep or Sweep(), "bench")
    options = replace(call.options(), checks=False)
    everything = {"dtype": [*DTYPES, *SCALED_DTYPES], "reduce": list(REDUCTIONS)}
    whole_axes = {k: v for k, v in everything.items() if as_list(axes.get(k)) == ["all"]}
    entries, _ = load_cases(None, {"op": "all_reduce", **axes, **whole_axes})
    if "dtype" in whole_axes:
        entries = [e for e in entries if not (e.skip and e.case.dtype in SCALED_DTYPES)]
    if "count" not in axes and "size" not in axes:
        last = sweep.minbytes if sweep.maxbytes is None else sweep.maxbytes
        steps = sizes(sweep.minbytes, last, sweep.stepbytes, sweep.stepfactor)
        entries = list(sized(entries, steps))
    earlier = Baseline(sweep.baseline, sweep.threshold, call.result) if sweep.baseline else None
    call.reporter.expect([entry.case for entry in entries])
    return call.run(Bench(entries, sweep, earlier), options)
