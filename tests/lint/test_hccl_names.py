"""Each spelling of HCCL within one file, and its look-alikes."""

import pytest

SPELLINGS = [
    "Hccl<HCCL_SERVER_TYPE_AICPU> comm; @hccl-type",
    "Hccl comm; @hccl-type",
    "::AscendC::Hccl<> comm; @hccl-type",
    "void f(__gm__ Hccl<T>* a); @hccl-type",
    "void f(const Hccl&); @hccl-type",
    "using Comm = AscendC::Hccl; @hccl-type\nComm c; @hccl-type",
    "typedef Hccl<1> Comm; @hccl-type\nComm c; @hccl-type",
    "#define COMM \\\n  Hccl<1> @hccl-type\nCOMM c; @hccl-type",
    "AscendC::\nHccl @hccl-type\n<\n1> c;",
    "Hc\\ @hccl-type\ncl<1> c;",
    "Hccl /* why */ <1> c; @hccl-type",
    "#if 0\nHccl<1> c; @hccl-type\n#endif",
    "int n = 1'000; Hccl<1> c; int m = 2'000; @hccl-type",
    "char q = '\"'; Hccl<1> c; char r = '\"'; @hccl-type",
    'auto url = "a://b/*"; Hccl<1> c; @hccl-type',
    'auto s = R"x(")x"; Hccl<1> c; @hccl-type',
    "HcclHandle h; @hccl-type\nHcclDataType t; @hccl-type\nHcclReduceOp o; @hccl-type",
    "f(HCCL_DATA_TYPE_FP16); @hccl-type\nf(HCCL_REDUCE_SUM); @hccl-type",
    "Hccl::Init(); @hccl-literal @hccl-type",
    "// Hccl::Init is banned @hccl-literal",
    'puts("MyHccl::x"); @hccl-literal',
    "auto c = GetHcclContext<0>(); @hccl-context",
    "auto c = AscendC::GetHcclContext(); @hccl-context",
    "SetHcclContext<1>(c); @hccl-context\nSetHcclContext(c); @hccl-context",
    "Mc2InitTiling a; @hccl-tiling\nMc2CcTiling b; @hccl-tiling",
    "AscendC::Mc2CcTilingConfig c(group); @hccl-tiling\nMc2ServerCfg s; @hccl-tiling",
    "HcclAllReduce(a, b); @hccl-host-api\nHcclAlltoAllV(a); @hccl-host-api",
    "HcclCommInitRootInfo(n, &i); @hccl-host-api\nHcclComm c; @hccl-host-api",
    'auto f = dlsym(lib, "HcclAllGather"); @hccl-host-api',
    '#include "hccl/hccl.h" @hccl-include\n#  include <hccl/base.h> @hccl-include',
    '#include "lib/hccl/hccl.h" @hccl-include\n#include <hccl_types.h> @hccl-include',
    '#include /* c */ "hccl.h" @hccl-include',
    '#define HEADER "hccl/hccl.h" @hccl-include\n#include HEADER',
    'dlopen("libhccl.so", 1); @hccl-link\nauto p = "/lib64/libhccl.so.1"; @hccl-link',
]
LOOK_ALIKES = [
    "// Hccl<1> c; GetHcclContext<0>(); HcclAllReduce()",
    '/* Mc2InitTiling\n#include "hccl/hccl.h"\n*/',
    "// continued \\\nHccl<1> c;",
    'LOG("HcclAllReduce failed, is libhccl.so there?"); CHECK(r, "HcclAllReduce");',
    'auto s = R"(\nHccl<1> c; "\n)";',
    'auto s = "a \\" Hccl<1> c;";',
    "#error Hccl isn't allowed",
    "pipe.Init(); queue.Wait(); mm.Iterate(); op->Finalize();",
    'getenv("HCCL_RDMA_TC"); int tc = HCCL_RDMA_TC + HCCL_RDMA_SL;',
    "DataCopyParams hcclDatacopyParams; Shmem hccl_; hccl_.Init();",
    "void HcclPrepare(); class NoHccl {}; int MAX_HCCL_HANDLE; MyHcclHandle h;",
    "enum class Backend { Shmem, Hccl }; auto b = Backend::Hccl;",
    "Mc2MatmulTilingData t; HcommMemReg(e);",
    '#include "no_hccl.h"\n#include "hccl_free_tiling.h"\n#include "shmem.h"',
]
BUILD_FILES = [
    ("CMakeLists.txt", "target_link_libraries(op\n  PRIVATE m\n  hccl @hccl-link\n)"),
    ("CMakeLists.txt", 'TARGET_LINK_LIBRARIES(op "m;hccl") @hccl-link'),
    ("CMakeLists.txt", "target_link_libraries(op $<$<BOOL:${X}>:hccl>) @hccl-link"),
    ("a.cmake", "set(A hccl) @hccl-link\nlist(APPEND B ${A})\nlink_libraries(${B})"),
    ("a.cmake", "list(APPEND OP_LIBS hccl) @hccl-link\nfind_library(L hccl) @hccl-link"),
    ("a.cmake", "add_op(x LINK_LIBS m hccl) @hccl-link"),
    ("a.cmake", 'set(FLAGS "-O2 -lhccl") @hccl-link\nset(L ${D}/libhccl.so) @hccl-link'),
    ("a.cmake", "# target_link_libraries(op hccl)\n#[[\nlink_libraries(hccl)\n]]"),
    ("a.cmake", 'message("no -lhccl")\nadd_subdirectory(hccl)\nset(BACKEND hccl)'),
    ("a.cmake", "target_link_libraries(hccl shmem no_hccl)\nlist(REMOVE_ITEM LIBS hccl)"),
    ("build.sh", "g++ a.o \\\n  -lhccl @hccl-link\ng++ -l hccl @hccl-link"),
    ("build.sh", 'echo "go" && g++ -lhccl @hccl-link\nn=${#a} L=-lhccl @hccl-link'),
    ("build.sh", 'echo "LIBS=-lhccl" >> flags.mk @hccl-link'),
    ("build.sh", '# -lhccl\necho "drop -lhccl"\ngrep -l hccl *\ng++ -lhccl_free'),
    ("Makefile", "LDLIBS += -lhccl @hccl-link\n# LDLIBS += -lhccl"),
    ("run", "#!/bin/sh\nLD_PRELOAD=libhccl.so ./a @hccl-link"),
    ("a.py", 'CDLL("libhccl.so") @hccl-link\nlib.HcclAllReduce(x) @hccl-host-api'),
    ("a.py", 'Extension(libraries=[\n"m",\n"hccl"]) @hccl-link'),
    ("a.py", 'dist.init_process_group(backend="hccl") @hccl-python-backend'),
    ("a.py", "init_process_group(\n    'hccl') @hccl-python-backend"),
    ("a.py", 'def f(backend: str = "cpu:gloo,npu:hccl"): ... @hccl-python-backend'),
    ("a.py", 'options = {"backend": "HCCL"} @hccl-python-backend'),
    ("a.py", '"""Not backend="hccl" or -lhccl."""\n# backend="hccl"\nprint("no libhccl.so")'),
    ("a.py", 'init_process_group(backend="gloo")\nif backend == "hccl":\n    name = "hccl"'),
    ("README.md", 'Not -lhccl, Hccl<1> or backend="hccl".\nNor `Hccl::Init`. @hccl-literal'),
]


@pytest.mark.parametrize("code", SPELLINGS + LOOK_ALIKES)
def test_cpp(project, code):
    project.check({"kernel.cpp": code})


@pytest.mark.parametrize(("name", "text"), BUILD_FILES)
def test_other_files(project, name, text):
    project.check({name: text})


@pytest.mark.parametrize(
    ("code", "replacement"),
    [
        ("c.AllGather<true>(a);", "aclshmemx_udma_put_nbi"),
        ("c.Wait(h);", "aclshmemx_udma_quiet"),
        ("c.GetRankId();", "aclshmem_my_pe"),
        ("GetHcclContext<0>();", "aclshmem_ptr"),
        ("HcclCommInitRootInfo();", "aclshmemx_init_attr"),
        ("HcclBarrier();", "aclshmem_barrier_all"),
    ],
)
def test_a_finding_names_the_shmem_call(project, code, replacement):
    project.write({"kernel.cpp": f"Hccl<1> c;\nvoid f() {{ {code} }}"})
    _, finding = project.findings()
    assert replacement in finding.fix
