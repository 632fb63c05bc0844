"""The CPU model's speed, each figure beside its peer in the same run. Nothing here is an NPU's."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

REPEATS = 5
IN_THE_MEAN = ("all_to_all", "all_gather", "all_reduce")
COLLECTIVES = (*IN_THE_MEAN, "reduce_scatter")
MIB = 1 << 20

Case = dict[str, Any]


def shmemtest(
    *words: object, watch_memory: bool = False, **environment: str
) -> tuple[list[Case], float, int]:
    """Return the cases, the seconds, and the largest resident size of any rank."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-m", "shmemtest", *map(str, words), "--backend", "cpu"]
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [*command, "--json", report], stdout=subprocess.DEVNULL, env=os.environ | environment
        )
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                peak = max([peak, *(p.memory_info().rss for p in process.children(recursive=True))])
            time.sleep(0.2)
        if process.wait():
            sys.exit(f"failed: shmemtest {' '.join(command[3:])}")
        return json.loads(report.read_text())["cases"], time.perf_counter() - began, peak


def against_mpi(open_mpi: str) -> None:
    print(f"Microseconds a call, fp32, median of {REPEATS} runs; speed is over the faster MPI")
    print(f"{'':16}{'ranks':>6}{'MiB':>5}{'model':>9}{'MPICH':>9}{'Open MPI':>10}{'speed':>7}")
    sweep = ("--op", ",".join(COLLECTIVES), "--ranks", "2,8", "-b", "1M", "-e", "16M", "-f", 16)
    cells: dict[tuple[str, int, int], list[list[float]]] = {}
    for _, (column, launcher) in itertools.product(
        range(REPEATS), ((1, ()), (2, ("--mpiexec", open_mpi)))
    ):
        for case in shmemtest("bench", *sweep, "-n", 40, "-c", 0, "--vs-mpi", *launcher)[0]:
            times = cells.setdefault(
                (case["op"], case["ranks"], case["bytes"] // MIB), [[], [], []]
            )
            times[0].append(case["time_us"])
            times[column].append(case["figures"]["mpi_time_us"])
    speeds = []
    for (op, ranks, size), times in cells.items():
        model, mpich, other = map(statistics.median, times)
        speed = min(mpich, other) / model
        speeds += [speed] * (op in IN_THE_MEAN)
        print(f"{op:16}{ranks:6}{size:5}{model:9.0f}{mpich:9.0f}{other:10.0f}{speed:7.2f}")
    mean = statistics.geometric_mean(speeds)
    print(f"over {', '.join(IN_THE_MEAN)}: geometric mean {mean:.2f}, lowest {min(speeds):.2f}")


def fused_matmul() -> None:
    # These would hold NumPy to an older kernel than its best.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    shape = ("--op", "all_to_all_matmul", "-d", "mxfp8_e4m3", "--shape", "2048x2048x2048")
    (case,), _, _ = shmemtest("bench", *shape, "--ranks", 2, "-n", 5, "-w", 1, "-c", 0, "--vs-mpi")
    model, peer = case["time_us"] / 1e3, case["figures"]["mpi_time_us"] / 1e3
    print(
        f"{case['id']}: model {model:.0f} ms, MPI and NumPy {peer:.0f} ms, speed {peer / model:.2f}"
    )


def cost_of_checks() -> None:
    print("Checks on against --no-check: 1 MiB buffers, 8 ranks, 100 calls")
    for op in COLLECTIVES:
        size = MIB if op == "all_reduce" else MIB // 8
        words = ("run", "--op", op, "--ranks", 8, "--size", size, "--iterations", 100)
        ((on,), _, _), ((off,), _, _) = shmemtest(*words), shmemtest(*words, "--no-check")
        kernels, whole = on["time_us"] / off["time_us"], on["wall_seconds"] / off["wall_seconds"]
        print(f"{op:16} kernels {kernels:.1f} times, whole case {whole:.1f} times")
    for iterations in (100, 1000):
        words = (
            "run",
            "--op",
            "all_reduce",
            "--ranks",
            8,
            "--size",
            MIB,
            "--iterations",
            iterations,
        )
        (case,), _, peak = shmemtest(*words, watch_memory=True)
        print(
            f"all_reduce, {iterations:4} calls: {case['wall_seconds']:.1f} s, "
            f"largest rank {peak / MIB:.0f} MiB"
        )


def suite_and_build() -> None:
    bare = [str(Path(sys.executable).with_name("mpiexec.gforker")), "-n", "8", sys.executable, "-c"]
    starts = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        subprocess.run(
            [*bare, "import numpy, mpi4py.MPI"], check=True, env=os.environ | {"UCX_TLS": "self,sm"}
        )
        starts.append(time.perf_counter() - began)
    start = statistics.median(starts)
    cases, seconds, _ = shmemtest("run", "correctness")
    print(
        f"correctness: {len(cases)} cases in {seconds:.1f} s, {seconds / start:.0f} times "
        f"a bare start of {start:.2f} s"
    )
    with tempfile.TemporaryDirectory() as cache:
        print(f"first build: {shmemtest('build', SHMEMTEST_CACHE=cache)[1]:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--open-mpi", required=True, help="Open MPI's mpiexec")
    arguments = parser.parse_args()
    print(f"On the CPU model, with {len(os.sched_getaffinity(0))} CPUs. No NPU is used.\n")
    shmemtest("build")
    against_mpi(arguments.open_mpi)
    for section in (fused_matmul, cost_of_checks, suite_and_build):
        print()
        section()


if __name__ == "__main__":
    main()
