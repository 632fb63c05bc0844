"""What the definition of a rule consists of."""

from dataclasses import dataclass
from typing import Literal

from shmemtest.core.results import Kind, Severity


@dataclass(frozen=True)
class Sample:
    """A faulty and a fixed text. The tests lint a lint rule's, and run those that are commands."""

    faulty: str
    fixed: str
    # For a lint rule: what the text is linted as.
    file: str = "kernel.cpp"
    chip: str = "950"
    # Another file that both texts need: its name and its text.
    beside: tuple[str, str] | None = None


@dataclass(frozen=True)
class Rule:
    name: str
    kind: Kind
    # What happened, and what cures it: each in whole sentences, with `code` in backquotes.
    summary: str
    fix: str
    # What else a user should know, such as when the severity is another.
    detail: str = ""
    severity: Severity = "error"
    # In other circumstances, a finding of this rule is of one of these kinds.
    other_kinds: tuple[Kind, ...] = ()
    # Only if its section allows it too.
    suppressible: bool = True
    # By default, the simplest program in the gallery or in tests/faults that is marked with the
    # rule. A string is the name of another of those programs.
    example: Sample | str | None = None
    # Where the manual says more.
    page: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    # Who reports its rules. Only the model's are declared in C++.
    by: Literal["model", "launcher", "lint"]
    rules: tuple[Rule, ...]
    introduction: str = ""
    # A hazard may be harmless in one program. A wrong output, a hang or a crash has happened.
    suppressible: bool = False
