"""Timing an operator over a sweep of sizes."""

from dataclasses import replace

from shmemtest.api.axes import Values, load_cases
from shmemtest.api.recording import Call, Recording
from shmemtest.bench.options import Sweep
from shmemtest.core.errors import UsageError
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
    from shmemtest.bench.baseline import Baseline, read_earlier
    from shmemtest.bench.bench_run import Bench
    from shmemtest.bench.sweep import sized, sizes
    from shmemtest.core.dtypes import DTYPES, REDUCTIONS, SCALED_DTYPES
    from shmemtest.operators.loader import load_operator

    call, sweep = Call("bench", settings, recording), checked(sweep or Sweep(), "bench")
    options = replace(call.options(), checks=False)
    if sweep.npus:
        placement = options.placement.with_slots(sweep.npus)
        options = replace(options, placement=placement)
        axes.setdefault("ranks", sweep.npus * max(1, len(placement.hosts)))
    everything = {"dtype": [*DTYPES, *SCALED_DTYPES], "reduce": list(REDUCTIONS)}
    whole_axes = {k: v for k, v in everything.items() if as_list(axes.get(k)) == ["all"]}
    if "in_place" in axes:
        raise UsageError("bench times each case both out of place and in place; leave out in_place")
    if sweep.local_register is not None:
        if "symmetric" in axes:
            raise UsageError("give -R or --symmetric, not both; -R 2 is --symmetric")
        axes["symmetric"] = sweep.local_register == 2
    wanted: dict[str, Values] = {"op": "all_reduce", **axes, **whole_axes}
    # Scripts pass -o and -r to every collective, and those without a use for one ignore it.
    plain, _ = load_cases(None, {k: v for k, v in wanted.items() if k not in ("reduce", "root")})
    if not any(entry.case.reduce for entry in plain):
        wanted.pop("reduce", None)
    if not any(load_operator(entry.case.folder).takes("root") for entry in plain):
        wanted.pop("root", None)
    entries, _ = load_cases(None, wanted)
    if "dtype" in whole_axes:
        entries = [e for e in entries if not (e.skip and e.case.dtype in SCALED_DTYPES)]
    if "count" not in axes and "size" not in axes:
        last = sweep.minbytes if sweep.maxbytes is None else sweep.maxbytes
        steps = sizes(sweep.minbytes, last, sweep.stepbytes, sweep.stepfactor)
        entries = list(sized(entries, steps))
    earlier = None
    if sweep.baseline:
        report = read_earlier(sweep.baseline, "bench", call.result)
        earlier = Baseline(report, str(sweep.baseline), sweep.threshold)
    return call.run(Bench(entries, sweep, earlier), options)
