"""Names a race with the copies that fill and empty symmetric buffers around each call.

The model takes those copies for the program's own, and would advise changing the host's code.
"""

from dataclasses import replace

from shmemtest.analysis.spelling import sites_in
from shmemtest.core.results import Finding
from shmemtest.protocol.journal import ActorKind, Found

_FIX = (
    "meet that rank before the first access to its buffers, and again once the last is complete:\n"
    "team.Barrier();  // or aclshmem_barrier; at the start of the kernel, and at its end"
)


def blame_the_kernel(finding: Finding, record: Found) -> Finding:
    pair = record.places[:2]
    copy = next((place for place in pair if place.actor is ActorKind.COPIER), None)
    if finding.kind != "race" or not copy or len({place.rank for place in pair}) != 2:
        return finding
    # A copy that has a line is the operator's own. A fix that names one, as for a quiet, is right.
    if any(at.core == copy.core for at in finding.locations) or sites_in(record.fix):
        return finding
    headline, _, _ = finding.message.partition("\n")
    cause = (
        f"rank {copy.rank} may not have entered the call yet, or may have left it; "
        "that copy stands for its work before and after"
    )
    return replace(finding, rule="peer-outside-call", message=f"{headline}\n{cause}", fix=_FIX)
