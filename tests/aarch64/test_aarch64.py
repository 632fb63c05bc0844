"""Most Ascend hosts are Arm: cross-compile the model, and run two ranks under qemu-user."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import command
from command import lines_of, marked_findings, run_program

COMPILER, EMULATOR = "aarch64-linux-gnu-g++", "qemu-aarch64"
MISSING = [tool for tool in (COMPILER, EMULATOR) if not shutil.which(tool)]
HERE = Path(__file__).parent


@pytest.mark.sweep
@pytest.mark.skipif(
    bool(MISSING) and os.environ.get("CI") != "true", reason=f"not installed: {', '.join(MISSING)}"
)
def test_two_ranks_compute_and_a_race_is_found_with_its_lines(monkeypatch):
    libc = subprocess.check_output([COMPILER, "-print-file-name=libc.so.6"], text=True).strip()
    environment = {
        "SHMEMTEST_CXX": COMPILER,
        "QEMU_LD_PREFIX": str(Path(libc).resolve().parents[1]),
    }
    monkeypatch.setattr(command, "SHMEMTEST", [command.SHMEMTEST[0], HERE / "under_qemu.py"])
    source = HERE / "exchange.cpp"

    twin = run_program(source, arguments=["fixed"], env=environment)
    assert (twin.code, twin.findings) == (0, []), twin.text
    assert "aarch64 rank 0 has 3" in twin.text
    assert "aarch64 rank 1 has 1.5" in twin.text

    fault = run_program(source, env=environment)
    marked = marked_findings(source)["error", "missing-quiet"]
    assert (fault.code, lines_of(fault.finding("missing-quiet"))) == (1, marked), fault.text
