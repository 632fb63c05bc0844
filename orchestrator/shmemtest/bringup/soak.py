"""Repeats a case on the same ranks, with a new seed each time, until a time is up."""

import time

from shmemtest.runner.suite_run import Trial

# Memory is first noted after this many rounds, when the allocators have settled.
_WARM_ROUNDS = 3


def soak(seconds: float, trial: Trial) -> None:
    deadline, figures = time.monotonic() + seconds, trial.outcome.figures
    figures["rounds"] = 0
    while True:
        resident = max(done.measured.resident_bytes for done in trial.run())
        figures["rounds"] += 1
        figures["resident_bytes_last"] = resident
        if figures["rounds"] <= _WARM_ROUNDS:
            figures["resident_bytes_first"] = resident
        if time.monotonic() >= deadline or trial.evidence.findings():
            return
        trial.seed += 1
