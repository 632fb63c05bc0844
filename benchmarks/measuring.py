"""What the benchmarks share: timed runs, their memory, the bare launch, and Markdown tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from shmemtest.launch.open_files import allow_open_files

MIB = 1 << 20
# Looking at the processes' memory takes at most this part of one core.
_SAMPLING_SHARE = 0.1


@dataclass(frozen=True)
class Run:
    # As in the JSON report.
    cases: list[dict[str, Any]]
    seconds: float
    # Zero unless it was watched.
    peak_bytes: int


def _bytes_in(path: str) -> dict[str, int]:
    lines = (line.split() for line in Path(path).read_text().splitlines())
    return {words[0].rstrip(":"): int(words[1]) << 10 for words in lines if words[-1:] == ["kB"]}


def _shared_bytes() -> int:
    return _bytes_in("/proc/meminfo")["Shmem"]


def _own_bytes(root: psutil.Process) -> int:
    """The PSS and the page tables of a tree of processes, without shared memory."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(OSError, KeyError):
                sizes = _bytes_in(f"/proc/{process.pid}/smaps_rollup")
                tables = _bytes_in(f"/proc/{process.pid}/status")["VmPTE"]
                total += sizes["Pss"] - sizes["Pss_Shmem"] + tables
    return total


def _peak_bytes(process: psutil.Popen, shared_before: int) -> int:
    """Shared memory is counted for the whole machine, since a page of it need not be mapped."""
    peak = 0
    while process.poll() is None:
        began = time.thread_time()
        peak = max(peak, _own_bytes(process) + _shared_bytes() - shared_before)
        with suppress(psutil.TimeoutExpired):
            process.wait((time.thread_time() - began) / _SAMPLING_SHARE)
    return peak


def shmemtest(
    *words: object,
    arguments: Sequence[object] = (),
    watch_memory: bool = False,
    environment: Mapping[str, str] | None = None,
) -> Run:
    """Run the command on the model, where it must pass. `arguments` are a program's own."""
    with tempfile.TemporaryDirectory() as folder:
        report, log = Path(folder, "report.json"), Path(folder, "log")
        line = [*words, "--backend", "cpu", "--json", report, *["--"] * bool(arguments), *arguments]
        shared_before, began = _shared_bytes(), time.perf_counter()
        with log.open("w") as output:
            process = psutil.Popen(
                [sys.executable, "-m", "shmemtest", *map(str, line)],
                stdout=output,
                stderr=output,
                env={**os.environ, **(environment or {})},
            )
        peak = _peak_bytes(process, shared_before) if watch_memory else 0
        if process.wait():
            sys.exit(f"{log.read_text()[-4000:]}\nfailed: shmemtest {' '.join(map(str, words))}")
        seconds = time.perf_counter() - began
        return Run(json.loads(report.read_text())["cases"], seconds, peak)


def bare_launch_seconds(ranks: int) -> float:
    """The embedded mpiexec, starting Pythons that only import numpy and mpi4py.

    Take the quickest of several: mpiexec often idles for a second or two after they have ended.
    """
    mpiexec = Path(sys.executable).with_name("mpiexec.gforker")
    allow_open_files(ranks, per_rank=3)
    began = time.perf_counter()
    subprocess.run(
        [mpiexec, "-n", str(ranks), sys.executable, "-c", "import numpy, mpi4py.MPI"],
        check=True,
        # As shmemtest's own ranks have them.
        env=os.environ | {"UCX_TLS": "self,sm", "OPENBLAS_NUM_THREADS": "1"},
    )
    return time.perf_counter() - began


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As docs/performance.md has it. Each row is printed as soon as it has been measured."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
