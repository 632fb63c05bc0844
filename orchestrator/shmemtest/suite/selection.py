"""Chooses the cases of a run: a suite, options that override it, a filter and a shard."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from shmemtest.core.errors import UsageError
from shmemtest.suite.document import Suite
from shmemtest.suite.matrix import MAX_CASES, Entry, Matrix, parse_value, takes


def _option(axis: str) -> str:
    return "--" + axis.replace("_", "-")


def matrix_from_options(options: Mapping[str, Sequence[str] | None]) -> Matrix:
    """Each option may be repeated, or hold a list with commas."""
    axes = {}
    for axis, texts in options.items():
        parts = [part.strip() for text in texts or () for part in text.split(",")]
        try:
            if parts:
                axes[axis] = [parse_value(axis, part, Path.cwd()) for part in parts]
        except ValueError as error:
            raise UsageError(f"{_option(axis)}: {error}") from error
    if "count" in axes and "size" in axes:
        raise UsageError("give --count or --size, not both")
    return Matrix(axes)


def _overridden(matrix: Matrix, overrides: Matrix, suites_own: set[str]) -> Matrix:
    """An operator that the suite names keeps only its own matrices; any other gets them all."""
    result = matrix.overridden_by(overrides)
    if "op" not in overrides.axes:
        return result
    own = matrix.axes.get("op", [])
    operators = [op for op in overrides.axes["op"] if op in own or op not in suites_own]
    return Matrix(result.axes | {"op": operators}, result.origin)


def expand(suite: Suite, overrides: Matrix) -> list[Entry]:
    suites_own = {op for matrix in suite.matrices for op in matrix.axes.get("op", [])}
    chosen: dict[str, Entry] = {}
    work = 0
    for matrix in suite.matrices:
        entries = list(_overridden(matrix, overrides, suites_own).entries())
        if not overrides.axes and all(entry.skip for entry in entries):
            raise UsageError(f"{matrix.origin}{entries[0].skip}")
        work += len(entries)
        if work > MAX_CASES:
            raise UsageError(f"{matrix.origin}the suite has more than {MAX_CASES} cases")
        for entry in entries:
            first = chosen.setdefault(entry.case.id, entry)
            if first.case.folder != entry.case.folder:
                both = f"{first.case.folder} and {entry.case.folder}"
                raise UsageError(f"two operators are named {entry.case.op}: {both}")
    operators = {entry.case.folder: entry.case.op for entry in chosen.values()}
    for axis in overrides.axes:
        if not any(takes(folder, axis) for folder in operators):
            hint = "; give the sizes with --shape" if axis in ("count", "size") else ""
            names = ", ".join(operators.values())
            raise UsageError(f"{_option(axis)} does not apply to {names}{hint}")
    if all(entry.skip for entry in chosen.values()):
        raise UsageError(str(next(iter(chosen.values())).skip))
    return list(chosen.values())


def _matches(expression: str, case_id: str) -> bool:
    def holds(term: str) -> bool:
        negated = term.startswith("not ")
        words = term.removeprefix("not ").split()
        # A whole number must match whole: ranks=1 is not ranks=16.
        patterns = (
            re.escape(word) + (r"\b" if re.search(r"=\d+$", word) else "") for word in words
        )
        return all(re.search(pattern, case_id) for pattern in patterns) != negated

    return any(
        all(holds(term.strip()) for term in alternative.split(" and "))
        for alternative in expression.split(" or ")
    )


def select(entries: list[Entry], keyword: str | None, shard: str | None) -> list[Entry]:
    if keyword:
        if "(" in keyword:
            raise UsageError("-k takes words joined by and, or and not, without brackets")
        matching = [entry for entry in entries if _matches(keyword.lower(), entry.case.id.lower())]
        if not matching:
            raise UsageError(f"-k {keyword!r} matches none of the {len(entries)} cases; see --list")
        entries = matching
    if shard:
        match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise UsageError(f"--shard takes i/n with i from 1 to n, such as 2/4, not {shard!r}")
        if int(match[1]) > len(entries):
            raise UsageError(f"shard {shard} is empty: there are only {len(entries)} cases")
        entries = entries[int(match[1]) - 1 :: int(match[2])]
    return entries
