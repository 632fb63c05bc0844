"""The front end's objects, linked as any project would link them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from command import GALLERY, run_program, write_program
from shmemtest.build.compiler import Compiler
from shmemtest.core.chips import CHIPS
from shmemtest.core.tools import ToolFailed


def cores_of(folder, body, chip, *flags):
    """The kinds of core that the object has code for."""
    source, output = folder / "kernel.cpp", folder / "kernel.o"
    source.write_text(f'#include "harness.h"\n__global__ __aicore__ void k(Buffers b) {{ {body} }}')
    Compiler(CHIPS[chip]).compile(source, [f"-I{GALLERY}", "-DOWN_MAIN", *flags], output)
    symbols = subprocess.check_output(["nm", output], text=True)
    return sorted(re.findall(r" W shmemtest\.\w+\.(vector|cube)\.0$", symbols, re.MULTILINE))


ADD = "Add(Tile<half>(), Tile<half>(), Tile<half>(), 16);"
MMAD = "Mmad(Tile<float>(), Tile<half>(), Tile<half>(), {});"
BOTH = ["cube", "vector"]


@pytest.mark.sweep_after_first
@pytest.mark.parametrize(
    ("body", "chip", "flags", "cores"),
    [
        (ADD, "910b", "", ["vector"]),
        (MMAD, "910b", "", ["cube"]),
        (f"if ASCEND_IS_AIC {{ {MMAD} }} else {{ {ADD} }}", "910b", "", BOTH),
        (f"if constexpr (false) {MMAD} {ADD}", "910b", "", ["vector"]),
        ("*b.output = 1;", "910b", "", BOTH),
        (f"{ADD} }} __global__ __vector__ void second() {{", "910b", "", BOTH),
        (ADD, "910b", "--cce-auto-infer-kernel-type=false", BOTH),
        (ADD, "950", "-xasc --npu-arch=dav-3510", BOTH),
        ("", "950", "-xcce --cce-aicore-arch=dav-c310-vec -mllvm -cce-aicore-x", ["vector"]),
        ("", "910b", "-xcce --cce-aicore-arch=dav-c220-cube", ["cube"]),
        ("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);", "950", "", ["cube"]),
    ],
)
def test_a_kernel_of_no_declared_type_follows_the_flags(tmp_path, body, chip, flags, cores):
    assert cores_of(tmp_path, body, chip, *flags.split()) == cores


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--npu-arch=dav-2201", "--chip 910b"),
        ("--npu-arch=dav-9", "no such architecture"),
        ("-xfortran", "the languages are"),
        ("-include", "needs a value"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, flag, words):
    with pytest.raises(ToolFailed, match=words):
        cores_of(tmp_path, "", "950", flag)


def test_options_reach_the_side_that_they_are_for(tmp_path):
    source = tmp_path / "kernel.cpp"
    source.write_text(
        "int Host() { return ON_HOST; }\n"
        "__global__ __vector__ void k(__gm__ int* at) { *at = ON_CORES; }\n"
        "#if defined(ON_HOST) == defined(ON_CORES)\n#error\n#endif\n"
    )
    flags = "-Xhost-start -DON_HOST -Xhost-end -Xaicore-start -D ON_CORES -Xaicore-end -std=c++20"
    strict = ["-O2", "-g", "-Wall", "-Wextra", "-Werror"]
    built = Compiler(CHIPS["950"]).compile(source, [*flags.split(), *strict], tmp_path / "k.o")
    assert (built.inputs[0], built.warnings) == (source, "")


def test_a_warning_is_given_once(tmp_path):
    source = tmp_path / "kernel.cpp"
    source.write_text("#warning look\n__global__ __aicore__ void k() {}\n")
    built = Compiler(CHIPS["950"]).compile(source, [], tmp_path / "k.o")
    assert built.warnings.count(f"{source}:1: warning: look") == 1


@pytest.mark.sweep
def test_the_whole_language_builds_with_debug_information(tmp_path):
    source, flags = Path(__file__).with_name("language.cpp"), [f"-I{GALLERY}", "-g", "-O2"]
    Compiler(CHIPS["910b"]).compile(source, flags, tmp_path / "language.o")
    variables = subprocess.check_output(["readelf", "-wi", tmp_path / "language.o"], text=True)
    assert ": halves" in variables


def test_kernel_libraries_with_the_same_names_share_a_process(tmp_path):
    source = tmp_path / "library.cpp"
    source.write_text(
        '#include "kernel_operator.h"\n'
        "__aicore__ int Number() { return NUMBER; }\n"
        'static __global__ __vector__ void kernel() { printf("library %d\\n", Number()); }\n'
        "void LAUNCH(void* stream) { kernel<<<1, nullptr, stream>>>(); }\n"
    )
    for number, linker in ((1, "bfd"), (2, "gold")):
        flags, built = [f"-DNUMBER={number}", f"-DLAUNCH=Launch{number}"], tmp_path / "library.o"
        Compiler(CHIPS["950"]).compile(source, flags, built)
        link = ["g++", "-shared", f"-fuse-ld={linker}" if shutil.which(f"ld.{linker}") else "-g"]
        subprocess.run([*link, built, "-o", tmp_path / f"lib{number}.so"], check=True)
    host = "void Launch1(void*), Launch2(void*); Launch1(rank.stream); Launch2(rank.stream);"
    program = write_program(tmp_path, "", host=host)
    run = run_program(program, "--ranks", 1, "-L", tmp_path, "-l", 1, "-l", 2)
    assert run.code == 0, run.text
    assert re.findall(r"library (\d)", run.text) == ["1", "2"]


@pytest.mark.sweep
def test_precompiled_headers_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SHMEMTEST_CACHE", str(tmp_path / "cache"))
    source, built = write_program(tmp_path, ADD), tmp_path / "program.o"
    listings = []
    for precompiled in (0, 2):
        Compiler(CHIPS["950"]).compile(source, [f"-I{GALLERY}"], built)
        assert len(list(tmp_path.rglob("*.pch"))) == precompiled
        listings.append(subprocess.check_output(["objdump", "-dl", built], text=True))
    assert listings[0] == listings[1]
    assert f"{source}:3" in listings[0]
