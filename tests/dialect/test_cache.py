"""Whatever would change a build's result makes the cache build again."""

import subprocess

import pytest

from shmemtest.build.builder import Builder
from shmemtest.core.options import Options
from shmemtest.core.targets import Target


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def build(*sources, flags=(), libraries=()):
    target = Target("program", sources, True, tuple(flags), tuple(libraries))
    built = []
    (program,) = Builder(Options(), lambda what, *_: built.append(what)).build([target])
    return program, "program" in built


def status(*sources, **options):
    return subprocess.run([build(*sources, **options)[0]], check=False).returncode


MAIN = '#include "answer.h"\nint main() { return ANSWER; }\n'


def test_an_unchanged_program_is_not_built_again(write):
    source = write("main.cpp", "int main() {}\n")
    program, was_built = build(source)
    assert was_built
    assert build(source) == (program, False)


def test_a_new_header_shadows_an_old_one(write, tmp_path):
    source, flags = write("main.cpp", MAIN), [f"-I{tmp_path}/a", "-isystem", f"{tmp_path}/b"]
    for answer, name in enumerate(["b/answer.h", "b/answer.h", "a/answer.h", "answer.h"]):
        write(name, f"#define ANSWER {answer}\n")
        assert status(source, flags=flags) == answer


def test_a_header_that_was_only_looked_for_appears(write):
    source = write(
        "main.c", '#if __has_include("x.h")\nint x = 1;\n#endif\nint x; int main() { return x; }'
    )
    assert status(source) == 0
    write("x.h", "")
    assert status(source) == 1


@pytest.mark.parametrize("variable", ["CPATH", "CPLUS_INCLUDE_PATH"])
def test_the_environment_names_another_folder(write, monkeypatch, variable):
    source = write("main.cpp", MAIN)
    for answer in (1, 2):
        header = write(f"{answer}/answer.h", f"#define ANSWER {answer}\n")
        monkeypatch.setenv(variable, str(header.parent))
        assert status(source) == answer


def test_a_header_of_one_pass_changes(write):
    kernel = '#ifdef __DAV_CUBE__\n#include "cube.h"\n#endif\n__global__ __cube__ void k() {}\n'
    source = write("main.cpp", kernel + "int main() {}\n")
    write("cube.h", "")
    build(source)
    write("cube.h", "// changed\n")
    assert build(source)[1]


def test_a_static_library_changes(write, tmp_path):
    source = write("main.cpp", "int answer(); int main() { return answer(); }\n")
    for answer in (1, 2):
        write("answer.cpp", f"int answer() {{ return {answer}; }}\n")
        subprocess.run(
            "g++ -c answer.cpp && ar rcs liba.a answer.o", shell=True, cwd=tmp_path, check=True
        )
        assert status(source, libraries=[f"-L{tmp_path}", "-la"]) == answer
