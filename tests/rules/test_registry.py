"""The registry, the code that reports, the tests and the generated files all agree."""

import ast
import re
import runpy

import pytest

from command import REPOSITORY
from shmemtest.core.rules import RULES, SECTION_OF, SECTIONS
from shmemtest.core.rules.examples import programs

GENERATED = runpy.run_path(str(REPOSITORY / "tools" / "generate.py"))["generated"]()


def texts(pattern, *folders):
    paths = (path for folder in folders for path in (REPOSITORY / folder).rglob(pattern))
    return [path.read_text("utf-8") for path in paths if "rules" not in path.parts[-2:]]


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_file_is_up_to_date(path):
    assert path.read_text("utf-8") == GENERATED[path], "run: python tools/generate.py"


def test_no_rule_is_defined_twice_or_outside_the_registry():
    assert len(RULES) == sum(len(section.rules) for section in SECTIONS)
    declaring = [text for text in texts("*.[hc]*", "native") if re.search(r"\bRule k\w+\{", text)]
    assert declaring == [GENERATED[REPOSITORY / "native/checker/rules.h"]]


def test_python_reports_only_registered_rules_under_their_own_kinds():
    reported = set()
    for text in texts("*.py", "orchestrator", "collectives"):
        for call in ast.walk(ast.parse(text)):
            match call:
                case ast.Call(
                    ast.Name("Finding" | "Mismatch"), [ast.Constant(kind), ast.Constant(name), *_]
                ):
                    reported.add((kind, name))
        # These reach their findings through helpers.
        names = re.findall(r'"((?:put|layout|output|tiling|ub)-[a-z-]+)",', text)
        assert set(names) <= RULES.keys()
    registered = {(kind, r.name) for r in RULES.values() for kind in (r.kind, *r.other_kinds)}
    assert len(reported) > 20
    assert reported - registered == set()


def test_every_rule_has_a_test_that_trips_it():
    marked = {name for program in programs() for name in program.rules}
    assert marked <= RULES.keys()
    named = set(
        re.findall(r'(?<=["@\[ ])[a-z0-9-]+(?=["\]\s\\])', "".join(texts("test_*.py", "tests")))
    )
    # The tests of the examples trip the rules of the lint and of the planners.
    sampled = {rule.name for rule in RULES.values() if rule.kind == "lint"}
    sampled |= {name for name, section in SECTION_OF.items() if section.title == "Plans"}
    # A link's rule is a state and a scope, and each of those is tested, but not each pair.
    links = {name for name, rule in RULES.items() if rule.page == "bringup.md#links"}
    assert RULES.keys() - marked - named - sampled - links == set()


def test_what_has_happened_cannot_be_suppressed():
    failures = ("wrong-value", "deadlock", "timeout", "crash", "environment", "hardware")
    assert [r.name for r in RULES.values() if r.suppressible and r.kind in failures] == []
