"""What the model lacks is named in one line; a user's own mistakes are left to the compiler."""

from command import run_program, write_program


def errors(run):
    assert run.code == 2, run.text
    return [
        line.rpartition("program.cpp:")[2] for line in run.text.splitlines() if ": error: " in line
    ]


def test_each_missing_name_gets_one_line(tmp_path):
    body = """aclshmemx_sdma_put_nbi(b.window, b.input); aclshmemx_sdma_put_nbi(b.input);
        AscendC::Brcb(Tile(), Tile());
        GatherMask(Tile(), Tile());
        Tile().GetShapeInfo();"""
    found = errors(run_program(write_program(tmp_path, body)))
    assert [line.partition(" (")[0] for line in found] == [
        "3: error: the CPU model lacks aclshmemx_sdma_put_nbi",
        "4: error: the CPU model lacks AscendC::Brcb",
        "5: error: the CPU model lacks GatherMask",
        "6: error: the CPU model lacks AscendC::LocalTensor::GetShapeInfo",
    ]


def test_a_missing_header_is_named(tmp_path):
    (line,) = errors(run_program(write_program(tmp_path, '#include "lib/matmul_intf.h"')))
    assert line.startswith("3: error: the CPU model lacks the header lib/matmul_intf.h")


def test_a_typo_or_a_forgotten_include_is_not_blamed_on_the_model(tmp_path):
    source = tmp_path / "program.cpp"
    source.write_text("int main() { MyHelpr(); aclshmem_int32_p(0, 0, 0); return ACL_SUCCESS; }\n")
    run = run_program(source)
    assert len(errors(run)) == 3
    assert "lacks" not in run.text


def test_missing_forms_are_named_above_the_compilers_words(tmp_path):
    source = tmp_path / "program.cpp"
    source.write_text(
        '#include "harness.h"\n'
        "__aicore__ inline void Clear(__gm__ int* at) {}\n"
        "__aicore__ inline void Clear(__ubuf__ int* at) {}\n"
        "__aicore__ inline void Sum() { ReduceSum(Tile(), Tile(), Tile(), 64, 1, 8); }\n"
    )
    first, second, *_ = errors(run_program(source))
    assert first.startswith("3: error: the CPU model lacks overloads that differ only in __gm__")
    assert second.startswith("4: error: the arguments are wrong, or the CPU model lacks this form")


def test_a_kernel_may_not_call_into_another_source_but_a_host_may(tmp_path):
    other = tmp_path / "other.cpp"
    other.write_text("__aicore__ void Store(__gm__ uint8_t* at) { *at = 1; }\nvoid Log() {}\n")
    host = "void Log(); Log(); LAUNCH"
    body = "void Store(GM_ADDR); Store(b.output);"
    (line,) = errors(run_program(write_program(tmp_path, body, host=host), other))
    assert line.startswith("3: error: a kernel calls Store(unsigned char*), which another source")
    assert run_program(write_program(tmp_path, "", host=host), other).code == 0
