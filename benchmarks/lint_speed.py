"""Time the HCCL rules beside plain grep: python benchmarks/lint_speed.py FOLDER"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 5


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    # With /dev/null as its output, grep would stop at the first match.
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode > 1:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = str(parser.parse_args().folder)
    lint = [sys.executable, "-m", "shmemtest", "lint", folder]
    commands = {
        "grep": ["grep", "-rn", "Hccl" + "::", folder],
        "lint --select hccl": [*lint, "--select", "hccl"],
        "lint, every rule": lint,
    }
    seconds(commands["grep"])  # Fills the page cache.
    rounds = [{name: seconds(line) for name, line in commands.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in commands}
    for name, median in medians.items():
        print(f"{name:20}{median:8.3f} s{median / medians['grep']:8.1f} x grep")


if __name__ == "__main__":
    main()
