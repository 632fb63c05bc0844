"""A rule, as `shmemtest explain` prints it."""

import shlex
import textwrap

from shmemtest.core.resources import GALLERY
from shmemtest.core.rules import RULES, SECTION_OF, SECTIONS, Rule, Sample
from shmemtest.core.rules.examples import Program, program_for

_WIDTH = 100


def _wrapped(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def _both(faulty: str, fixed: str) -> list[str]:
    return [
        f"{title}:\n\n{textwrap.indent(text.rstrip(), '    ')}"
        for title, text in (("Faulty", faulty), ("Fixed", fixed))
    ]


def _run_it(program: Program) -> str:
    words = ["shmemtest", "exec", str(program.path), "-I", str(GALLERY), *program.options]
    command = shlex.join([*words, "--", "{ranks}", "{rank}", "{ipport}"])
    return f"To see the finding, run this. Add `fixed` at the end to see it pass.\n\n    {command}"


def _suppression(rule: Rule) -> str:
    if not rule.suppressible:
        return "It cannot be suppressed."
    comment = f"// shmemtest: ignore[{rule.name}] REASON"
    return f"If it is harmless in your program, accept it with a comment:\n\n    {comment}"


def explanation(rule: Rule) -> str:
    kinds = " or ".join((rule.kind, *rule.other_kinds))
    parts = [
        f"{rule.name}: {rule.severity}, of kind {kinds}",
        _wrapped(f"{rule.summary} {rule.detail}"),
        _wrapped(f"Fix: {rule.fix}"),
    ]
    if isinstance(sample := rule.example, Sample):
        if sample.beside:
            name, text = sample.beside
            parts.append(f"With this in {name}:\n\n{textwrap.indent(text, '    ')}")
        parts += _both(sample.faulty, sample.fixed)
    elif program := program_for(rule):
        parts += [*_both(program.faulty, program.fixed), _run_it(program)]
    parts.append(_suppression(rule))
    parts.append(f"In the manual: docs/{rule.page or 'rules.md, ' + SECTION_OF[rule.name].title}")
    return "\n\n".join(parts)


def listing() -> str:
    width = max(map(len, RULES)) + 4
    tables = (
        "\n".join(
            [section.title]
            + [_wrapped(r.summary, f"  {r.name}".ljust(width), " " * width) for r in section.rules]
        )
        for section in SECTIONS
    )
    return "\n\n".join([*tables, "For a rule's fix and example, run: shmemtest explain RULE"])
