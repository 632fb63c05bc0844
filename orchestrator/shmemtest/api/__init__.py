"""The way in, for Python programs and for the command alike. docs/python.md is the guide.

Each function imports what does its work when it is called, so that `--help` and the lint start
without NumPy.
"""

from shmemtest.api.bench import run_bench
from shmemtest.api.bisect import run_bisect
from shmemtest.api.bringup import run_bringup, run_doctor
from shmemtest.api.cases import build, collect, run, run_collected
from shmemtest.api.lint import run_lint
from shmemtest.api.programs import run_command, run_program
from shmemtest.api.recording import Recording
from shmemtest.api.text import as_json, explain, read_report
from shmemtest.bench.options import Sweep
from shmemtest.bisect.options import Search
from shmemtest.bringup.options import Plan
from shmemtest.core.errors import CommandError, SetupError, UsageError
from shmemtest.core.reporter import Reporter
from shmemtest.core.results import CaseResult, Finding, Location, Result, Suppression
from shmemtest.core.settings import Settings
from shmemtest.lint.options import LintOptions

__all__ = [
    "CaseResult",
    "CommandError",
    "Finding",
    "LintOptions",
    "Location",
    "Plan",
    "Recording",
    "Reporter",
    "Result",
    "Search",
    "Settings",
    "SetupError",
    "Suppression",
    "Sweep",
    "UsageError",
    "as_json",
    "build",
    "collect",
    "explain",
    "read_report",
    "run",
    "run_bench",
    "run_bisect",
    "run_bringup",
    "run_collected",
    "run_command",
    "run_doctor",
    "run_lint",
    "run_program",
]
