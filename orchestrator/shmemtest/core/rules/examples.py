"""A rule's example, taken from the fault programs that the tests run.

Each of those is a fault and, where `fixed` is true, its correct twin. Here the two are parted.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shmemtest.core.resources import FAULTS, GALLERY
from shmemtest.core.rules.rule import Rule

_MARK = re.compile(r" *// (?:error|warning): ([a-z0-9-]+)$", re.MULTILINE)
_DIRECTIVE = re.compile(r"^// (?:options|warning with no line): (.*)\n", re.MULTILINE)
_OPTIONS = re.compile(r"^// options: (.*)$", re.MULTILINE)
_SWITCH = re.compile(r"(!?)\b(?:b|rank\.buffers)\.fixed\b")
_CHOICE = re.compile(r"(?:(?<=[(\[,=<{;] )|(?<=[(\[<{])|(?<=  ))(true|false) \? ")
_TOKEN = re.compile(r"::|\w+<(?!<)|<<|.", re.DOTALL)
# Each leaves the program's meaning as it is. What none of them matches stays as `true` or `false`.
_SIMPLIFICATIONS = (
    (r"(?<=\()(?:true && |false \|\| )| (?:&& true|\|\| false)(?=\))", ""),
    (r"(?<=\bif \()(?:(true) \|\| |(false) && ).*?(?=\) [a-zA-Z{])", r"\1\2"),
    (r"(?<=\bif \()[^|&\n]* && false(?=\) )", "false"),
    (r" \|\| \(false && (?:[^()|?]|\([^()]*\))*\)", ""),
    (r" [-+] false(?=[,;)\]])", ""),
    (r"(?<= [-+] )true(?=[,;)\]])", "1"),
    (r"^( *)if \(true\) (?=.*;(?: *//.*)?\n(?! *else\b))", r"\1"),
    (r"^ *if \(false\) .*;(?: *//.*)?\n(?! *else\b)", ""),
    (r"^( *)if \(false\) \{\n(?:\1 .*\n)*\1\}\n", ""),
    (r"^( *)\} else if \(false\) \{\n(?:\1 .*\n)*\1\}\n", r"\1}\n"),
    (r"\} else if \(true\) \{", "} else {"),
    (r"(?<=[-+*<,] )\((\d+u?)\)", r"\1"),
)


class Program(NamedTuple):
    path: Path
    text: str

    @property
    def rules(self) -> set[str]:
        return set(_MARK.findall(self.text))

    @property
    def options(self) -> list[str]:
        return " ".join(_OPTIONS.findall(self.text)).split()

    @property
    def faulty(self) -> str:
        return _with_switch(_DIRECTIVE.sub("", self.text), fixed=False)

    @property
    def fixed(self) -> str:
        """Without the comment at the top, which describes the fault."""
        text = re.sub(r"\A(?://.*\n)+", "", self.text)
        return _with_switch(_MARK.sub("", text), fixed=True)


def _end_of_operand(text: str, start: int) -> int:
    """Where the expression ends: at a `:`, `,` or `;`, or at a bracket that it did not open."""
    opened: list[str] = []
    for token in _TOKEN.finditer(text, start):
        last = token[0][-1]
        if token[0] in ("::", "<<"):
            continue
        if last in "([{" or (last == "<" and len(token[0]) > 1):
            opened.append(last)
        elif not opened and last in ")]},;:":
            return token.start()
        elif last in ")]}" or (last == ">" and opened[-1:] == ["<"]):
            opened.pop()
    return len(text)


def _with_switch(text: str, fixed: bool) -> str:
    text = _SWITCH.sub(lambda found: "true" if fixed != bool(found[1]) else "false", text)
    for choice in reversed(list(_CHOICE.finditer(text))):
        colon = _end_of_operand(text, choice.end())
        end = _end_of_operand(text, colon + 1)
        chosen = text[choice.end() : colon] if choice[1] == "true" else text[colon + 1 : end]
        text = text[: choice.start()] + chosen.strip() + text[end:]
    for pattern, simpler in _SIMPLIFICATIONS:
        text = re.sub(pattern, simpler, text, flags=re.MULTILINE)
    return re.sub(r"; +//", ";  //", text)


@cache
def programs() -> list[Program]:
    paths = [*sorted(GALLERY.glob("*.cpp")), *sorted(FAULTS.glob("*/*.cpp"))]
    return [Program(path, path.read_text("utf-8")) for path in paths]


def program_for(rule: Rule) -> Program | None:
    """The one that the rule names, or else the simplest that is marked with it."""
    return min(
        (
            program
            for program in programs()
            if rule.name in program.rules and rule.example in (None, program.path.stem)
        ),
        key=lambda program: (len(program.rules), program.path.parent != GALLERY, len(program.text)),
        default=None,
    )
