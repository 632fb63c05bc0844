"""Broken copies of the shipped operators: each must be caught, and explained."""

import shlex

import pytest

from command import line_of, lines_of, shmemtest
from unhurried import unhurried

CASE = ("--ranks", 4, "--dtype", "fp16", "--count", 1024)
TO_NEXT_SLOT = {"window + me * slotBytes": "window + (me == 2 ? 1 : me) * slotBytes"}
FROM_OWN_BLOCK = {"input + peer * blockBytes": "input + (peer + 1) % ranks * blockBytes"}
NO_QUIET = {"sender.Quiet(peer);": ""}
SKIP_BARRIER = {"team.Barrier();": "if (me != 2) team.Barrier();"}


def run(folder, *options):
    return shmemtest("run", "--op", folder, *CASE, *options)


def put_line(folder):
    return {line_of(folder / "kernel.cpp", "sender.Put")}


@pytest.mark.sweep
def test_unchanged_copy_passes(copy_operator):
    outcome = run(copy_operator("all_to_all"))
    assert (outcome.code, outcome.findings, outcome.statuses) == (0, [], ["passed"])


def test_wrong_destination_names_the_put_and_the_block_it_overwrote(copy_operator):
    folder = copy_operator("all_to_all", TO_NEXT_SLOT)
    outcome = run(folder)
    first = outcome.findings[0]
    assert (outcome.code, first["kind"], first["rule"]) == (1, "wrong-offset", "put-destination")
    assert "landed at window+0x0800; it belongs at window+0x1000" in first["message"]
    assert "overwrote rank 1's block (the offset fits source rank 1, not 2)" in first["message"]
    assert lines_of(first) == put_line(folder)
    assert first["locations"][0]["rank"] == 2
    assert [2, 0x1000, 2048] in first["window"]["expected"]
    assert first["window"]["actual"][-1] == [2, 0x0800, 2048]


@pytest.mark.sweep
def test_rerun_command_fails_in_the_same_way(copy_operator, tmp_path):
    copy_operator("all_to_all", TO_NEXT_SLOT, to="my op")
    first = shmemtest("run", "--op", "./my op", *CASE, "--seed", 7, cwd=tmp_path)
    rerun = first.report["cases"][0]["rerun"]
    assert f"rerun: {rerun}" in first.text
    assert shmemtest(*shlex.split(rerun)[1:], cwd=tmp_path).findings == first.findings


@pytest.mark.sweep
def test_wrong_source_is_named_by_the_put_and_traced_in_the_output(copy_operator):
    folder = copy_operator("all_to_all", FROM_OWN_BLOCK)
    outcome = run(folder)
    assert outcome.rules == ["put-source", "output-misplaced"]
    assert lines_of(outcome.findings[0]) == put_line(folder)
    traced = "should hold rank 1's block for rank 0; it holds rank 1's block for rank 1"
    assert traced in outcome.findings[1]["message"]


@pytest.mark.sweep
def test_dropped_tail(copy_operator):
    folder = copy_operator("all_to_all", {"done, bytes, peer)": "done, bytes / 512 * 512, peer)"})
    outcome = shmemtest("run", "--op", folder, "--dtype", "fp16", "--count", 1027)
    found = outcome.finding("put-missing")
    assert "has 2054 bytes in round 0, but only 2048 are put; 6 are dropped" in found["message"]
    assert lines_of(found) == put_line(folder)
    assert "never written" in outcome.finding("output-from-unwritten")["message"]


@pytest.mark.sweep
def test_put_that_is_too_long(copy_operator):
    folder = copy_operator(
        "all_to_all", {"done, bytes, peer)": "done, bytes + 64 * (me == 1 && !peer), peer)"}
    )
    found = run(folder).finding("put-length")
    assert (
        "is put with 2112 bytes; the layout has 2048\nit runs on into rank 2's" in found["message"]
    )
    assert lines_of(found) == put_line(folder)


@pytest.mark.sweep
def test_put_that_the_layout_does_not_have(copy_operator):
    extra = "if (!me) sender.Put(window + slotBytes, window, 64, peer); sender.Quiet(peer);"
    folder = copy_operator("all_to_all", {"sender.Quiet(peer);": extra})
    found = run(folder).finding("put-unplanned")
    assert lines_of(found) == {line_of(folder / "kernel.cpp", "sender.Quiet")}


@pytest.mark.sweep
def test_write_past_the_end_has_its_line_on_the_model_and_breaks_the_guard_without(copy_operator):
    folder = copy_operator(
        "all_to_all", {"copier.Copy(output +": "copier.Copy(output + 2 * (source == 3) +"}
    )
    found = run(folder).finding("global-bounds")
    assert "output+0x1802, ending 2 bytes past" in found["message"]
    assert lines_of(found) == {line_of(folder / "kernel.cpp", "copier.Copy")}
    unchecked = run(folder, "--no-check")
    assert unchecked.rules == ["output-guard"]
    assert "2 bytes were written past the end" in unchecked.text


def test_missing_quiet_is_one_race_and_its_effect(copy_operator):
    folder = copy_operator("all_to_all", NO_QUIET)
    outcome = run(folder)
    assert outcome.rules == ["missing-quiet", "output-from-unwritten"]
    assert lines_of(outcome.findings[0]) == put_line(folder) | {
        line_of(folder / "kernel.cpp", "copier.Copy")
    }


