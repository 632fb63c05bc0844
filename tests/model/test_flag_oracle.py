"""Holds the checker's verdict on flag protocols to brute force, in both directions."""

import random

import pytest

from command import run_program
from model.protocols import PRELUDE, Protocol

PROTOCOLS = 130


@pytest.mark.sweep
@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_checker_agrees_with_every_order_of_arrival(tmp_path, seed):
    dice = random.Random(seed)
    lines, protocols = list(PRELUDE), {}
    for number in range(PROTOCOLS):
        protocol = Protocol(dice)
        source = protocol.source(f"kernel{number}")
        protocols[range(len(lines) + 1, len(lines) + len(source) + 1)] = protocol
        lines += source
    lines.append(
        "void Renew(Rank& r) { aclrtSynchronizeStream(r.stream); aclshmem_barrier_all();"
        "aclshmem_free(r.buffers.window); r.buffers.window = (GM_ADDR)aclshmem_align(512, 4096);"
        "aclrtMemset(r.buffers.window, 4096, 0, 4096); aclshmem_barrier_all(); }"
        "void Run(Rank& r) {"
    )
    lines += [
        f"Renew(r); kernel{n}<<<3, nullptr, r.stream>>>(r.buffers);" for n in range(PROTOCOLS)
    ]
    lines.append("aclrtSynchronizeStream(r.stream); aclshmem_barrier_all(); }")
    source = tmp_path / "protocols.cpp"
    source.write_text("\n".join(lines))

    outcome = run_program(source, "--seed", seed)

    assert {finding["kind"] for finding in outcome.findings} == {"race"}, outcome.text
    messages = {at["line"]: f["message"] for f in outcome.findings for at in f["locations"][:2]}
    reported = set(messages)
    wrong = [
        (
            "missed" if protocol.can_go_wrong() else "false alarm",
            {messages[line] for line in reported & set(span)},
            span,
        )
        for span, protocol in protocols.items()
        if protocol.can_go_wrong() != bool(reported & set(span))
    ]
    assert not wrong, "\n\n".join(
        f"{verdict} {found}\n" + "\n".join(f"{n}: {lines[n - 1]}" for n in span)
        for verdict, found, span in wrong
    )
    faulty = sum(protocol.can_go_wrong() for protocol in protocols.values())
    assert PROTOCOLS / 4 < faulty < PROTOCOLS * 3 / 4
