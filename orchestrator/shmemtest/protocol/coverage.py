"""The counters that the build plants in kernels, and the files in which the model keeps them.

Each device pass has one file, which all processes share. Its name ends in the number of counters.
It holds them as 64-bit words, and then a `Table` as JSON. The model makes it, in coverage.cpp.
"""

from typing import NamedTuple

# Names the folder. It is empty or unset when nothing is counted.
FOLDER_VARIABLE = "SHMEMTEST_MODEL_COVERAGE"
# Makes the front end plant the counters.
COMPILER_OPTION = "--shmemtest-coverage"


class CountedLine(NamedTuple):
    """A line in one function. It has a counter for each stretch of code without a branch."""

    file: str
    line: int
    counters: list[int]


class CountedCall(NamedTuple):
    """A synchronisation call, or a call of a helper that makes one."""

    file: str
    line: int
    # In the compiled text. It only tells two calls on one line apart.
    column: int
    name: str
    counter: int


class Table(NamedTuple):
    source: str
    lines: list[CountedLine]
    calls: list[CountedCall]
