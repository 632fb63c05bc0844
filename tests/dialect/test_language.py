"""The dialect that bisheng takes builds and runs, and what it refuses is an error at its line."""

import re
from pathlib import Path

import pytest

from command import GALLERY, run_program, write_program
from shmemtest.build.compiler import Compiler
from shmemtest.core.chips import CHIPS
from shmemtest.core.tools import ToolFailed

HERE = Path(__file__).parent


def refusal(folder, text):
    """The errors, each as its line and its words."""
    source = folder / "program.cpp"
    source.write_text(f'#include "harness.h"\n{text}\n')
    with pytest.raises(ToolFailed) as failure:
        Compiler(CHIPS["950"]).compile(source, [f"-I{GALLERY}"], folder / "program.o")
    lines = [line for line in failure.value.output.splitlines() if ": error: " in line]
    assert all(line.startswith(f"{source}:") for line in lines), failure.value.output
    return [line.removeprefix(f"{source}:") for line in lines]


def test_the_language_gives_right_values():
    run = run_program(HERE / "language.cpp", "--ranks", 1, "--schedules", 3)
    assert (run.code, run.findings) == (0, []), run.text
    assert "arguments arrived" in run.text


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("uint8_t* plain = b.input;", "'__gm__ uint8_t *'"),
        ("GlobalTensor<float>().SetGlobalBuffer((float*)b.input);", "'__gm__ float *'"),
        ("reinterpret_cast<__ubuf__ int*>(b.input);", "is not allowed"),
        ("aclshmemx_udma_put_nbi(b.window, b.input, b.output, 8, 0);", "no matching function"),
        ("int word; aclshmem_signal_wait_until(&word, 0, 0);", "no matching function"),
        ("FilledBuffer(1);", "'FilledBuffer'"),
        ("aclrtSynchronizeStream(nullptr);", "'aclrtSynchronizeStream'"),
        ("aclshmem_malloc(64);", "'aclshmem_malloc'"),
        ("std::malloc(64);", "'malloc'"),
        ("class C { int x; } c; c.x = 1;", "private"),
        ("PipeBarrier<PIPE_S>();", "PIPE_S takes no barrier"),
    ],
)
def test_a_kernels_mistake_is_an_error_at_its_line(tmp_path, statement, words):
    (error,) = refusal(tmp_path, f"VECTOR_KERNEL kernel(Buffers b) {{\n{statement}\n}}")
    assert re.match(r"3:\d+: error: ", error)
    assert words in error
    assert "lacks" not in error


def test_an_error_has_the_column_of_the_users_line(tmp_path):
    line = "\t/* 注释 */ __gm__   int* at = (__gm__ int*)b.input + missing;"
    (error,) = refusal(tmp_path, f"VECTOR_KERNEL kernel(Buffers b) {{\n{line}\n}}")
    assert error.startswith(f"3:{line.index('missing') + 1}: error: use of undeclared")


def test_a_c_style_cast_may_not_drop_gm_in_device_code(tmp_path):
    (error,) = refusal(
        tmp_path,
        "VECTOR_KERNEL kernel(Buffers b, uint8_t* plain) {\n"
        "    *(__gm__ int*)b.input = (uint64_t)b.output + *(__gm__ int*)plain;\n"
        "    *(int*)b.input = 1;\n"
        "}\n"
        "void* Host(Buffers b) { return (void*)b.input; }",
    )
    assert error.startswith("4: error: this cast drops __gm__")


def test_one_build_has_the_mistakes_of_both_sides_even_without_a_kernel(tmp_path):
    errors = refusal(tmp_path, "int Host() { return Peer(); }\n__aicore__ void Core() { Host(); }")
    assert [error[:2] for error in errors] == ["2:", "3:"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("__global__ __mix__(2, 1) void kernel() {}", "in the ratio"),
        ("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AICORE); }", "no such kernel"),
    ],
)
def test_a_kernel_type_that_no_card_has_is_refused(tmp_path, text, words):
    (error,) = refusal(tmp_path, text)
    assert error.startswith("2: error: ")
    assert words in error


def test_a_kernel_hidden_from_its_cores_is_refused(tmp_path):
    (error,) = refusal(tmp_path, "#ifndef __NPU_ARCH__\nVECTOR_KERNEL kernel() {}\n#endif")
    assert error.startswith("3: error: the vector cores' pass does not have kernel kernel")


def test_a_template_may_be_launched_with_a_local_type_or_a_lambda(tmp_path):
    source = tmp_path / "program.cpp"
    source.write_text(
        '#include "harness.h"\n'
        'template <class F> VECTOR_KERNEL apply(F f) { printf("gave %d\\n", f()); }\n'
        "void Run(Rank& rank) {\n"
        "    struct Local { __aicore__ int operator()() { return 1; } };\n"
        "    apply<<<1, nullptr, rank.stream>>>(Local{});\n"
        "    int two = 2; GM_ADDR at; apply<<<1, nullptr, rank.stream>>>([=] { return two; });\n"
        "}\n"
    )
    run = run_program(source, "--ranks", 1)
    assert run.code == 0, run.text
    assert "gave 1" in run.text
    assert "gave 2" in run.text


@pytest.mark.sweep
def test_a_kernel_has_its_own_copy_of_a_global(tmp_path):
    source = write_program(tmp_path, 'printf("kernel has %d\\n", g);', host="g = 2; LAUNCH")
    source.write_text("namespace { int g = 1; }\n" + source.read_text())
    run = run_program(source, "--ranks", 1)
    assert "kernel has 1" in run.text


def test_a_source_as_people_save_it_keeps_its_lines(tmp_path):
    folder = tmp_path / '内核 "#1"'
    folder.mkdir()
    source = write_program(folder, "/* 注释 */\n\nb.output[1 << 20] = 1;")
    source.write_bytes(b"\xef\xbb\xbf" + source.read_text().replace("\n", "\r\n").encode("gbk"))
    (place,) = run_program(source, "--ranks", 1).finding("global-bounds")["locations"]
    assert (place["file"], place["line"]) == (str(source), 5)


def test_a_kernel_built_without_auto_sync_is_checked_without_it():
    source = HERE.parent / "faults" / "pipes" / "auto_synced_scalar.cpp"
    run = run_program(source, "--ranks", 1, "--cce-auto-sync=off")
    assert (run.code, run.finding("auto-sync-hazard")["severity"]) == (1, "error"), run.text
