import pytest

from command import line_of, shmemtest
from shmemtest.core.resources import COLLECTIVES

CASE = ("--ranks", 4, "--dtype", "fp16", "--count", 1024)
FILL = "return Slots(case).fill(round_index, rank, lambda source: (rank * case.bytes, case.bytes))"


def with_layout(copy_operator, change):
    body = (
        f"from dataclasses import replace\n\n        regions = {FILL[7:]}\n        return {change}"
    )
    return copy_operator("all_to_all", spec={FILL: body})


def test_plan_prints_the_table():
    outcome = shmemtest("plan", "layout", "--op", "all_to_all", *CASE, "--rank", 1)
    assert outcome.code == 0
    assert [line.split(maxsplit=2) for line in outcome.text.splitlines()[3:6]] == [
        ["0x0000000000", "2048", "rank 0's input+0x0800"],
        ["0x0000000800", "2048", "a gap (own block, read in place)"],
        ["0x0000001000", "2048", "rank 2's input+0x0800"],
    ]


def test_plan_of_a_huge_case_has_64_bit_offsets_and_says_what_it_left_out():
    outcome = shmemtest(
        "plan", "layout", "--op", "all_to_all", "--ranks", 64, "--size", "1T", "--rank", 63
    )
    assert outcome.code == 0
    assert "rank 0's input+0x3ffffff80000" in outcome.text
    assert "are checked here" in outcome.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("change", "rule", "says"),
    [
        ("[replace(r, offset=r.offset // 2) for r in regions]", "layout-overlap", "by 1024 bytes"),
        (
            "[replace(r, bytes=r.bytes + (r is regions[3])) for r in regions]",
            "layout-overrun",
            "8192-byte window",
        ),
        ("regions[1:]", "layout-gap", "2048 bytes at window+0x0000"),
        ("regions[:3]", "layout-gap", "2048 bytes at window+0x1800"),
        (
            "[*regions[:3], replace(regions[3], source_offset=6145)]",
            "layout-source",
            "past the end",
        ),
    ],
)
def test_bad_layout_fails_before_any_launch(copy_operator, change, rule, says):
    folder = with_layout(copy_operator, change)
    for command in (("plan", "layout"), ("run",)):
        outcome = shmemtest(*command, "--op", folder, *CASE)
        assert (outcome.code, outcome.rules) == (1, [rule])
        assert says in outcome.findings[0]["message"]
        assert outcome.findings[0]["locations"][0]["line"] == line_of(
            folder / "spec.py", "def layout"
        )
        assert "ranks" not in outcome.report


@pytest.mark.sweep
def test_heap_that_is_too_small_says_how_much_is_needed():
    outcome = shmemtest("run", "--op", "all_to_all", "--size", "1100K", "--heap", "4M")
    assert "needs a heap of 6 MiB" in outcome.finding("heap-too-small")["message"]
    assert shmemtest("run", "--op", "all_to_all", "--size", "1100K", "--heap", "6M").code == 0


def test_spec_that_raises_is_a_message_with_its_line(copy_operator):
    folder = with_layout(copy_operator, "1 / 0")
    outcome = shmemtest("run", "--op", folder)
    assert outcome.code == 2
    assert f"spec.py:{line_of(folder / 'spec.py', '1 / 0')}: " in outcome.text
    assert "ZeroDivisionError" in outcome.text


@pytest.mark.sweep
def test_ranks_that_are_each_within_the_bound_but_differ(copy_operator):
    own_order = "for (int step = 0; step < ranks; ++step) {\nconst int rank = (step + me) % ranks;"
    folder = copy_operator(
        "reduce_scatter",
        {
            "common/reducer.h": "reducer.h",
            "input + peer * blockBytes": "input",
            "input + me * blockBytes": "input",
        },
        {
            "return case.ranks * case.count": "return case.count",
            "rank * case.count)": "0)",
            "(rank * case.bytes,": "(0,",
            "(Reducing):": "(Reducing):\n    same_on_every_rank = True\n",
        },
    )
    reducer = (COLLECTIVES / "common/reducer.h").read_text()
    (folder / "reducer.h").write_text(reducer)
    assert shmemtest("run", "--op", folder).code == 0
    (folder / "reducer.h").write_text(
        reducer.replace("for (int rank = 0; rank < ranks; ++rank) {", own_order).replace(
            "rank == 0", "step == 0"
        )
    )
    assert shmemtest("run", "--op", folder).rules == ["ranks-differ"]
