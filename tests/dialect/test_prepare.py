"""The step before the compiler, on text that stands for a preprocessor's output."""

import re
from pathlib import Path

import pytest

from shmemtest.build.builder import front_end_files
from shmemtest.build.columns import source_column
from shmemtest.build.dialect import View, prepare
from shmemtest.core.resources import NATIVE
from shmemtest.cxx.keywords import KEYWORDS

HOST, DEVICE = View(for_host=True), View(for_host=False)
# Short names for what the step writes.
SPELLINGS = {
    "__attribute__((address_space(1)))": "GM",
    "__attribute__((address_space(6)))": "UB",
    "__attribute__((device, leaf))": "CORE",
    "__attribute__((device))": "DEVICE",
    "__attribute__((host))": "HOST",
    "{ __builtin_trap(); }": "{}",
}


def prepared(code, view, marker='# 1 "k.cpp"'):
    return prepare(f"{marker}\n{code}\n", Path("/model"), view)


def seen(code, view, **options):
    text = prepared(code, view, **options).text.partition("\n")[2]
    for long, short in SPELLINGS.items():
        text = text.replace(long, short)
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("code", "host", "device"),
    [
        ("void f() { a(); }", "void f() { a(); }", "void f() {}"),
        (
            "__aicore__ void f(__gm__ int* p) { __ubuf__ int* u; }",
            "CORE void f(GM int* p) {}",
            "CORE void f(GM int* p) { UB int* u; }",
        ),
        ("void f(__gm__ int* p);", "void f( int* p);", "void f(GM int* p);"),
        ("[host, aicore] int f() { a(); }", *["HOST CORE int f() { a(); }"] * 2),
        ("int x = a[host];", *["int x = a[host];"] * 2),
        ("constexpr int f() { return 1; }", *["constexpr int f() { return 1; }"] * 2),
        (
            "__aicore__ constexpr int f() { return 1; } constexpr int x = f();",
            *["CORE HOST constexpr int f() { return 1; } constexpr int x = f();"] * 2,
        ),
        ("using fp8_e8m0_t = uint8_t; using byte = uint8_t;", *["; using byte = uint8_t;"] * 2),
        ("__aicore__ auto f() { return 1; }", "", "CORE auto f() { return 1; }"),
        (
            "struct S : B<T{}> { S() : x{1}, y(2) { a(); } int x; };",
            "struct S : B<T{}> { S() : x{1}, y(2) { a(); } int x; };",
            "struct S : B<T{}> { S() ; int x; };",
        ),
        ("S::S() : x{1} { a(); } int y;", "S::S() : x{1} { a(); } int y;", "int y;"),
        (
            "bool operator<(A a, B b) { c(); } void (*call)(int) {f};",
            "bool operator<(A a, B b) { c(); } void (*call)(int) {f};",
            "bool operator<(A a, B b) {} void (*call)(int) {f};",
        ),
        (
            'extern "C" { namespace a::b { void f() { a(); } } }',
            'extern "C" { namespace a::b { void f() { a(); } } }',
            'extern "C" { namespace a::b { void f() {} } }',
        ),
        ("[[block_local]] int n;", *["DEVICE __thread int n;"] * 2),
    ],
)
def test_each_pass_has_its_own_sides_bodies(code, host, device):
    assert (seen(code, HOST), seen(code, DEVICE)) == (host, device)


@pytest.mark.parametrize(
    "text", ["'}'", "u8'}'", '"}__gm__"', 'R"x(}")x"', "1'000; case'}': 2'000", '"\\"}"']
)
def test_a_literal_is_not_code(text):
    code = f"void f() {{ {text}; }} __aicore__ void g();"
    assert seen(code, HOST) == f"void f() {{ {text}; }} CORE void g();"
    assert seen(code, DEVICE) == "void f() {} CORE void g();"


def test_an_emptied_body_keeps_its_lines_and_markers():
    code = 'void f() {\na();\n# 9 "other.h" 1\n#pragma unroll\nb();\n}\nint after;'
    lines = prepared(code, DEVICE).text.split("\n")
    assert (lines[3], lines[7]) == ('# 9 "other.h" 1', "int after;")


def test_a_kernel_is_annotated_with_its_namespace_and_type():
    code = "namespace a { __global__ __aicore__ void k() { KERNEL_TASK_TYPE_DEFAULT(T); } }"
    result = prepared(code, HOST)
    assert (result.has_kernels, result.has_device_code) == (True, True)
    assert 'global, annotate("kernel a::"), annotate("task", int( T ))' in result.text
    assert not prepared("__global__ void declared();", HOST).has_kernels


def test_a_global_that_kernels_use_moves_to_the_device():
    view = View(for_host=False, device_variables=frozenset(["used"]))
    assert seen('int other; extern "C" int used;', view) == 'int other; extern "C" DEVICE int used;'


def test_a_system_header_is_edited_only_if_it_is_ascend_c():
    system = '# 1 "/usr/include/x.h" 1 3'
    assert seen("void f() { a(); }", DEVICE, marker=system) == "void f() { a(); }"
    assert seen("__aicore__ void f() { a(); }", HOST, marker=system) == "CORE void f() {}"


@pytest.mark.parametrize(
    ("written", "compiled", "column"),
    [
        ("  a(  bad);", "a(^bad);", 7),
        ("__gm__ int* p = bad;", "__attribute__((address_space(1))) int* p = ^bad;", 17),
        ("x = LIMIT + 1;", "x = 2 * ^z + 1;", 5),
        ('f("é", bad); /* open', 'f("<C3><A9>", ^bad);', 8),
        ("  int a", "int a^", 8),
        ("", "^a", None),
    ],
)
def test_columns_are_those_of_the_source(written, compiled, column):
    assert source_column(written, compiled.replace("^", ""), compiled.index("^")) == column


def test_the_cache_key_covers_the_lexer():
    assert {"lexer.py", "outline.py", "dialect.py"} <= {file.name for file in front_end_files()}


def test_the_table_has_every_keyword_of_the_prelude():
    prelude = (NATIVE / "model/include/model/prelude.h").read_text()
    assert set(re.findall(r"#define (__\w+__)\b", prelude)) <= KEYWORDS.keys()
