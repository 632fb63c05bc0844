"""Faults that --inject plants in the CPU model. Nothing that diagnoses ever reads them."""

import re
from collections.abc import Sequence

from shmemtest.core.errors import UsageError, unknown_name

LINK_FAULTS = ("dead-link", "hung-link", "slow-link", "corrupt-link", "congested-link")
RANK_FAULTS = (
    *("slow-rank", "overloaded-rank", "bad-memory", "slow-host-copy"),
    *("stopped-rank", "killed-rank", "init-failure", "teardown-failure"),
)


def parse_faults(texts: Sequence[str]) -> tuple[str, ...]:
    """Return each as KIND:RANK or KIND:FROM:TO, where a link's end may be * for any rank."""
    faults = []
    for text in texts:
        kind, *ranks = re.split(r"[:=]|->|>", text.strip().lower())
        if kind not in LINK_FAULTS + RANK_FAULTS:
            raise UsageError(unknown_name("fault", kind, LINK_FAULTS + RANK_FAULTS))
        form, pattern = (
            ("FROM:TO", r"(\d{1,3}|\*):(?!\1$)(\d{1,3}|\*)")
            if kind in LINK_FAULTS
            else ("RANK", r"\d{1,3}")
        )
        if not re.fullmatch(pattern, ":".join(ranks), re.ASCII):
            raise UsageError(f"--inject {text}: write it as {kind}:{form}")
        faults.append(":".join([kind, *(end if end == "*" else str(int(end)) for end in ranks)]))
    return tuple(faults)


def renumbered(faults: Sequence[str], kept: Sequence[int]) -> tuple[str, ...]:
    """The faults stay with their cards when only the `kept` ranks are launched."""
    numbers = {"*": "*"} | {str(rank): str(number) for number, rank in enumerate(kept)}
    split = (fault.split(":") for fault in faults)
    return tuple(
        ":".join([kind, *(numbers[end] for end in ends)])
        for kind, *ends in split
        if all(end in numbers for end in ends)
    )


def check_fault_ranks(faults: Sequence[str], ranks: int) -> None:
    for fault in faults:
        if any(end != "*" and int(end) >= ranks for end in fault.split(":")[1:]):
            raise UsageError(f"--inject {fault} names a rank that a run of {ranks} does not have")