@pytest.mark.sweep
@pytest.mark.parametrize("options", [(), ("--no-check",)])
def test_skipped_barrier_is_proved_a_deadlock_and_the_next_case_still_runs(copy_operator, options):
    folder = copy_operator("all_to_all", SKIP_BARRIER)
    outcome = shmemtest("run", "--op", f"{folder},all_gather", *CASE, "--timeout", 600, *options)
    assert (outcome.code, outcome.statuses) == (3, ["failed", "passed"])
    found = outcome.finding("barrier")
    assert "rank 2 never arrived" in found["message"]
    assert "ranks 0, 1, 3, vector cores 0-3: waiting for a SHMEM barrier" in found["message"]
    assert found["locations"][0]["file"] == str(folder / "kernel.cpp")


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("statement", "name"),
    [("*(volatile __gm__ int*)nullptr = 1;", "SIGSEGV"), ("__builtin_abort();", "SIGABRT")],
)
def test_crash_names_rank_signal_case_and_line(copy_operator, statement, name):
    folder = copy_operator(
        "all_to_all", {"Copier copier(pipe);": f"Copier copier(pipe); if (me == 2) {statement}"}
    )
    outcome = shmemtest("run", "--op", f"{folder},all_gather", *CASE)
    assert (outcome.code, outcome.statuses, outcome.rules) == (1, ["failed", "passed"], ["signal"])
    found = outcome.findings[0]
    assert f"rank 2 crashed with {name}" in found["message"]
    assert found["case"] == "my_op[ranks=4,fp16,count=1024]"
    assert lines_of(found) == {line_of(folder / "kernel.cpp", "Copier copier")}


@pytest.mark.sweep
def test_rank_that_exits_quietly_in_a_case_fails_it(copy_operator):
    folder = copy_operator(
        "all_to_all",
        {
            "Call* call) {": "Call* call) { if (aclshmem_my_pe() == 1) exit(0);",
            "#include": "#include <cstdlib>\n#include",
        },
    )
    outcome = run(folder)
    assert outcome.statuses == ["failed"]
    assert "rank 1 exited with status 0" in outcome.finding("exit-status")["message"]


@pytest.mark.sweep
def test_endless_poll_falls_to_the_timeout_which_names_the_address(copy_operator):
    spin = "Copier copier(pipe);\nwhile (me == 1 && *(volatile __gm__ int*)(output + 64) != 5) {}"
    folder = copy_operator("all_to_all", {"Copier copier(pipe);": spin})
    outcome = shmemtest("run", "--op", folder, *CASE, "--timeout", 2, under=unhurried())
    assert (outcome.code, outcome.rules) == (3, ["timeout"])
    line = line_of(folder / "kernel.cpp", "while (me")
    assert "rank 1 never arrived" in outcome.text
    polled = "4 bytes at rank 1's output+0x0040 (a host wrote them last)"
    assert f"polling {polled} at kernel.cpp:{line}" in outcome.text
    assert "waiting for a SHMEM barrier at kernel.cpp:" in outcome.text


@pytest.mark.sweep
def test_launcher_that_returns_an_error(copy_operator):
    outcome = run(copy_operator("all_to_all", {"return 0;": "return 7;"}))
    assert outcome.code == 1
    assert "shmemtest_launch returned 7" in outcome.finding("call-failed")["message"]


@pytest.mark.sweep
def test_kernel_that_writes_its_input(copy_operator):
    scribble = "    }\ncopier.Copy(input, output, 64);\n}\n"
    outcome = run(copy_operator("all_to_all", {"    }\n}\n": scribble}))
    assert outcome.rules == ["input-changed"]


@pytest.mark.sweep
def test_operator_without_a_layout_is_still_checked_and_the_report_says_how_far(copy_operator):
    no_layout = {"return Slots(case).rounds": "return None"}
    outcome = run(copy_operator("all_to_all", FROM_OWN_BLOCK, no_layout))
    assert outcome.rules == ["output-misplaced"]
    assert "my_op declares no layout" in outcome.report["notes"][0]


def test_hccl_is_refused_before_building(copy_operator):
    folder = copy_operator(
        "all_to_all", {"Copier copier(pipe);": "Hccl<0> hccl; Copier copier(pipe);"}
    )
    outcome = run(folder)
    assert (outcome.code, outcome.statuses) == (1, ["failed"])
    assert lines_of(outcome.finding("hccl-type")) == {line_of(folder / "kernel.cpp", "Hccl<")}
    assert "building my_op" not in outcome.text


@pytest.mark.sweep
def test_hccl_in_a_header_outside_the_folder_is_refused(copy_operator, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "reduce.h").write_text("#pragma once\nint HcclAllReduce(void*);\n")
    folder = copy_operator("all_to_all", {"#include": '#include "../inc/reduce.h"\n#include'})
    for outcome in (run(folder), shmemtest("build", "--op", folder)):
        assert (outcome.code, lines_of(outcome.finding("hccl-host-api"))) == (1, {2})


@pytest.mark.parametrize(
    "edit",
    [
        {"OPERATOR =": "import sys; sys.exit(0)\nOPERATOR ="},
        {"return Slots(case).rounds": "import sys; sys.exit(0)"},
    ],
)
def test_spec_that_exits_is_an_error(copy_operator, edit):
    folder = copy_operator("all_to_all", spec=edit)
    outcome = run(folder)
    assert outcome.code == 2
    assert f"spec.py:{line_of(folder / 'spec.py', 'sys.exit')}: " in outcome.report["error"]
    assert "it calls sys.exit(0)" in outcome.report["error"]


def test_compile_error_points_at_the_users_line(copy_operator):
    folder = copy_operator(
        "all_to_all", {"Copier copier(pipe);": "Copier copier(pipe); Frobnicate();"}
    )
    outcome = run(folder)
    assert (outcome.code, outcome.statuses) == (2, ["not-run"])
    assert f"kernel.cpp:{line_of(folder / 'kernel.cpp', 'Frobnicate')}:" in outcome.text
    assert "Frobnicate" in outcome.report["error"]
