import pytest

from shmemtest.analysis.causes import distil
from shmemtest.core.results import Finding, Location


def found(kind, rule, *lines):
    return Finding(kind, rule, "", locations=[Location("kernel.cpp", line) for line in lines])


UNWRITTEN = found("uninitialized", "never-written", 5)


@pytest.mark.parametrize(
    ("findings", "shown"),
    [
        ([found("race", "pipe-race", 2, 3), UNWRITTEN], ["pipe-race"]),
        ([UNWRITTEN, found("race", "memory-race", 5, 9)], ["memory-race"]),
        ([UNWRITTEN, found("wrong-offset", "put-length", 9)], ["put-length"]),
        ([UNWRITTEN, found("race", "pipe-race", 8, 9)], ["never-written", "pipe-race"]),
    ],
    ids=["earlier race", "same read", "misplaced put", "later race elsewhere"],
)
def test_unwritten_bytes_are_hidden_only_by_what_can_have_caused_them(findings, shown):
    assert [finding.rule for finding in distil(findings)] == shown
