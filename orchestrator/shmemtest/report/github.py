"""Findings as GitHub Actions annotations."""

from shmemtest.core.legible import visible
from shmemtest.core.paths import short_path
from shmemtest.core.results import Finding

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(finding: Finding) -> str:
    """One workflow command, to be printed on a line of its own."""
    properties: dict[str, object] = {}
    for place in finding.locations[:1]:
        properties = {"file": short_path(place.file), "line": place.line, "col": place.column}
    properties["title"] = finding.rule
    listed = ",".join(
        f"{name}={visible(str(value)).translate(_PROPERTY_ESCAPES)}"
        for name, value in properties.items()
        if value is not None
    )
    message = finding.message + (f"\nfix: {finding.fix}" if finding.fix else "")
    return f"::{finding.severity} {listed}::{visible(message).translate(_MESSAGE_ESCAPES)}"


def notice(text: str) -> str:
    return f"::notice title=shmemtest::{visible(text).translate(_MESSAGE_ESCAPES)}"
