import re

import pytest

from command import GALLERY, PLACEHOLDERS, REPOSITORY, shmemtest
from shmemtest import api


def without_times(report):
    del report["started"]
    report.pop("command_line", None)
    for case in report["cases"]:
        del case["time_us"], case["wall_seconds"]
    return report


@pytest.mark.sweep
def test_a_result_is_the_commands_json_report(copy_operator):
    folder = copy_operator("all_gather", {"sender.Quiet(peer);": ""})
    result = api.run(op=folder, ranks=2, count=[0, "1K"], settings=api.Settings(seed=7))
    outcome = shmemtest("run", "--op", folder, "--ranks", 2, "--count", "0,1K", "--seed", 7)
    assert outcome.statuses == ["passed", "failed"]
    assert without_times(api.as_json(result)) == without_times(outcome.report)
    assert re.search(
        r"(?s)missing-quiet.*kernel\.cpp:\d+.*rerun: shmemtest run", api.explain(result)
    )


def test_a_program_is_run():
    source = GALLERY / "wrong_edge.cpp"
    faulty = api.run_program(source, arguments=PLACEHOLDERS)
    assert (faulty.status, [f.rule for f in faulty.findings]) == ("failed", ["pipe-race"])
    assert api.run_program(source, arguments=[*PLACEHOLDERS, "fixed"]).status == "passed"


def test_the_guides_examples_run(capsys):
    guide = (REPOSITORY / "docs" / "python.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), {})
    ids = [f"all_gather[ranks=2,{dtype},count=1024]" for dtype in ("fp16", "int8")]
    assert capsys.readouterr().out == f"{ids}\nbroadcast[ranks=1,fp32,count=1024] passed\n"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"op": "all_gather", "rank": 2}, "did you mean 'ranks'"),
        ({"op": "all_gather", "ranks": 385}, "not between 1 and 384"),
        ({"op": []}, "op is empty"),
        ({"op": "all_gater"}, "did you mean 'all_gather'"),
        ({"suite": "smoke", "keyword": "nothing"}, "matches none"),
        ({"settings": api.Settings(schedules=0)}, "--schedules: 0 is not between 1 and"),
    ],
)
def test_bad_arguments_raise(arguments, complaint):
    with pytest.raises(api.UsageError, match=complaint):
        api.run(**arguments)
