"""A mistake is refused by name before anything is built, and what checked nothing is no pass."""

from pathlib import Path

import pytest

from shmemtest import api
from shmemtest.cli.outcome import Invocation
from shmemtest.core.flags import options_of
from shmemtest.core.options import Options
from shmemtest.core.results import Finding, Location
from shmemtest.runner.pipeline import Pipeline
from shmemtest.runner.schedules import Verdict
from shmemtest.runner.xfail import conclude_xfail

WITH_VALUES = [name for name, found in options_of(api.Settings, "run").items() if found.read]


@pytest.fixture(autouse=True)
def nothing_is_built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Pipeline, "builder", property(lambda _: pytest.fail("a build began")))
    Path("a.cpp").write_text("int main() {}\n")


@pytest.mark.parametrize("name", sorted(set(WITH_VALUES) - {"keyword"}))
def test_an_unset_shell_variable_does_not_mean_the_default(name):
    with pytest.raises(api.UsageError, match="is given an empty value"):
        api.run(settings=api.Settings(**{name: ""}))


def test_an_empty_name_is_no_suite_and_no_command_but_an_empty_filter_takes_all():
    with pytest.raises(api.UsageError, match="the suite's name is empty"):
        api.run("")
    with pytest.raises(api.UsageError, match="no command is given"):
        api.run_command("")
    assert api.run(op="broadcast", settings=api.Settings(keyword="", list_only=True)).cases


@pytest.mark.parametrize("ranks", [0, -1, 385])
def test_a_program_with_an_impossible_number_of_ranks(ranks):
    with pytest.raises(api.UsageError, match=f"{ranks} is not between 1 and 384"):
        api.run_program("a.cpp", ranks=ranks)


@pytest.mark.parametrize(
    "folder", ["loop", "x" * 300, "~nobody-at-all"], ids=["loop", "long", "home"]
)
def test_a_path_that_cannot_be_followed(folder):
    Path("loop").symlink_to("loop")
    calls = [
        lambda: api.run(f"{folder}/suite.yaml"),
        lambda: api.run(op=f"{folder}/op"),
        lambda: api.run(op="broadcast", inputs=f"{folder}/in.npy"),
        lambda: api.run_program(f"{folder}/a.cpp"),
    ]
    if not folder.startswith("~"):
        calls.append(lambda: api.run_program("a.cpp", include=folder))
    for call in calls:
        with pytest.raises(api.UsageError, match=folder):
            call()


def test_an_error_of_the_system_ends_a_command_with_a_message():
    invocation = Invocation("run")
    with invocation.recording_errors():
        Path("/dev/full").write_text("no room")
    assert (invocation.result.error, invocation.result.exit_code) == ("No space left on device", 4)


def test_schedules_whose_seeds_no_rerun_line_could_name():
    with pytest.raises(api.UsageError, match="past the last seed"):
        api.run(settings=api.Settings(seed=2**63 - 1, schedules=2))


def test_a_fault_on_a_rank_that_one_of_the_cases_lacks():
    with pytest.raises(api.UsageError, match="dead-link:0:3"):
        api.run(op="broadcast", ranks=[4, 2], settings=api.Settings(inject="dead-link:0:3"))


@pytest.mark.parametrize(
    ("axis", "typed", "cause"),
    [
        ("count", "1\uff0c2", "a full-width comma"),
        ("ranks", "\uff12", "a full-width digit two"),
        ("dtype", "fp16\u3001fp32", "an ideographic comma"),
    ],
)
def test_a_character_that_only_looks_right_is_named(axis, typed, cause):
    with pytest.raises(api.UsageError, match=cause):
        api.run(op="broadcast", **{axis: typed})


def test_a_run_that_skips_everything_says_why_it_is_an_error():
    result = api.run(op="all_to_all_matmul", dtype="mxfp8", settings=api.Settings(chip="910b"))
    assert result.exit_code == 2
    assert result.notes[-1].startswith("every case was skipped")
    Path("suite.yaml").write_text("op: broadcast\nskip: later")
    with pytest.raises(api.UsageError, match="every case is skipped: later"):
        api.run("suite.yaml")


@pytest.mark.parametrize(
    ("kind", "rule", "lines", "status"),
    [
        ("crash", "signal", [7], "skipped"),
        ("crash", "signal", [], "failed"),
        ("timeout", "timeout", [], "skipped"),
        ("crash", "lost", [], "failed"),
        ("timeout", "host-silent", [], "failed"),
        ("environment", "out-of-memory", [], "failed"),
    ],
)
def test_xfail_excuses_only_what_a_kernel_can_cause(kind, rule, lines, status):
    pipeline = Pipeline(Options(), api.Result("run"), api.Reporter())
    outcome = api.CaseResult("case", "op", 2)
    at = [Location("kernel.cpp", line) for line in lines]
    verdict = Verdict([Finding(kind, rule, "", locations=at)], seed=1, aborted=True)
    conclude_xfail(pipeline, outcome, verdict, "a known fault", str)
    assert outcome.status == status
