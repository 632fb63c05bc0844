"""Sorts the words of a compiler's command line by the step that they are for."""

import os
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from shmemtest.build.flags import TAKES_A_VALUE
from shmemtest.core.errors import UsageError

_MAX_NESTING = 16
# Each stops the compiler before it links.
_STAGES = ("-c", "-E", "-S", "-M", "-MM", "-fsyntax-only")
_RULE_VALUES = ("-MF", "-MT", "-MQ")
_RULE_SWITCHES = ("-MD", "-MMD", "-MP")
_LINK_VALUES = ("-l", "-L", "-Xlinker", "-z", "-u", "-T")
_LINK_STARTS = ("-l", "-L", "-Wl,", "-static", "-shared", "-rdynamic", "-nostdlib", "-nodefault")
_LINK_SWITCHES = ("-pie", "-no-pie", "-r")
_FOR_BOTH = ("-pthread", "-fopenmp")
_STRIPPING = ("-s", "-S", "--strip-all", "--strip-debug")
_BUILT = (".o", ".obj", ".a", ".so", ".lo")


@dataclass
class CommandLine:
    sources: list[str] = field(default_factory=list)
    compile_flags: list[str] = field(default_factory=list)
    # In their order, which matters, with the sources among them.
    link_words: list[str] = field(default_factory=list)
    output: str | None = None
    stages: set[str] = field(default_factory=set)
    # The options about Make rules, each with its values.
    rules: dict[str, list[str]] = field(default_factory=dict)
    verbose: bool = False

    @property
    def built_inputs(self) -> list[str]:
        return [word for word in self.link_words if is_built(word)]


def takes_a_value(word: str) -> bool:
    return word in TAKES_A_VALUE or word in ("-o", *_RULE_VALUES, *_LINK_VALUES)


def is_built(word: str) -> bool:
    """Whether it names an object or a library, such as libm.so.6."""
    name = Path(word.rstrip("0123456789.") if ".so." in word else word)
    return not word.startswith("-") and name.suffix in _BUILT


def _expanded(words: Iterable[str], depth: int = 0) -> Iterator[str]:
    """With the contents of each @FILE in its place."""
    for word in words:
        if not (word.startswith("@") and Path(word[1:]).is_file()):
            yield word
            continue
        if depth == _MAX_NESTING:
            raise UsageError(f"{word}: response files are nested more than {_MAX_NESTING} deep")
        try:
            inner = shlex.split(os.fsdecode(Path(word[1:]).read_bytes()).removeprefix("\ufeff"))
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot read {word}: {error}") from error
        yield from _expanded(inner, depth + 1)


def _keeping_lines(option: list[str]) -> list[str]:
    """Findings need the line tables, so nothing is stripped."""
    if option[0].startswith("-Wl,"):
        kept = [part for part in option[0].split(",")[1:] if part not in _STRIPPING]
        return [",".join(["-Wl", *kept])] if kept else []
    return [] if option[0] == "-Xlinker" and option[1] in _STRIPPING else option


def parse_command_line(words: Iterable[str]) -> CommandLine:
    line, remaining = CommandLine(), _expanded(words)
    for word in remaining:
        option = [word]
        if takes_a_value(word):
            if (value := next(remaining, None)) is None:
                raise UsageError(f"{word} needs a value")
            option.append(value)
        if word == "-" or not word.startswith("-"):
            line.sources += [] if is_built(word) else [word]
            line.link_words.append(word)
        elif word.startswith("-o"):
            line.output = word[2:] or option[1]
        elif word in _STAGES:
            line.stages.add(word)
        elif word.startswith(_RULE_VALUES):
            line.rules.setdefault(word[:3], []).append(word[3:] or option[1])
        elif word in _RULE_SWITCHES:
            line.rules[word] = []
        elif word in ("-v", "--version"):
            line.verbose = True
        elif word in _FOR_BOTH:
            line.compile_flags.append(word)
            line.link_words.append(word)
        elif word in (*_LINK_VALUES, *_LINK_SWITCHES) or word.startswith(_LINK_STARTS):
            line.link_words += _keeping_lines(option)
        elif word != "-s" and not word.startswith("-fuse-ld="):
            line.compile_flags += option
    return line
