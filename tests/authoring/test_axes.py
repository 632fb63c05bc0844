"""One definition makes an axis a suite key, a --set key, an API keyword and a part of the id."""

import ast
import ctypes
import inspect
import re
import textwrap

import pytest

from command import REPOSITORY
from shmemtest import api, spec
from shmemtest.core.errors import UsageError
from shmemtest.core.resources import NATIVE
from shmemtest.operators.loader import steps_of
from shmemtest.rank.call import Call, describe_call
from shmemtest.suite.axes import case_arguments, case_options
from shmemtest.suite.document import Suite, read_suite
from shmemtest.suite.matrix import Matrix
from shmemtest.suite.selection import expand, matrix_from_options, matrix_from_values

SPEC = """\
from shmemtest.spec import *
class Routed(Collective):
    axes = ("count", {axes})
    supports = ("in_place", "teams")
    def input_count(self, case, rank): return case.count
    def output_blocks(self, case, rank): return [Block("own", case.count, {{rank: 0}})]
OPERATOR = Routed()
"""
AXES = """"root", Axis("top_k", whole_number(-1, 8), default=2), Axis("drop", yes_or_no),
    Axis("scale", real_number(0, 9)), Axis("mode", one_of("fast", "low-latency"))"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "moe").mkdir()
    (tmp_path / "moe" / "spec.py").write_text(SPEC.format(axes=AXES))
    return tmp_path / "moe"


def cases(matrix, suite=None):
    return [entry.case for entry in expand(suite or Suite([Matrix()]), matrix)]


def test_a_suite_an_option_and_a_keyword_give_the_same_cases(folder):
    file = folder.parent / "s.yaml"
    file.write_text("op: ./moe\ntop-k: [-1, 8]\ndrop: no\nscale: .5\nmode: LOW_LATENCY\nroot: 1")
    words = ["top_k=-1,8", "drop=false", "scale=0.5", "mode=low-latency"]
    values = {"top_k": [-1, 8], "drop": False, "scale": 0.5, "mode": "low-latency", "root": 1}
    found = cases(Matrix(), read_suite(file))
    assert found == cases(matrix_from_options({"op": ["./moe"], "set": words, "root": ["1"]}))
    assert found == cases(matrix_from_values(values | {"op": folder}))
    assert found[0].id == (
        "moe[ranks=4,fp32,count=1024,root=1,top-k=-1,drop=false,scale=0.5,mode=low-latency]"
    )
    assert (found[1].top_k, found[1].axis("drop")) == (8, False)
    assert cases(matrix_from_values({"op": folder}))[0].id.endswith("1024,top-k=2]")


def test_a_rerun_line_selects_the_same_case(folder):
    (folder / "in 0.bin").write_bytes(bytes(8))
    for values in (
        {"sequence": "all_reduce + ./moe", "drop": True, "in_place": True, "teams": 2, "skew": 5},
        {"inputs": folder / "in 0.bin", "rtol": 0, "atol": 1e-7, "root": 0, "drop": False},
    ):
        (case,) = cases(matrix_from_values(values | {"op": folder, "count": 2}))
        words, options = iter(case_arguments(case)), {}
        axes = {axis.option: axis for axis in case_options()}
        for axis in map(axes.get, words):
            options.setdefault(axis.name, []).append("true" if axis.is_switch else next(words))
        assert cases(matrix_from_options(options)) == [case]


def test_a_sequence_hands_its_reduction_and_root_to_the_operators_that_have_them(folder):
    values = {"op": folder, "sequence": "reduce+all_gather", "reduce": "max", "root": 1}
    steps = [step for _, step in steps_of(*cases(matrix_from_values(values)))]
    assert [(step.op, step.reduce, step.root) for step in steps] == [
        ("moe", None, 1),
        ("reduce", "max", 1),
        ("all_gather", None, None),
    ]


def test_the_call_has_the_axes_and_the_fields_of_the_header(folder):
    (case,) = cases(matrix_from_values({"op": folder, "top_k": -1, "scale": 0.5, "mode": "fast"}))
    call = describe_call(case, [7])
    assert [(a.name, a.text, a.integer, a.real) for a in call.axes[: call.axis_count]] == [
        (b"top_k", b"-1", -1, -1),
        (b"scale", b"0.5", 0, 0.5),
        (b"mode", b"fast", 0, 0),
    ]
    header = (NATIVE / "include/shmemtest/operator.h").read_text().partition("struct Call {")[2]
    declared = re.findall(r"^    (?:const )?(\w+\*?) (\w+);", header, re.MULTILINE)
    sizes = [
        (name, 8 if "*" in kind or "64" in kind else 1 if kind == "bool" else 4)
        for kind, name in declared
    ]
    assert sizes == [(name, ctypes.sizeof(kind)) for name, kind in Call._fields_]


@pytest.mark.parametrize(
    ("word", "complaint"),
    [
        ("topk=1", "unknown axis 'topk'; did you mean 'top_k'"),
        ("top_k=9", "--set top_k: 9 is not between -1 and 8"),
        ("top_k", "--set takes KEY=VALUE"),
        ("tile=4", "--set tile does not apply to moe"),
        ("mode=slow", "unknown value 'slow'"),
    ],
)
def test_a_bad_value_names_its_option(folder, word, complaint):
    with pytest.raises(UsageError, match=re.escape(complaint)):
        cases(matrix_from_options({"op": ["./moe"], "set": [word]}))


@pytest.mark.parametrize(
    ("axes", "complaint"),
    [
        ("Axis('ranks', int)", "has the name of a built-in setting"),
        ("Axis('seed', int)", "has the name of a built-in setting"),
        ("Axis('TopK', int)", "needs a name in lower case"),
        ("Axis('k', 3)", "needs a parser"),
        ("Axis('k', whole_number(1, 8), 9)", "the default of the axis 'k': 9 is not between"),
        ("'topk'", "unknown name in axes 'topk'"),
        ("Axis('k', lambda text: [text])", "not a number or text"),
    ],
)
def test_a_bad_definition_is_refused_with_its_file(folder, axes, complaint):
    (folder / "spec.py").write_text(SPEC.format(axes=axes))
    with pytest.raises(UsageError, match=rf"spec\.py.*{complaint}"):
        api.run(op=folder, k=1)


def documented_lines(name):
    """A function's signature; or a class's bases, fields and methods, as its source has them."""
    thing = getattr(spec, name)
    if not inspect.isfunction(thing) and not (
        inspect.isclass(thing) and name not in ("Array", "Term")
    ):
        return [name]

    def line(node):
        if isinstance(node, ast.FunctionDef):
            kind = (
                "property "
                if any("property" in ast.unparse(each) for each in node.decorator_list)
                else ""
            )
            arguments = (
                ast.unparse(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
            )
            returns = ast.unparse(node.returns).strip("'")
            own = node.name.replace("__init__", name)
            return f"{own}: {returns}" if kind else f"{own}({arguments}) -> {returns}"
        return f"{node.target.id}: {ast.unparse(node.annotation)}"

    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(thing))).body
    members = [n for n in tree.body if isinstance(n, ast.FunctionDef | ast.AnnAssign)]
    lines = map(line, members if inspect.isclass(thing) else [tree])
    return [name, *(text.removesuffix(" -> None") for text in lines if text[0] != "_")]


# Members that only the package uses.
INTERNAL = {
    "Axis": "option is_switch default_text read",
    "Case": "team_of world_rank file_of folders files relocated members",
    "Collective": "features",
    "DType": "not_finite_bits aliases landmarks",
    "Expected": "also",
    "Operator": "features takes",
}
# Classes of which a spec.py needs only these.
IN_PART = {"Chip": "name soc cube_cores vector_cores", "Tiling": "l1_step findings"}


@pytest.mark.parametrize("name", spec.__all__)
def test_the_reference_gives_every_signature_as_it_is(name):
    page = (REPOSITORY / "docs" / "spec.md").read_text().replace("\\|", "|").replace('"', "'")
    lines = {re.match(r"\w+", line)[0]: line for line in documented_lines(name)}
    members = [name, *IN_PART[name].split()] if name in IN_PART else lines
    wanted = [lines[each] for each in members if each not in INTERNAL.get(name, "").split()]
    assert [line for line in wanted if f"`{line}" not in page] == []


def test_shipped_specs_import_only_what_a_copy_of_them_can_rely_on():
    specs = [path.read_text() for path in (REPOSITORY / "collectives").glob("*/spec.py")]
    imported = {
        name for text in specs for name in re.findall(r"(?:from|import) (shmemtest\S*)", text)
    }
    assert imported == {"shmemtest.spec"}
