"""The manual's links lead somewhere, and the README leads to every page."""

import re

import pytest

from command import REPOSITORY

MANUAL = sorted((REPOSITORY / "docs").rglob("*.md"))
PAGES = [*REPOSITORY.glob("README*.md"), REPOSITORY / "CHANGELOG.md", *MANUAL]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each link within the repository."""
    text = re.sub(r"`[^`\n]*`", "code", prose(page))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_a_heading():
    found = [(page, *link) for page in PAGES for link in links(page)]
    assert sum(bool(anchor) for _, _, anchor in found) > 30
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


@pytest.mark.parametrize(
    ("readme", "other_tutorial"),
    [("README.md", "tutorial.zh-CN.md"), ("README.zh-CN.md", "tutorial.md")],
)
def test_the_readme_links_to_every_page(readme, other_tutorial):
    linked = {target for target, _ in links(REPOSITORY / readme)}
    assert [page.name for page in MANUAL if page not in linked] == [other_tutorial]
