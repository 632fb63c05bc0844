from pathlib import Path

import pytest

from command import shmemtest
from shmemtest import api
from shmemtest.core.errors import UsageError
from shmemtest.core.units import parse_amount
from shmemtest.suite.document import read_suite
from shmemtest.suite.matrix import Matrix
from shmemtest.suite.selection import expand, matrix_from_options, select

CLEAN = "cases:\n  - op: [all_to_all]\n    ranks: [2]\n    dtype: [fp16]\n    count: [4096]\n"
FAN_OUT = f"op: all_to_all\ncases:\n- &m {{count: {list(range(700))}}}\n" + "- *m\n" * 700
ITS_CASE = "all_to_all[ranks=2,fp16,count=4096]"


def ids_of(tmp_path, content, **overrides):
    path = tmp_path / "suite.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [entry.case.id for entry in expand(read_suite(path), matrix_from_options(overrides))]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# 冒烟测试\n".encode("gbk") + CLEAN.encode(),
        "op: AllToAll\nranks: 2\ndtype: float16\ncount: 4K",
        "Operators: all-to-all\nranks: '2'\ntypes: half\nsizes: 8 KiB",
        "format: 1\nranks: 2\ncases: {op: ALL_TO_ALL, dtype: torch.float16, count: 4.096e3}",
        "op: all_to_all\nranks: 2, 2\ndtype: fp16\ncount: 1\ncases:\n- size: 0x2000",
    ],
)
def test_ways_of_writing_one_case(tmp_path, content):
    assert ids_of(tmp_path, content) == [ITS_CASE]


