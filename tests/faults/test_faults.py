"""Each program here and in the gallery is a fault and, given `fixed`, its correct twin.

Comments mark the lines that each finding must name, and nothing else may be found.
"""

import re
from pathlib import Path

import pytest

from command import GALLERY, lines_of, marked_findings, quick_or_sweep, run_program

SOURCES = sorted([*Path(__file__).parent.glob("*/*.cpp"), *GALLERY.glob("*.cpp")])
SCHEDULES = 20
# One of each kind, for the quick tier.
QUICK = {
    "cores/stale_load",
    "hangs/both_wait_first",
    "hosts/pinned_refilled",
    "pipes/load_then_compute",
    "polls/data_beside_flag",
    "ranks/read_before_arrival",
    "vector/missing_mem_bar",
}


def name_of(source):
    return f"{source.parent.name}/{source.stem}"


def options_of(source):
    """The options of the source's `// options:` lines, and the number of schedules."""
    own = " ".join(re.findall(r"^// options: (.*)$", source.read_text(), re.MULTILINE)).split()
    if "--schedules" not in own:
        own += ["--schedules", SCHEDULES]
    return ["--timeout", 600, *own], int(own[own.index("--schedules") + 1])


def test_quick_tier_names_faults_that_exist():
    assert QUICK.issubset(map(name_of, SOURCES))


@pytest.mark.parametrize(
    "source", quick_or_sweep(SOURCES, lambda source: name_of(source) in QUICK), ids=name_of
)
def test_fault_is_found_under_every_schedule_and_its_twin_is_silent(source):
    marks, (options, schedules) = marked_findings(source), options_of(source)
    assert marks

    fault = run_program(source, *options)
    hangs = any(finding["kind"] == "deadlock" for finding in fault.findings)
    found = {}
    for finding in fault.findings:
        own = [at for at in finding["locations"] if at["file"] == str(source)]
        if own and finding["kind"] == "deadlock":
            own = own[:1]  # The rest are the waits that follow from it.
        key = finding["severity"], finding["rule"]
        found[key] = found.get(key, set()) | lines_of({"locations": own})
        if not hangs:
            # A report counts schedules only when there were several.
            assert finding.get("schedules", 1) == schedules, fault.text
    assert found == marks, fault.text
    errors = any(severity == "error" for severity, _ in marks)
    assert fault.code == (3 if hangs else 1 if errors else 0)

    twin = run_program(source, *options, arguments=["fixed"])
    assert (twin.code, twin.findings) == (0, []), twin.text
