"""Checks what a run needs, one thing at a time, and says how to get what is missing."""

import socket
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cached_property

from shmemtest.analysis.evidence import Evidence
from shmemtest.analysis.sites import Sites
from shmemtest.build.ascend import find_bisheng, find_cann, find_shmem, has_npu_driver
from shmemtest.build.builder import Builder
from shmemtest.build.cpu import CpuToolchain
from shmemtest.core.errors import SetupError
from shmemtest.core.options import Options
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.core.units import format_bytes, plural
from shmemtest.launch.devices import check_chip
from shmemtest.launch.memory import RANK_OVERHEAD_BYTES, available_memory
from shmemtest.launch.mpi import find_mpi
from shmemtest.launch.ports import free_bootstrap_address
from shmemtest.launch.watchdog import Aborted
from shmemtest.protocol.orders import Started
from shmemtest.runner.ranks import Ranks

# Only a SHMEM built without UDMA holds the text with which it refuses it.
_REFUSES_UDMA = b"UDMA support is not enabled"


class Doctor:
    def __init__(
        self, options: Options, result: Result, reporter: Reporter, ranks: int | None
    ) -> None:
        self._options, self._result, self._reporter = options, result, reporter
        self._ranks = ranks
        self._failed: set[str] = set()
        # The visible devices of each host, once they have been counted.
        self.devices: dict[str, int] = {}

    def run(self) -> bool:
        """Return whether all is well."""
        if self._options.backend == "cpu":
            self._check("compiler", self._compiler)
            built_by = ["compiler"]
        else:
            self._check("driver", self._driver)
            self._check("CANN", lambda: str(find_cann()))
            self._check("bisheng", self._bisheng, "CANN")
            self._check("SHMEM", self._shmem)
            built_by = ["driver", "bisheng", "SHMEM"]
        self._check("memory", self._memory)
        self._check("bootstrap port", self._port)
        self._check(
            "MPI launcher", lambda: find_mpi(self._options, self._ranks or self._probes).command[0]
        )
        self._check("native library", lambda: str(self._builder.runtime), *built_by)
        self._check("MPI library", self._mpi_library, "MPI launcher", "native library")
        if self._options.backend == "ascend":
            self._check("chip", self._chip, "MPI library")
            self._check("devices", self._count_devices, "MPI library")
        return not self._failed

    def _check(self, name: str, check: Callable[[], str], *needs: str) -> None:
        outcome, findings = CaseResult(name, "doctor", 0), []
        self._result.cases.append(outcome)
        if blocker := next((need for need in needs if need in self._failed), None):
            outcome.reason = f"needs {blocker}"
        else:
            try:
                outcome.status, outcome.reason = "passed", check()
            except SetupError as error:
                outcome.status = "failed"
                findings = [Finding("environment", "setup", str(error), case=name)]
        if outcome.status != "passed":
            self._failed.add(name)
        self._result.findings += findings
        self._reporter.checked(outcome, findings)

    @cached_property
    def _builder(self) -> Builder:
        return Builder(self._options, self._reporter.building)

    @property
    def _probes(self) -> int:
        """Enough ranks to reach every host, and to show whether MPI makes one world of them."""
        return max(2, len(self._options.placement.hosts))

    @cached_property
    def _seen(self) -> list[Started]:
        evidence = Evidence(Sites())
        options = replace(self._options, placement=self._options.placement.evenly(), faults=())
        with closing(Ranks(self._probes, options, evidence)) as ranks:
            try:
                return ranks.start(self._builder)
            except Aborted:
                said = [finding.message for finding in evidence.findings()] + list(
                    evidence.outputs.values()
                )[:1]
                raise SetupError(
                    "\n".join([*said, "check the MPI and, on a card, `npu-smi info`"])
                ) from None

    def _compiler(self) -> str:
        toolchain = CpuToolchain(self._options.chip)
        return f"{toolchain.compiler} {toolchain.version}"

    def _driver(self) -> str:
        if not has_npu_driver():
            raise SetupError(
                "no NPU driver was found (no /dev/davinci*, no npu-smi); install it, or give the "
                "container the devices. To use the CPU model instead, pass --backend cpu"
            )
        return "present"

    def _bisheng(self) -> str:
        compiler, version = find_bisheng(find_cann())
        return f"{compiler}: {next(iter(version.strip().splitlines()), '')}"

    def _shmem(self) -> str:
        home = find_shmem()
        if self._options.engine != "udma":
            return str(home)
        if _REFUSES_UDMA in (home / "lib" / "libshmem.so").read_bytes():
            raise SetupError(
                f"the SHMEM in {home} was built without UDMA; rebuild it with `scripts/build.sh "
                "-soc_type Ascend950` against a CANN that has hcomm, or pass --engine mte"
            )
        return f"{home}, with UDMA"

    def _memory(self) -> str:
        free, ranks, placement = available_memory(), self._ranks or 8, self._options.placement
        if placement.spans_hosts:
            ranks = max(share for _, share in placement.evenly().shares(ranks))
        if free < ranks * RANK_OVERHEAD_BYTES * 2:
            raise SetupError(
                f"{format_bytes(free)} is too little for {ranks} ranks; free some, or use fewer"
            )
        return f"{format_bytes(free)} available"

    def _port(self) -> str:
        placement = self._options.placement
        host = placement.address() if placement.spans_hosts else "127.0.0.1"
        try:
            address = free_bootstrap_address(host)
            with socket.create_server((host, int(address.rpartition(":")[2]))) as server:
                socket.create_connection(server.getsockname(), timeout=5).close()
        except OSError as error:
            raise SetupError(
                f"cannot listen and connect on {host}: {error}; "
                "bring the interface up, and check the firewall"
            ) from error
        return address

    def _mpi_library(self) -> str:
        library = " ".join(self._seen[0].mpi.split()[:3])
        return f"{library}, of the launcher's family"

    def _chip(self) -> str:
        for seen in self._seen:
            check_chip(seen, self._options)
        return ", ".join(sorted({seen.soc for seen in self._seen}))

    def _count_devices(self) -> str:
        self.devices = {seen.host: len(seen.devices) for seen in self._seen}
        counts = ", ".join(f"{plural(n, 'device')} on {host}" for host, n in self.devices.items())
        if not all(self.devices.values()) or sum(self.devices.values()) < (self._ranks or 1):
            raise SetupError(
                f"too few are visible: {counts}; check `npu-smi info`, and that "
                "ASCEND_RT_VISIBLE_DEVICES is unset or lists ascending ids"
            )
        return counts
