"""Calls are reported by the type of their object, never by its name or the method's."""

import pytest

ONE_FILE = [
    "void f() {\nHccl<1> c; @hccl-type\nc.AllGather<true>(a); @hccl-call\n}",
    "void f(Hccl<1>* c) { @hccl-type\nc->Wait(h); @hccl-call\n(*c).Commit(h); @hccl-call\n}",
    "void f(Hccl<1>& c) { @hccl-type\nc\n  .template AllReduce<true>(a); @hccl-call\n}",
    "void f() {\nHccl<1> a{}, b[2]; @hccl-type\na.Init(); @hccl-call\nb[i].Init(); @hccl-call\n}",
    "Hccl<1> c; @hccl-type\nvoid f() { c.GetWindowsInAddr(c.GetRankId()); } @hccl-call @hccl-call",
    "Hccl<1> c; @hccl-type\nvoid f() {\nauto& d = c;\nd.Wait(h); @hccl-call\n}",
    "Hccl<1> c; @hccl-type\ndecltype(c) d;\nvoid f() { d.Wait(h); } @hccl-call",
    "Hccl<1> c[2]; @hccl-type\nvoid f() { for (auto& d : c) { d.Wait(h); } } @hccl-call",
    "Hccl<1>& Get(); @hccl-type\nvoid f() { Get().Wait(h); } @hccl-call",
    "void f() { Hccl<1>().Init(); } @hccl-type @hccl-call",
    "void f() { static_cast<Hccl<1>*>(p)->Init(); } @hccl-type @hccl-call",
    "void f() { ((Hccl<1>*)p)->Init(); } @hccl-type @hccl-call",
    "std::unique_ptr<Hccl<1>> c; @hccl-type\nvoid f() { c->Init(); } @hccl-call",
    "struct S { Hccl<1> c; }; @hccl-type\nvoid f(S& s) { s.c.Init(); s.Init(); } @hccl-call",
    "struct D : public Hccl<1> {}; @hccl-type\nvoid f(D d) { d.Init(); } @hccl-type @hccl-call",
    "class K {\nvoid f() { c.Init(); } @hccl-call\nHccl<1> c; @hccl-type\n};",
    "Hccl<1> c; @hccl-type\n#define FINISH(h) \\\n  c.Wait(h) @hccl-call",
    "#define MEMBER(n) Hccl<1> n @hccl-type\n"
    "struct K { MEMBER(c); }; @hccl-type\nvoid K::f() { c.Init(); } @hccl-call",
    "template <class T> using C = Hccl<T>; @hccl-type\nusing D = C<int>; @hccl-type\n"
    "D d; @hccl-type\nvoid f() { d.Init(); } @hccl-call",
    "__global__ __aicore__ void k(__gm__ int* p) {\nHccl<1> c; @hccl-type\n"
    "if ASCEND_IS_AIV { c.Init(); } @hccl-call\n}\nvoid go() { k<<<1, nullptr, s>>>(p); }",
    # The same names on other objects.
    "Hccl<1> c; @hccl-type\nvoid f() { pipe.Init(); q.Wait(); mm.Iterate(); op.Finalize(); }",
    "void f() { Hccl<1> c; } @hccl-type\nvoid g(Matmul c) { c.Iterate(); }",
    "Hccl<1> c; @hccl-type\nvoid f() {\n{ Queue c; c.Wait(); }\nc.Wait(); @hccl-call\n}",
    "struct A { Hccl<1> c; }; @hccl-type\nstruct B { Shmem c; };\n"
    "void A::f() { c.Init(); } @hccl-call\ntemplate <class T> void B<T>::f() { this->c.Init(); }",
    "Op<Hccl<1>> op; @hccl-type\nvoid f() { op.Init(); }",
    "Hccl<1> c; @hccl-type\nvoid f() {\nauto r = c.GetRankId(); @hccl-call\nr.Wait();\n}",
    "#if A\nvoid f(int) {\n#else\nvoid f() {\n#endif\nHccl<1> c; @hccl-type\n}\n"
    "void g() { c.Init(); }",
]
HEADER = "using Comm = Hccl<1>; @hccl-type\nclass Base { Comm comm_; }; @hccl-type"
USER = "void Op::Run() { this->comm_.Commit(h); } @hccl-call"


@pytest.mark.parametrize("code", ONE_FILE)
def test_one_file(project, code):
    project.check({"kernel.cpp": code})


@pytest.mark.parametrize(
    ("header", "user", "include"),
    [
        ("op/base.h", "op/run.cpp", ""),
        ("op/include/base.h", "op/src/run.cpp", ""),
        ("op/op_kernel/arch/base.h", "op/op_kernel/run.cpp", ""),
        ("common/base.h", "op/run.cpp", '#include "../common/base.h"\n'),
        ("lib/deep/x/base.h", "op/run.cpp", '#include "x/base.h"\n'),
    ],
)
def test_declared_in_another_file(project, header, user, include):
    project.check({header: HEADER, user: include + USER})


def test_another_operator_may_use_the_same_names(project):
    project.check({"a/base.h": HEADER, "b/run.cpp": "void Op::Run() { comm_.Commit(h); Comm c; }"})


def test_the_included_declaration_wins(project):
    own = '#include "own.h"\nvoid Op::Run() { comm_.Commit(h); }'
    project.check({"base.h": HEADER, "own.h": "class Own { Shmem comm_; };", "run.cpp": own})


def test_a_header_outside_the_path_is_linted_too(project):
    project.check({"common/base.h": HEADER, "op/k.cpp": '#include "common/base.h"\n' + USER}, "op")


def test_a_file_named_alone_sees_its_operator(project):
    project.write({"op/spec.py": "", "op/base.h": HEADER, "op/run.cpp": USER})
    assert project.found("op/run.cpp") == [("op/run.cpp", 1, "hccl-call")]


def test_an_included_file_is_cpp_whatever_its_ending(project):
    project.check({"k.cpp": '#include "x.def"', "x.def": "Hccl::Init(); @hccl-literal @hccl-type"})
