"""Finds an operator's folder and loads its spec.py. Ours and users' take the same path."""

import functools
import re
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import MethodType
from typing import Literal, get_args

from shmemtest.core import dtypes, shapes
from shmemtest.core.cases import Case
from shmemtest.core.errors import CommandError, UsageError, unknown_name
from shmemtest.core.paths import is_there, real_path, typed_path
from shmemtest.core.resources import COLLECTIVES, NATIVE
from shmemtest.core.settings import Engine
from shmemtest.core.targets import SOURCE_SUFFIXES, Target
from shmemtest.operators.answers import hold_to_contract
from shmemtest.operators.company import answer_for_sequences, answer_for_teams
from shmemtest.operators.contract import Operator, fitted, own_axes

# strict: a put that departs from the layout fails the case. hint: it is reported only where it
# explains a failure. off: the operator counts as declaring no layout.
LayoutCheck = Literal["strict", "hint", "off"]

# `shmemtest new` has written folders of format 1 that import these modules by these names.
sys.modules.update({"shmemtest.dtypes": dtypes, "shmemtest.shapes": shapes})


def shipped_operators() -> dict[str, Path]:
    return {spec.parent.name: spec.parent for spec in sorted(COLLECTIVES.glob("*/spec.py"))}


def _letters(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def find_operator(text: str, relative_to: Path) -> Path:
    """A shipped operator's name wins over a folder of that name; write ./name for the folder."""
    shipped = shipped_operators()
    for name, folder in shipped.items():
        if _letters(name) == _letters(text):
            return folder
    folder = real_path(typed_path(text, relative_to))
    if is_there(spec := folder / "spec.py") and spec.is_file():
        return folder
    if folder.is_dir():
        raise ValueError(f"the folder {text!r} has no spec.py")
    if "/" in text:
        raise ValueError(f"there is no folder {text!r}")
    raise ValueError(unknown_name("operator", text, shipped))


def operator_target(folder: Path, engine: Engine) -> Target:
    sources = sorted(path for path in folder.iterdir() if path.suffix in SOURCE_SUFFIXES)
    if not sources:
        raise UsageError(f"{folder} has no kernel source ({', '.join(SOURCE_SUFFIXES)})")
    includes = (f"-I{path}" for path in (folder, COLLECTIVES, NATIVE / "include"))
    return Target(
        folder.name,
        tuple(sources),
        compile_flags=(*includes, f"-DSHMEMTEST_ENGINE_{engine.upper()}"),
    )


@contextmanager
def spec_errors(folder: str, doing: str = "") -> Iterator[None]:
    """Turn whatever a spec.py raises into a message with its line."""
    try:
        yield
    except (CommandError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        spec = str(Path(folder) / "spec.py")
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == spec]
        name = "" if type(error) is ValueError else f"{type(error).__name__}: "
        what = f"{name}{error}"
        if isinstance(error, SystemExit):
            what = f"it calls sys.exit({error.code!r}), which a spec.py must not"
        raise UsageError(f"{spec}{''.join(lines[-1:])}: {doing}{what}") from error


@functools.cache
def _load_spec(folder: str) -> tuple[Operator, LayoutCheck]:
    with spec_errors(folder):
        names = runpy.run_path(str(Path(folder) / "spec.py"))
        operator, check = names.get("OPERATOR"), names.get("LAYOUT_CHECK", "strict")
        if not isinstance(operator, Operator):
            raise ValueError("it must set OPERATOR to an instance of shmemtest.spec.Operator")
        if check not in get_args(LayoutCheck):
            raise ValueError(unknown_name("LAYOUT_CHECK", str(check), get_args(LayoutCheck)))
        if check == "off":
            for default in (Operator.window_bytes, Operator.rounds, Operator.output_layout):
                setattr(operator, default.__name__, MethodType(default, operator))
        hold_to_contract(operator, folder)
    answer_for_teams(operator)
    answer_for_sequences(operator, steps_of)
    return operator, check


def load_operator(folder: str) -> Operator:
    return _load_spec(folder)[0]


def steps_of(case: Case) -> list[tuple[Operator, Case]]:
    """Each operator of the case's sequence, with a case of its own."""
    first = load_operator(case.folder)
    if not case.sequence:
        return [(first, case)]
    steps = []
    for folder in case.folders:
        operator = load_operator(folder)
        # An axis keeps its value only where the two operators have the very same axis.
        common = own_axes(first).items() & own_axes(operator).items()
        given = {name: case.axis(name) for name, _ in common}
        steps.append((operator, fitted(replace(case, folder=folder, sequence=()), operator, given)))
    return steps


def layout_check(folder: str) -> LayoutCheck:
    return _load_spec(folder)[1]


def forget_operators() -> None:
    """Read each spec.py again, in a process that may have outlived an edit."""
    _load_spec.cache_clear()
