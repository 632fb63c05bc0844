"""Chooses the cases of a run: a suite, options that override it, a filter and a shard."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shmemtest.core.axes import as_text, key_name, option_name, shared_axes
from shmemtest.core.errors import UsageError, unknown_name
from shmemtest.operators.contract import own_axes
from shmemtest.operators.loader import load_operator
from shmemtest.suite.axes import GENERAL_AXES, SET
from shmemtest.suite.document import SUITE_KEYS, Suite
from shmemtest.suite.matrix import MAX_CASES, Entry, Matrix, Selector, Typed, entry_of


def _matrix(texts: Mapping[str, Sequence[str]], labels: Mapping[str, str]) -> Matrix:
    axes: dict[str, list[Any]] = {}
    for name, values in texts.items():
        if name not in GENERAL_AXES:
            axes[name] = [Typed(text, Path.cwd(), "", labels[name]) for text in values]
            continue
        try:
            axes[name] = [GENERAL_AXES[name].read(text, Path.cwd()) for text in values]
        except ValueError as error:
            raise UsageError(f"{labels[name]}: {error}") from error
    if "count" in axes and "size" in axes:
        raise UsageError(f"give {labels['count']} or {labels['size']}, not both")
    return Matrix(axes)


def matrix_from_options(options: Mapping[str, Sequence[str] | None]) -> Matrix:
    """Each option may be repeated, or hold a list with commas."""
    texts: dict[str, list[str]] = {}
    labels: dict[str, str] = {}
    for option, words in options.items():
        for word in words or ():
            name, text, label = option, word, option_name(option)
            if option == SET.name:
                key, _, text = word.partition("=")
                name, label = key_name(key), f"{SET.option} {key.strip()}"
                if not name or not text.strip():
                    raise UsageError(f"--set takes KEY=VALUE, such as topk=2, not {word!r}")
            texts.setdefault(name, []).extend(part.strip() for part in text.split(","))
            labels[name] = label
    return _matrix(texts, labels)


def matrix_from_values(values: Mapping[str, object]) -> Matrix:
    """Each is a value or several. Only in the name of a file or folder is a comma no separator."""
    texts: dict[str, list[str]] = {}
    for name, given in values.items():
        items = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        if not items:
            raise UsageError(f"{name} is empty")
        texts[name] = []
        for item in items:
            is_list = isinstance(item, str) and "/" not in item and name != "op"
            parts = as_text(item).split(",") if is_list else [as_text(item)]
            texts[name] += [part.strip() for part in parts]
    return _matrix(texts, {name: name for name in texts})


def _overridden(matrix: Matrix, overrides: Matrix, suites_own: set[str]) -> Matrix:
    """An operator that the suite names keeps only its own matrices; any other gets them all."""
    result = matrix.overridden_by(overrides)
    if "op" not in result.axes:
        raise UsageError(f"{result.origin}no operator is given; add `op`")
    if "op" not in overrides.axes:
        return result
    operators = [op for op in overrides.operators if op in matrix.operators or op not in suites_own]
    return replace(result, axes=result.axes | {"op": operators})


def _check_keys(suite: Suite, overrides: Matrix) -> None:
    """Whether a key is misspelt is known only once the operators are."""
    folders = {op for matrix in (*suite.matrices, overrides) for op in matrix.operators}
    declared = (name for folder in sorted(folders) for name in own_axes(load_operator(folder)))
    known = dict.fromkeys([*GENERAL_AXES, *shared_axes(), *declared])
    excluded = {id(each): each for matrix in suite.matrices for each in matrix.excluded}
    for matrix in (*suite.matrices, *excluded.values(), overrides):
        for name in matrix.axes:
            if name in known:
                continue
            typed = matrix.axes[name][0]
            if matrix is overrides:
                raise UsageError(unknown_name("axis", name, known))
            if name in SUITE_KEYS:
                raise UsageError(f"{typed.origin}{name} cannot stand here; put it at the top level")
            raise UsageError(typed.origin + unknown_name("key", name, (*known, *SUITE_KEYS)))


def _check_overrides_apply(overrides: Matrix, folders: Iterable[str]) -> None:
    operators = {Path(folder).name: load_operator(folder) for folder in folders}
    for name, values in overrides.axes.items():
        is_amount = name in ("count", "size")
        if name in GENERAL_AXES and not is_amount:
            continue
        if not any(operator.takes(name) for operator in operators.values()):
            own = (axis for each in operators.values() for axis in own_axes(each).values())
            sizing = next((axis for axis in own if axis.count and is_amount), None)
            hint = f"; give the sizes with {sizing.option}" if sizing else ""
            label = option_name(name) if is_amount else values[0].key
            raise UsageError(f"{label} does not apply to {', '.join(operators)}{hint}")


def resolve(suite: Suite, overrides: Matrix) -> list[Matrix]:
    """The suite's matrices with the options applied. Too many cases are refused unmade."""
    _check_keys(suite, overrides)
    suites_own = {op for matrix in suite.matrices for op in matrix.operators}
    matrices, total = [], 0
    for matrix in suite.matrices:
        matrices.append(_overridden(matrix, overrides, suites_own))
        total += matrices[-1].size()
        if total > MAX_CASES:
            raise UsageError(f"{matrix.origin}the suite has more than {MAX_CASES} cases")
    _check_overrides_apply(overrides, dict.fromkeys(op for m in matrices for op in m.operators))
    return matrices


def _add(chosen: dict[str, Entry], entry: Entry) -> None:
    first = chosen.setdefault(entry.case.id, entry)
    if first.case != entry.case:
        ours, theirs = ({*each.case.folders, *map(str, each.case.files)} for each in (first, entry))
        both = " and ".join(sorted(ours ^ theirs)[:2])
        what = "operators are" if first.case.folder != entry.case.folder else "cases are"
        name = entry.case.op if first.case.folder != entry.case.folder else entry.case.id
        raise UsageError(f"two {what} named {name}: {both}")
    # A later matrix may mark a case that an earlier one has.
    chosen[entry.case.id] = Entry(entry.case, first.skip or entry.skip, first.xfail or entry.xfail)


def expand(suite: Suite, overrides: Matrix) -> list[Entry]:
    chosen: dict[str, Entry] = {}
    selectors = {id(m): Selector(m, False) for matrix in suite.matrices for m in matrix.excluded}
    unused = dict(selectors)
    for written, matrix in zip(suite.matrices, resolve(suite, overrides), strict=True):
        # A mark is about the cases that the suite wrote, not about others that options make.
        is_marked = Selector(written, True) if written.skip or written.xfail else lambda _: False
        entries = []
        for case in matrix.cases():
            excluding = [id(each) for each in matrix.excluded if selectors[id(each)](case)]
            for key in excluding:
                unused.pop(key, None)
            if not excluding:
                entries.append(entry_of(case, written if is_marked(case) else None))
        if entries and not overrides.axes and not matrix.skip and all(e.skip for e in entries):
            raise UsageError(f"{matrix.origin}{entries[0].skip}")
        for entry in entries:
            _add(chosen, entry)
    if unused and not overrides.axes:
        raise UsageError(f"{next(iter(unused.values())).matrix.origin}exclude matches no case")
    if not chosen:
        raise UsageError("the suite's `exclude` leaves no case")
    if all(entry.skip for entry in chosen.values()):
        raise UsageError(f"every case is skipped: {next(iter(chosen.values())).skip}")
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
