"""Each program here and in the gallery is a fault and, given `fixed`, its correct twin.

Comments mark the lines that each finding must name, and nothing else may be found.
"""

import re
from pathlib import Path

import pytest

from command import GALLERY, lines_of, marked_findings, run_program

SOURCES = sorted([*Path(__file__).parent.glob("*/*.cpp"), *GALLERY.glob("*.cpp")])
SCHEDULES = 20


def options_of(source):
    own = re.findall(r"^// options: (.*)$", source.read_text(), re.MULTILINE)
    return ["--timeout", 600, "--schedules", SCHEDULES, *" ".join(own).split()]


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_fault_is_found_under_every_schedule_and_its_twin_is_silent(source):
    marks, options = marked_findings(source), options_of(source)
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
        if not hangs and options[-1] != "1":
            assert finding["schedules"] == SCHEDULES, fault.text
    assert found == marks, fault.text
    errors = any(severity == "error" for severity, _ in marks)
    assert fault.code == (3 if hangs else 1 if errors else 0)

    twin = run_program(source, *options, arguments=["fixed"])
    assert (twin.code, twin.findings) == (0, []), twin.text
