"""What the model lacks is named in one line; a user's own mistakes are left to the compiler."""

import re

import pytest

from command import run_program, write_program


def errors(run):
    assert run.code == 2, run.text
    lines = [line for line in run.text.splitlines() if ": error: " in line]
    # By line, without the column.
    return [re.sub(r"^(\d+):\d+:", r"\1:", line.rpartition("program.cpp:")[2]) for line in lines]


def test_one_build_lists_the_headers_and_names_of_both_sides_and_all_sources(tmp_path):
    names = [f"aclshmemx_unheard_of_{number}" for number in range(70)]
    body = f"""aclshmemx_unheard_of(b.window); aclshmemx_unheard_of(b.input);
        AscendC::Unheard(Tile(), Tile());
        WelfordFinalize(Tile(), Tile());
        Tile().GetUnheardOf();
        {"(); ".join(names)}();"""
    source = write_program(tmp_path, body, host="aclrtUnheardOf();")
    source.write_text(source.read_text() + '#include "lib/matmul_x.h"\n#include <acl/acl_x.h>\n')
    with source.open("a") as more:
        more.write("#ifdef __DAV_CUBE__\naclrtUnheardOnCube y;\n#endif\n")
    other = tmp_path / "other_program.cpp"
    other.write_text("aclrtUnheardOfType x;\n")
    found = [line.partition(" (")[0] for line in errors(run_program(source, other))]
    assert [line.replace(" error: the CPU model lacks", "") for line in found] == [
        "10: the header lib/matmul_x.h",
        "11: the header acl/acl_x.h",
        "9: aclrtUnheardOf",
        "3: aclshmemx_unheard_of",
        "4: AscendC::Unheard",
        "5: WelfordFinalize",
        "6: AscendC::LocalTensor::GetUnheardOf",
        *(f"7: {name}" for name in names),
        "13: aclrtUnheardOnCube",
        "1: aclrtUnheardOfType",
    ]


def test_a_missing_header_alone_fails_the_build(tmp_path):
    (line,) = errors(run_program(write_program(tmp_path, '#include "lib/matmul_x.h"')))
    assert line.startswith("3: error: the CPU model lacks the header lib/matmul_x.h")


def test_the_models_headers_win_over_the_vendors(tmp_path):
    (tmp_path / "include" / "acl").mkdir(parents=True)
    for name in ("shmem.h", "kernel_operator.h", "acl/acl.h"):
        (tmp_path / "include" / name).write_text("#error the vendor's\n")
    run = run_program(write_program(tmp_path, ""), "-I", tmp_path / "include")
    assert run.code == 0, run.text


def test_a_typo_or_a_forgotten_include_is_not_blamed_on_the_model(tmp_path):
    source = tmp_path / "program.cpp"
    source.write_text("int main() { MyHelpr(); aclshmem_int32_p(0, 0, 0); return ACL_SUCCESS; }\n")
    run = run_program(source)
    assert len(errors(run)) == 3
    assert "lacks" not in run.text


def test_a_missing_form_is_named_above_the_compilers_words(tmp_path):
    first, *_ = errors(run_program(write_program(tmp_path, "ReduceSum(Tile(), 64);")))
    assert first.startswith("3: error: the arguments are wrong, or the CPU model lacks this form")


@pytest.mark.sweep
def test_a_kernel_may_not_call_into_another_source_but_a_host_may(tmp_path):
    other = tmp_path / "other.cpp"
    other.write_text("__aicore__ void Store(__gm__ uint8_t* at) { *at = 1; }\nvoid Log() {}\n")
    host = "void Log(); Log(); LAUNCH"
    body = "__aicore__ void Store(GM_ADDR); Store(b.output);"
    (line,) = errors(run_program(write_program(tmp_path, body, host=host), other))
    assert line.startswith("3: error: a kernel calls Store, which this source")
    assert run_program(write_program(tmp_path, "", host=host), other).code == 0