@pytest.mark.parametrize(
    ("text", "amount"),
    [("0", 0), ("1e6", 10**6), ("1.5M", 3 << 19), ("4 kb", 4096), ("1_000", 1000)],
)
def test_amounts(text, amount):
    assert parse_amount(text) == amount


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("dtype:", "dtyep:", "suite.yaml:4: unknown key 'dtyep'; did you mean 'dtype'?"),
        (
            "count: [4096]",
            "type: fp32",
            "suite.yaml:5: duplicate key 'type'; it is already set at line 4",
        ),
        (
            "all_to_all",
            "all_to_al",
            "suite.yaml:2: op: unknown operator 'all_to_al'; did you mean 'all_to_all'?",
        ),
        ("fp16", "fp61", "suite.yaml:4: dtype: unknown type 'fp61'; did you mean"),
        ("[2]", "[2, 0]", "suite.yaml:3: ranks: 0 is not between 1 and"),
        ("dtype:", "topk:", "suite.yaml:4: unknown key 'topk'; (valid: op, ranks,"),
        ("dtype:", "seed:", "suite.yaml:4: seed cannot stand here; put it at the top level"),
        ("dtype: ", "dtype\uff1a", "line 4 has a full-width colon"),
        ("dtype: ", "dtype:\u00a0", "line 4 has a no-break space"),
        ("[2]", "[2\uff0c4]", "line 3 has a full-width comma"),
        ("    count", "\u00a0" * 4 + "count", "line 5 has a no-break space"),
        ("    count", "\u3000\u3000count", "line 5 has an ideographic space"),
        ("dtype: [fp16]", "xfail: true", "suite.yaml:4: xfail: give the reason in words"),
        ("dtype: [fp16]", "exclude: {ranks: 3}", "suite.yaml:4: exclude matches no case"),
        ("dtype: [fp16]", "exclude: {rank: 2}", "suite.yaml:4: unknown key 'rank'; did you mean"),
        ("dtype: [fp16]", "exclude: {ranks: 2}", "`exclude` leaves no case"),
        ("dtype: [fp16]", "inputs: in_{rank}.npy", "suite.yaml:4: inputs: there is no file"),
        ("dtype: [fp16]", "inputs: {rank}", "quote a name that starts with {rank}"),
        ("dtype: [fp16]", "inputs: specal", "did you mean 'special'"),
        ("dtype: [fp16]", "golden: suite.yaml", "a golden needs the input files"),
        ("dtype: [fp16]", "rtol: nan", "suite.yaml:4: rtol: 'nan' is not a number from 0"),
        ("dtype: [fp16]", "teams: 3", "2 ranks do not split into 3 equal teams"),
        ("cases:", "chip: 911b\ncases:", "suite.yaml:1: chip: unknown chip '911b'"),
        (CLEAN, "op: all_to_all_matmul\nring: 65", "suite.yaml:2: ring: 65 is not between"),
        (CLEAN, "op: all_to_all_v\nin_place: yes", "does not support running in place"),
        (CLEAN, "op: all_reduce\ncases: []", "suite.yaml:2: cases is empty"),
        (CLEAN, "op: &loop [*loop]", "nested too deeply"),
        (CLEAN, FAN_OUT, "more than 100000 cases"),
        ("[2]", "[]", "suite.yaml:3: ranks is empty"),
        ("[2]", "[[2]]", "suite.yaml:3: ranks must be a plain value"),
        ("4096", "-1", "suite.yaml:5: count: '-1' is not a number"),
        ("4096", "1.5", "is not a whole number"),
        ("4096", "1,024", "'024' is not a number"),
        ("count: [4096]", "size: 7", "suite.yaml:2: 7 bytes is not a whole number of fp16"),
        ("count: [4096]", "heap: 3M", "suite.yaml:5: heap: 3M is not a multiple of 2 MiB"),
        ("    count", "    size: 8\n    count", "give count or size, not both"),
        ("    ranks", "\tranks", "suite.yaml:3: while scanning for the next token"),
        ("cases:", "format: 2\ncases:", "this release reads format 1, not '2'"),
        ("op: [all_to_all]", "cores: 2", "no operator is given"),
        (CLEAN, "op: all_reduce\ndtype: fp8", "suite.yaml:1: all_reduce does not take fp8_e4m3"),
        (CLEAN, "# nothing", "the suite is empty"),
        (CLEAN, "op:all_reduce", "a space after the colon"),
        (CLEAN, "a: " + "[" * 5000, "nested too deeply"),
        (CLEAN, "#" * (1 << 20) + "\n", "at most 1 MiB"),
        (
            "[4096]",
            f"{list(range(400))}\n    window: {list(range(1, 400))}",
            "more than 100000 cases",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_give_file_line_and_cause(tmp_path, old, new, complaint):
    with pytest.raises(UsageError) as raised:
        ids_of(tmp_path, CLEAN.replace(old, new))
    assert complaint in str(raised.value)


def test_bad_suite_ends_the_command_before_anything_starts(tmp_path):
    (tmp_path / "bad.yaml").write_text("op: all_reduce\nrank: 2\n")
    outcome = shmemtest("run", tmp_path / "bad.yaml")
    assert (outcome.code, outcome.report["status"], outcome.statuses) == (2, "error", [])
    assert "bad.yaml:2: unknown key 'rank'; did you mean 'ranks'?" in outcome.text
    assert "did you mean 'smoke'" in shmemtest("run", "smok").text


def test_options_replace_the_suites_values_and_op_picks_its_own_matrices(tmp_path):
    suite = "cases:\n- {op: all_gather, dtype: fp8, count: 1}\n"
    suite += "- {op: all_reduce, size: 8, reduce: [min, max]}"
    assert ids_of(tmp_path, suite, op=["all_reduce"], ranks=["2"], count=["5"]) == [
        "all_reduce[ranks=2,fp32,count=5,min]",
        "all_reduce[ranks=2,fp32,count=5,max]",
    ]
    assert len(ids_of(tmp_path, suite, op=["all_to_all"])) == 2


def test_exclude_removes_the_cases_that_have_all_of_an_items_values(tmp_path):
    suite = "op: [broadcast, all_reduce]\nranks: [2, 3]\nroot: [0, 1]\nsize: 8\nexclude:\n"
    suite += "- {ranks: 3, root: [0, 1]}\n- {ranks: 2, reduce: sum, size: 8}\n- {root: 0}"
    assert ids_of(tmp_path, suite) == [
        "broadcast[ranks=2,fp32,count=2,root=1]",
        "all_reduce[ranks=3,fp32,count=2,sum]",
    ]


def test_a_mark_covers_only_the_values_that_its_matrix_lists(tmp_path):
    (tmp_path / "s.yaml").write_text("op: all_gather\ncount: 7\nxfail: a known fault")
    entries = expand(read_suite(tmp_path / "s.yaml"), matrix_from_options({"count": ["7,8"]}))
    assert [entry.xfail for entry in entries] == ["a known fault", None]


def test_a_suite_sets_the_chip_unless_an_option_does(tmp_path):
    (tmp_path / "s.yaml").write_text("op: all_gather\nchip: 910B\nengine: MTE\nschedules: 3")
    suite = read_suite(tmp_path / "s.yaml")
    assert (suite.chip, suite.engine, suite.schedules) == ("910b", "mte", 3)
    for chip, used in ((None, "910b"), ("950", "950")):
        settings = api.Settings(chip=chip, list_only=True)
        assert api.run(tmp_path / "s.yaml", settings=settings).chip == used


def test_operator_folder_is_relative_to_the_suite(tmp_path, copy_operator):
    copy_operator("all_gather")
    assert ids_of(tmp_path, "op: ./my_op") == ["my_op[ranks=4,fp32,count=1024]"]


def test_shards_split_the_cases_and_keywords_filter_them():
    entries = expand(read_suite(Path(__file__).parents[2] / "configs/correctness.yaml"), Matrix())
    shards = [select(entries, None, f"{index}/3") for index in (1, 2, 3)]
    assert sorted(e.case.id for shard in shards for e in shard) == sorted(
        e.case.id for e in entries
    )
    chosen = [
        e.case
        for e in select(entries, "all_reduce[ and count=1 and not ranks=8 or e5m2 ranks=3", None)
    ]
    assert {(case.op, case.ranks) for case in chosen if "e5m2" not in case.dtype} == {
        ("all_reduce", n) for n in (1, 2, 3, 4)
    }
    assert {case.count for case in chosen if "e5m2" not in case.dtype} == {1}
    assert {case.ranks for case in chosen if "e5m2" in case.dtype} == {3}


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    "words",
    [
        ("-k", "nothing"),
        ("--shard", "0/2"),
        ("--shard", "99/99"),
        ("--timeout", "0"),
        ("--seed", "x"),
    ],
)
def test_nothing_to_check_or_a_bad_option_is_never_a_pass(words):
    assert shmemtest("run", *words).code == 2


def test_list_runs_nothing_and_claims_nothing():
    outcome = shmemtest("run", "--op", "all_reduce", "--dtype", "fp32,fp8", "--list")
    assert outcome.text.splitlines()[0] == "all_reduce[ranks=4,fp32,count=1024,sum]"
    assert "skipped: all_reduce does not take fp8_e4m3" in outcome.text
    assert (outcome.code, outcome.report["status"]) == (0, "listed")


def test_only_skipped_cases_is_nothing_to_check():
    outcome = shmemtest("run", "--op", "all_gather", "--dtype", "fp8", "--chip", "910b")
    assert (outcome.code, outcome.statuses) == (2, ["skipped"])
