"""The JUnit XML report."""

from collections import defaultdict
from xml.etree import ElementTree

from shmemtest.core.errors import ExitCode
from shmemtest.core.legible import visible
from shmemtest.core.paths import short_path
from shmemtest.core.results import CaseResult, Finding, Result
from shmemtest.report.text import finding_lines, finding_title, suppressed_count, suppressed_line


def _describe(findings: list[Finding]) -> str:
    return "\n\n".join("\n".join([finding_title(f), *finding_lines(f)]) for f in findings)


def _add_findings(test: ElementTree.Element, findings: list[Finding], footer: str = "") -> None:
    errors = [finding for finding in findings if finding.severity == "error"]
    if errors:
        headline = errors[0].message.partition("\n")[0]
        failure = ElementTree.SubElement(test, "failure", type=errors[0].kind, message=headline)
        failure.text = _describe(findings) + footer
    elif findings:
        ElementTree.SubElement(test, "system-err").text = _describe(findings)


def _add_case(test: ElementTree.Element, case: CaseResult, findings: list[Finding]) -> None:
    test.set("time", f"{case.wall_seconds:.3f}")
    _add_findings(test, findings, f"\n\nrerun: {case.rerun}" if case.rerun else "")
    if case.status in ("skipped", "not-run"):
        ElementTree.SubElement(test, "skipped", message=case.reason or case.status)
    if case.output:
        ElementTree.SubElement(test, "system-out").text = "\n".join(
            f"[rank {rank}] {line}"
            for rank, text in sorted(case.output.items())
            for line in text.splitlines()
        )


def _add_what_did_not_count(suite: ElementTree.Element, result: Result) -> None:
    lines = [f"note: {note}" for note in result.notes]
    if result.suppressed:
        suite.insert(0, properties := ElementTree.Element("properties"))
        count = str(result.suppressed)
        ElementTree.SubElement(properties, "property", name="suppressed", value=count)
        lines.append(suppressed_count(result))
        lines += [f"  {suppressed_line(finding)}" for finding in result.suppressed_findings]
    if lines:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(lines)


def render_junit(result: Result) -> str:
    name = ".".join(part for part in ("shmemtest", result.command, result.backend) if part)
    suite = ElementTree.Element("testsuite", name=name)

    def add_test(test_name: str) -> ElementTree.Element:
        return ElementTree.SubElement(suite, "testcase", classname=name, name=test_name)

    by_case: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in result.findings:
        by_case[finding.case].append(finding)
    for case in result.cases:
        _add_case(add_test(case.id), case, by_case[case.id])
    for finding in by_case[None]:
        places = (f"{short_path(at.file)}:{at.line}" for at in finding.locations[:1])
        _add_findings(add_test(" ".join([finding.rule, *places])), [finding])
    if result.error or result.exit_code == ExitCode.USAGE:
        message = result.error or "nothing was checked"
        ElementTree.SubElement(add_test(result.command), "error", message=message)
    elif not len(suite):
        add_test(result.command)

    suite.set("tests", str(len(suite)))
    _add_what_did_not_count(suite, result)
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    # XML 1.0 cannot hold most control characters, not even as character references.
    return '<?xml version="1.0" encoding="utf-8"?>\n' + visible(text) + "\n"
