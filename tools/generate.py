"""Writes the files that repeat the package's tables: C++ headers, and the page of rules.

Run it after changing a rule, or what the model shares with the launcher.
A test fails while one of the files is out of date.
"""

import textwrap
from enum import Enum
from pathlib import Path

from shmemtest.core.rules import RULES, SECTIONS, Rule
from shmemtest.protocol import journal, layout, waits

REPOSITORY = Path(__file__).resolve().parents[1]

_RULES_INTRODUCTION = """\
<!-- Written by tools/generate.py from orchestrator/shmemtest/core/rules. Edit those. -->
# Rules

Every finding names a rule, such as `missing-quiet`. To read about one, with a faulty and a fixed
example, run:

```sh
shmemtest explain missing-quiet
```

With no argument, `shmemtest explain` lists all the rules. An example that ends with a command is a
whole program, which the tests run. Other examples are fragments. Rules about a broken machine, or
with no typical cause, have none.

Rule names are stable. A rule also has a kind, such as `race`, which decides the exit status. One
cause is reported once, with a count, and findings that only follow from another are left out.

Every hazard that can give a wrong result on a card is an error. A rule is a warning only where its
row says so, and `--strict` makes warnings errors.

The [gallery](gallery/README.md) has examples to run. [model.md](model.md#what-the-model-cannot-see)
says what no rule covers, and [suppressing.md](suppressing.md) says how to accept a harmless
finding. The [glossary](glossary.md) defines quiet, window, edge and poison.
"""


def _camel(name: str) -> str:
    return "k" + name.replace("_", "-").title().replace("-", "")


def _header(purpose: str, source: str, body: str) -> str:
    return (
        f"// {purpose}\n"
        f"// Written by tools/generate.py from orchestrator/shmemtest/{source}. Edit that.\n"
        f"#pragma once\n\n{body}"
    )


def rules_header() -> str:
    groups = (
        f"// {section.title}.\n"
        + "".join(
            f'inline constexpr Rule {_camel(rule.name)}{{"{rule.kind}", "{rule.name}"'
            f"{', true' * (rule.severity == 'warning')}}};\n"
            for rule in section.rules
        )
        for section in SECTIONS
        if section.by == "model"
    )
    body = (
        "namespace shmemtest::model {\n\n"
        "struct Rule {\n"
        "    const char* kind;\n"
        "    const char* name;\n"
        "    bool is_warning = false;\n"
        "};\n\n"
        "namespace rule {\n\n" + "\n".join(groups) + "\n}  // namespace rule\n"
        "}  // namespace shmemtest::model\n"
    )
    return _header("Every rule that the model reports.", "core/rules", body)


def _enum(name: str, members: type[Enum]) -> str:
    enumerators = "".join(f"    {_camel(member.name)},\n" for member in members)
    names = "".join(f'        "{member.name}",\n' for member in members)
    return (
        f"enum class {name} : uint8_t {{\n{enumerators}}};\n\n"
        f"inline const char* wire_name({name} value) {{\n"
        f"    static constexpr const char* kNames[] = {{\n{names}    }};\n"
        "    return kNames[static_cast<int>(value)];\n}\n"
    )


def protocol_header() -> str:
    sizes = "".join(
        f"constexpr uint64_t {_camel(name)} = {getattr(layout, name)};\n"
        for name in ("STATUS_TABLE_OFFSET", "STATUS_BYTES", "STATUSES_PER_SLOT")
    )
    control = "".join(
        f"    std::atomic<uint64_t> {name}{f'[{words}]' * (words > 1)};\n"
        for name, *_ in layout.Control._fields_
        for words in [getattr(layout.Control, name).size // 8]
    )
    parts = (
        "#include <atomic>\n#include <cstdint>\n",
        "// clang-format off\nnamespace shmemtest::model {\n",
        f"namespace layout {{\nconstexpr int kSlots = {layout.SLOTS};\n{sizes}}}\n",
        f'constexpr const char* kUnusedStatus = "{layout.UNUSED_STATUS}";\n'
        f'constexpr const char* kLaunchCall = "{journal.LAUNCH_CALL}";\n',
        f"struct Control {{\n{control}}};\n",
        _enum("ActorKind", journal.ActorKind),
        _enum("Activity", waits.State),
        _enum("Awaited", waits.Awaited),
        "}  // namespace shmemtest::model\n// clang-format on\n",
    )
    return _header("What the model shares with the launcher.", "protocol", "\n".join(parts))


def _row(rule: Rule, others_are_suppressible: bool) -> str:
    kinds = ", ".join((rule.kind, *rule.other_kinds))
    what = [
        rule.summary,
        "It is a warning." * (rule.severity == "warning"),
        rule.detail,
        "It cannot be suppressed." * (others_are_suppressible and not rule.suppressible),
        f"See [{rule.page.partition('#')[0]}]({rule.page})." * bool(rule.page),
    ]
    return f"| `{rule.name}` | {kinds} | {' '.join(filter(None, what))} | {rule.fix} |\n"


def rules_page() -> str:
    parts = [_RULES_INTRODUCTION]
    for section in SECTIONS:
        accepting = f"These findings {'can' if section.suppressible else 'cannot'} be suppressed."
        introduction = f"{section.introduction} {accepting}".strip()
        parts.append(
            f"## {section.title}\n\n{textwrap.fill(introduction, 100, break_on_hyphens=False)}\n\n"
            "| Rule | Kind | What happened | Fix |\n|---|---|---|---|\n"
            + "".join(_row(RULES[rule.name], section.suppressible) for rule in section.rules)
        )
    return "\n".join(parts)


def generated() -> dict[Path, str]:
    return {
        REPOSITORY / "native/checker/rules.h": rules_header(),
        REPOSITORY / "native/model/simulation/protocol.h": protocol_header(),
        REPOSITORY / "docs/rules.md": rules_page(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")
            print(f"wrote {path.relative_to(REPOSITORY)}")
