"""Where bisect puts barriers, and the patch that it makes of them."""

import subprocess
from pathlib import Path

import pytest

from shmemtest.bisect.masking import learn_vocabulary
from shmemtest.bisect.patch import BARRIER, make_patch, with_barriers, with_tidy_barriers
from shmemtest.bisect.statements import survey


def surveyed(source, file=Path("kernel.cpp")):
    return survey(file, source, learn_vocabulary([source]))


def in_device_code(body):
    return f"__aicore__ inline void f(__gm__ int* p) {{ {body} }}"


# @ marks each barrier, and « » the braces that a loop gains.
MARKED = [
    in_device_code("a(); @ int x = b(); @ return;"),
    in_device_code("if (x) a(); else if (y) b(); else c(); @"),
    in_device_code("if ASCEND_IS_AIV { a(); @ } else { b(); @ } @"),
    in_device_code("for (int i = 0; i < n; ++i) « a(i); @ » @"),
    in_device_code("for (;;) «\n#pragma unroll\nwhile (x) « a(); @ » @ » @"),
    in_device_code("if (x) while (y) « a(); @ » else b(); @"),
    in_device_code("do « a(); @ » while (x); @ while (poll()); @"),
    in_device_code("switch (x) { case 1: a(); @ [[fallthrough]]; default: b(); @ break; } @"),
    in_device_code("auto g = [&](int i) { a(i); @ }; @"),
    in_device_code("int x = ({ a(); 1; }); @ struct S { int y; void g() { b(); @ } };"),
    in_device_code('printf("a; } // %d", \'}\', 1\'000); @ /* b(); */ auto r = R"(;")"; @'),
    in_device_code("\n#if A > 1\na(); @\n#else\nb(); @\n#endif\n"),
    in_device_code("auto u = (__ubuf__ T*)32; @ q.template EnQue<T>(t); @"),
    in_device_code("using T = int; constexpr int n = 1; AscendC::PipeBarrier<PIPE_ALL>();"),
    in_device_code("__VEC_SCOPE__ { a(); for (;;) { b(); } } @"),
    'extern "C" [[bisheng::core_ratio(0, 1)]] __global__ __aicore__ void k(GM_ADDR p) { a(); @ }',
    "template <class T> __global__ __mix__(1, 2) void k() { a(); @ }\n"
    "void host() { k<int><<<1, nullptr, s>>>(); b(); }",
    "#define DEVICE __aicore__ inline\nvoid host() { a(); }\nDEVICE void f() { a(); @ }",
    "#define INNER __global__\n#define KERNEL INNER void\nKERNEL k(int x) { a(); @ }",
    "struct S { __aicore__ S() : x{1}, y(2) { a(); @ } void host() { b(); } int x, y; };",
    "constexpr __aicore__ int f() { int x = 1; return x; }",
    "__host__ __aicore__ int f() { a(); }\n__simt_vf__ __aicore__ void g() { a(); }",
    "__aicore__ void f(P p = {});\n__aicore__ void g(P p = {}, int n = 1) { a(); @ }",
    "__aicore__ void declared();\nvoid host() { a(); }",
    "#define TWICE(x) do { x; \\\n x; } while (0)\n" + in_device_code("TWICE(a()); @"),
]


@pytest.mark.parametrize("marked", MARKED)
def test_barriers_follow_the_statements_of_device_code(marked):
    source = marked.replace(" @", "").replace(" «", "").replace(" »", "").encode()
    expected = marked.replace("«", "{").replace("»", "}").encode().replace(b"@", BARRIER)
    found = surveyed(source)
    assert with_barriers(source, found.places) == expected
    assert found.unread == []


def test_what_the_parser_cannot_read_is_listed_and_left_alone():
    source = in_device_code("a();\nNO_SEMICOLON(x)\nb();").encode()
    found = surveyed(source)
    assert found.unread == [2]
    assert [place.line for place in found.places] == [1, 3]


@pytest.mark.parametrize("tool", [["patch", "-p1"], ["git", "apply"]])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_patch_applies_and_keeps_encoding_and_line_ends(tmp_path, monkeypatch, tool, newline):
    def encoded(*lines):
        return newline.join(lines).encode("gbk").replace(b"#B", BARRIER)

    head, loop = "__aicore__ void f() {  // 搬运", "\tfor (;;)"
    source = encoded(head, "\ta();  // 计算", loop, "\t\tb();", "\tc(); }")
    cured = encoded(
        head,
        "\ta();  // 计算",
        "\t#B",
        loop + " {",
        "\t\tb();",
        "\t\t#B",
        "\t}",
        "\t#B",
        "\tc(); #B }",
    )
    file = tmp_path / "my op" / "kernel.cpp"
    file.parent.mkdir()
    file.write_bytes(source)
    monkeypatch.chdir(tmp_path)
    places = surveyed(source, file).places
    assert with_tidy_barriers(source, places) == cured
    subprocess.run(tool, input=make_patch({file: source}, places), check=True)
    assert file.read_bytes() == cured
