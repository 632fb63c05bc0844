"""HCCL behind another file's function, macro or class is reported where it is used."""

import pytest

CONFIG = ".shmemtest-lint.yaml"
LIBRARY = """
namespace lib::arch {
template <class T> class Comm {
public:
    struct Params { int size; };
    DEVICE bool AllGather(P a) { return Start(a); }
    DEVICE int Size() const { return size_; }
private:
    bool Start(P a);
    Hccl<1> hccl_{};
};
template <class T> bool Comm<T>::Start(P a) { return hccl_.AllGather<true>(a); }
struct Mixed {
    static void Old() { HcclBarrier(c); }
    static void New() { aclshmem_barrier_all(); }
};
struct Shmem { struct Params {}; void AllGather(P a) {} void Old() {} };
inline void Sync(int a, int b = 0) { HcclBarrier(c); }
inline void Sync() {}
inline void Outer() { Sync(1); }
inline int Convert(HcclDataType type) { return 0; }
using Handed = Kernel<Mixed>;
void Elsewhere();
}
#define FINISH() lib::arch::Outer()
"""
IMPLEMENTATION = '#include "lib/comm.hpp"\nvoid lib::arch::Elsewhere() { HcclBarrier(c); }'
W = " @hccl-wrapper"


@pytest.fixture
def check(project):
    """The library is far from the operator, and its own findings are left out."""

    def check(code, more=None):
        library = {"include/lib/comm.hpp": LIBRARY, "src/lib/comm.cpp": IMPLEMENTATION}
        project.write({CONFIG: "exclude: [/include, /src]", **library})
        user = {"examples/a/b/c/new/k.cpp": f'#include "lib/comm.hpp"\n{code}'}
        project.check(user | (more or {}), "examples")

    return check


@pytest.mark.parametrize(
    "code",
    [
        f"void f() {{\nlib::arch::Comm<T> c;{W}\nc.AllGather(a);{W}\nc.Size();\n}}",
        f"using B = lib::arch::Comm<T>;{W}\nvoid f(B* c) {{\nc->template Start<1>(a);{W}\n}}",
        f"struct Op {{\nvoid f() {{ c.AllGather(a); }}{W}\nlib::arch::Comm<T> c;{W}\n}};",
        f"struct D : lib::arch::Comm<T> {{{W}\nvoid f() {{ AllGather(a); }}{W}\n}};",
        f"using namespace lib::arch;\nvoid f() {{\nSync(1);{W}\nSync(1, 2);{W}\nSync();\n}}",
        f"namespace lib::arch {{ void f() {{ Outer(); }} }}{W}",
        f"namespace la = lib::arch;\nvoid f() {{ la::Outer(); }}{W}",
        f"void f() {{ FINISH(); }}{W}",
        f"void f() {{ lib::arch::Elsewhere(); }}{W}",
        f"void f() {{ start(lib::arch::Outer); }}{W}",
        f"using lib::arch::Mixed;\nvoid f(Mixed m) {{\nMixed::New(); m.New();\nm.Old();{W}\n}}",
        f"void f() {{ Kernel<lib::arch::Mixed>()(); }}{W}",
        f"void f() {{\nusing M = lib::arch::Mixed;\nKernel<A, M> k;{W}\n}}",
        f"lib::arch::Handed kernel;{W}",
        f"Kernel<::lib::arch::Mixed> k;{W}",
        # The same names on other things.
        "void f(lib::arch::Shmem s) { s.AllGather(a); s.Old(); lib::arch::Shmem::Params p; }",
        "void f() { Sync(1); Outer(); other::Outer(); pipe.Outer(); Comm c; c.AllGather(a); }",
        "using namespace lib::arch;\nvoid f() { auto Outer = [] {}; Outer(); Convert(t); }",
        "using namespace lib::arch;\nstruct Op { void Outer(); void f() { Outer(); } };",
        "lib::arch::Comm<T>::Params p; std::unique_ptr<lib::arch::Mixed> m;",
    ],
)
def test_uses(check, code):
    check(code)


def test_a_wrapper_of_a_wrapper(check):
    helper = f'#include "lib/comm.hpp"\ninline void Help() {{ FINISH(); }}{W}'
    check(f'#include "h.h"\nvoid f() {{ Help(); }}{W}', {"examples/h.h": helper})


def test_a_specialisation_is_chosen_by_its_policy(check):
    blocks = """
        struct Old {}; template <int N> struct New {};
        template <class Policy, class T> class Block;
        template <class T> class EXPORT Block<Old, T> { void Run() { HcclBarrier(c); } };
        template <int N, class T> class Block<New<N>, T> { void Run() {} };
        class EXPORT Plain { Hccl<1> c; };
    """
    code = f"""#include "blocks.h"
        using Policy = Old;
        void f(Block<Policy, half> old, Block<New<2>, half> fresh, Block<Unknown, half> other) {{
            old.Run();{W}
            fresh.Run(); other.Run();
            Plain plain;{W}
        }}"""
    check(code, {"include/blocks.h": blocks})


def test_a_comment_accepts_the_callers_too(check):
    comment = "// shmemtest: ignore[hccl-wrapper] the reference"
    helper = f'#include "lib/comm.hpp"\ninline void Help() {{ FINISH(); }} {comment}'
    check('#include "h.h"\nvoid f() { Help(); }', {"examples/h.h": helper})


def test_a_function_of_another_source_in_the_operator(project):
    project.check(
        {
            "op/a.cpp": "void Reduce() { HcclAllReduce(x); } @hccl-host-api\nint g = Reduce();",
            "op/b.cpp": f"void Reduce();\nvoid f() {{ Reduce(); }}{W}",
            "op/c.cpp": "static void Reduce() {}\nvoid h() { Reduce(); }",
            "other/d.cpp": "void Reduce();\nvoid f() { Reduce(); }",
        }
    )


def test_half_written_and_circular_code_ends_with_its_findings(project):
    circles = "using A = B; using B = A; struct C : D, lib::arch::Mixed {}; struct D : C {};"
    user = f'#include "lib.h"\n{circles}\nvoid f(A a, D d) {{ a.Old(); d.x.Old(); d.Old(); }}'
    for length in range(0, len(LIBRARY), 7):
        project.write({f"{length}/lib.h": LIBRARY[:length], f"{length}/k.cpp": user})
    project.write({"whole/lib.h": LIBRARY, "whole/k.cpp": user})
    assert [place for place in project.found() if place[0] == "whole/k.cpp"] == [
        ("whole/k.cpp", 3, "hccl-wrapper")
    ]


def test_a_baseline_accepts_the_old_callers_only(project):
    user = '#include "lib/comm.hpp"\nvoid f() { FINISH(); }'
    project.write({"include/lib/comm.hpp": LIBRARY, "ops/old/k.cpp": user})
    project.run(".", "--write-baseline", "old.json")
    project.write({CONFIG: "baseline: old.json", "ops/new/k.cpp": user})
    for path in (".", "ops/new"):
        (finding,) = project.findings(path)
        assert (finding.rule, finding.locations[0].file) == ("hccl-wrapper", "ops/new/k.cpp")
        assert finding.message == "FINISH reaches HCCL, at include/lib/comm.hpp:18"
