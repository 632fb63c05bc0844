"""The manual keeps up with the code."""

import re

from command import REPOSITORY, marked_findings

PAGES = [REPOSITORY / "README.md", *(REPOSITORY / "docs").rglob("*.md")]


def sources(folder, pattern):
    return [path for path in (REPOSITORY / folder).rglob(pattern) if "lint" not in path.parts]


def model_rules():
    text = "".join(path.read_text() for path in sources("native", "*.h"))
    return set(re.findall(r'Rule k\w+\{"[a-z-]+", "([a-z0-9-]+)"\}', text))


def test_every_rule_is_documented():
    python = "".join(
        path.read_text()
        for path in sources("orchestrator", "*.py") + sources("collectives", "*.py")
    )
    rules = set(re.findall(r'(?:Finding|Mismatch)\(\s*"[a-z-]+",\s*"([a-z-]+)"', python))
    rules |= set(re.findall(r'"((?:put|layout|output)-[a-z-]+)"', python))
    manual = "".join(page.read_text() for page in PAGES)
    assert len(rules) > 25
    assert {rule for rule in rules | model_rules() if f"`{rule}`" not in manual} == set()


def test_every_rule_of_the_model_has_a_test_that_trips_it():
    faults = sources("tests/faults", "*.cpp") + sources("docs/gallery", "*.cpp")
    marked = {rule for source in faults for _, rule in marked_findings(source)}
    tests = "".join(path.read_text() for path in sources("tests", "test_*.py"))
    assert len(model_rules()) > 50
    assert {rule for rule in model_rules() - marked if f'"{rule}"' not in tests} == set()


def test_links_between_pages_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    ]
    assert len(links) > 30
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
