"""`shmemtest explain`."""

import sys
import unicodedata
from typing import Annotated

import typer

from shmemtest.core.errors import ExitCode, nearest


def explain(
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RULE]...", help="As a report names it.", show_default=False),
    ] = None,
) -> None:
    """Explain a rule, with a faulty and a fixed example. With no rule, list them all."""
    from shmemtest.core.rules import RULES
    from shmemtest.report.explanation import explanation, listing

    # Reports print a rule in brackets, and the manual in backquotes.
    names = [
        unicodedata.normalize("NFKC", given).strip("[]`, ").lower().replace("_", "-")
        for given in rules or ()
    ]
    for name in names:
        if name not in RULES:
            close = nearest(name, RULES)
            hint = f"did you mean {close!r}? " if close else ""
            message = f"error: unknown rule {name!r}; {hint}`shmemtest explain` lists them all"
            print(message, file=sys.stderr)
            raise typer.Exit(ExitCode.USAGE)
    print("\n\n\n".join(explanation(RULES[name]) for name in names) or listing())
