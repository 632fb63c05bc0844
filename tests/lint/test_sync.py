"""Each synchronisation rule on a faulty sample and on its correct twins."""

import pytest


def edge(name):
    return f"SetFlag<HardEvent::{name}>(0); WaitFlag<HardEvent::{name}>(0);"


FLAGS = [
    "SetFlag<HardEvent::MTE2_V>(0); @flag-unpaired",
    "AscendC::WaitFlag<AscendC::HardEvent::V_S>(id); @flag-unpaired",
    "SetFlag<HardEvent::V_M>(0); @flag-unpaired\nWaitFlag<HardEvent::V_MTE2>(0); @flag-unpaired",
    "auto id = p.FetchEventID(HardEvent::V_S);\nSetFlag<HardEvent::V_S>(id); @flag-unpaired",
    "SetFlag<HardEvent::V_S>(0); @flag-unpaired\n// WaitFlag<HardEvent::V_S>(0);",
    "set_flag(PIPE_V, PIPE_S, EVENT_ID0); @flag-unpaired",
    edge("MTE2_V"),
    "set_flag(PIPE_V, PIPE_S, EVENT_ID0); WaitFlag<HardEvent::V_S>(0);",
    "SetFlag<HardEvent::V_S>(0); Await<HardEvent::V_S>(0);",
    "SetFlag<HardEvent::V_S>(0); WAIT_FLAG(V, S, 0);",
    "SetFlag<event>(0); sync.SetFlag(9); SetFlag(9);",
    "SetFlag<e>(6); @flag-id-reserved\nWaitFlag<e>(EVENT_ID7); @flag-id-reserved",
    "SetFlag<e>(static_cast<event_t>(7)); @flag-id-reserved",
    "SetFlag<e>(8); @flag-id-range\nWaitFlag<e>(0x10U); @flag-id-range",
    "SetFlag<e>(-1); @flag-id-range",
    "SetFlag<e>(5); WaitFlag<e>(EVENT_ID5); SetFlag<e>(8 - n); SetFlag<e>(ids[7]);",
    "SetFlag<e>(Pick(7));",
    "CrossCoreSetFlag<2, PIPE_FIX>(11); @flag-id-reserved",
    "CrossCoreSetFlag<0x2, PIPE_FIX>(16); @flag-id-range\nCrossCoreWaitFlag(16); @flag-id-range",
    "CrossCoreWaitFlag<4, PIPE_S>(32); @flag-id-range",
    "CrossCoreSetFlag<2, PIPE_FIX>(10); CrossCoreWaitFlag<4, PIPE_S>(16);",
]
UDMA = [
    "aclshmemx_udma_atomic_add(d, 1, pe); @udma-no-quiet",
    "aclshmemx_udma_atomic_add(d, 1, pe); aclshmemx_udma_atomic_fetch(d, pe);",
    "aclshmemx_udma_put_nbi(d, s, b, n, pe); @udma-no-quiet\naclshmem_barrier_all();",
    "aclshmemx_udma_get_nbi<half, PIPE_S>(d, s, b, n, pe); @udma-no-quiet\naclshmem_quiet();",
    "aclshmemx_udma_put_nbi(d, s, b, n, pe); aclshmemx_udma_quiet(pe);",
    "aclshmemx_udma_put_signal_nbi(d, s, n, signal, 1, pe);",
]
MMAD, READ, FAULT = "Mmad(c, a, b, p);", "Fixpipe(out, c, q);", "@l0c-read-unsynced"
L0C = [
    f"{MMAD} {edge('M_MTE1')}\n{READ} {FAULT}\n{edge('FIX_M')}",
    f"{MMAD} {edge('M_V')}\n{READ} {FAULT}\n{edge('V_M')}",
    f"{edge('M_FIX')} {MMAD}\n{READ} {FAULT}\n{edge('FIX_M')}",
    f"{MMAD} {edge('M_FIX')}\n{READ} {FAULT}",
    f"for (;;) {{ {MMAD} {edge('M_FIX')}\n{READ} {FAULT}\n}} {edge('FIX_M')}",
    f"{MMAD} {edge('M_FIX')} {READ} {edge('FIX_M')} {MMAD}\n{READ} {FAULT}",
    f"p.unitFlag = 0; {MMAD}\n{READ} {FAULT}",
    f"{MMAD} {edge('M_FIX')} {READ} {edge('FIX_M')}",
    f"for (;;) {{ {edge('FIX_M')} {MMAD} {edge('M_FIX')} {READ} }}",
    f"{MMAD} PipeBarrier<PIPE_ALL>(); {READ} PipeBarrier<PIPE_ALL>();",
    f"{MMAD} SYNC(M, FIX); {READ} SYNC(FIX, M);",
    f"p.unitFlag = 3; {MMAD} {READ}",
    f"TQue<TPosition::CO1, 1> queue; {MMAD} queue.EnQue(c); c = queue.DeQue<float>(); {READ}",
]


def function(body):
    return f"__aicore__ inline void Run() {{\n{body}\n}}"


@pytest.mark.parametrize("body", FLAGS + UDMA + L0C)
def test_within_a_function(project, body):
    project.check({"kernel.cpp": function(body)})


@pytest.mark.parametrize(
    ("body", "mark"),
    [
        ("Compute(); Out();", ""),
        ("Compute(); if (a) { Out(); } else { Out(); }", ""),
        ("Compute(); Out(); Compute(); Out();", FAULT),
        ("for (;;) { Compute(); Out(); }", FAULT),
        ("for (;;) { Compute(); Out(); CrossCoreSetFlag<2, PIPE_FIX>(0); AwaitVector(); }", ""),
    ],
)
def test_l0c_needs_releasing_only_if_it_is_written_again(project, body, mark):
    helpers = f"void Compute() {{ {MMAD} }}\nvoid Out() {{ {edge('M_FIX')} {READ} }} {mark}"
    kernel = f'#include "k.h"\n__global__ void k() {{ {body} }}'
    project.check({"k.h": helpers, "k.cpp": kernel})


@pytest.mark.parametrize(("between", "mark"), [("PipeBarrier<PIPE_ALL>();", ""), ("", FAULT)])
def test_a_barrier_at_the_end_of_the_kernel_orders_nothing(project, between, mark):
    helpers = f"void Compute() {{ {MMAD} }}\nvoid Out() {{ {READ} }} {mark}\n"
    kernel = f"__global__ void k() {{ Compute(); {between} Out(); PipeBarrier<PIPE_ALL>(); }}"
    project.check({"k.cpp": helpers + kernel})


@pytest.mark.parametrize(("sync", "mark"), [(edge("M_FIX"), ""), ("", FAULT)])
def test_an_l0c_edge_may_be_in_a_helper(project, sync, mark):
    kernel = f"__global__ void k() {{ {MMAD} Ready();\n{READ} {mark}\n}}"
    project.check({"ready.h": f"void Ready() {{ {sync} }}", "k.cpp": kernel})


@pytest.mark.parametrize(
    ("chip", "before", "after", "missing"),
    [
        ("310p", "M_V", "V_M", []),
        ("310p", "M_MTE1", "V_M", ["M_V"]),
        ("310p", "M_V", "V_MTE2", ["V_M"]),
        ("910b", "M_V", "V_M", ["M_FIX", "FIX_M"]),
    ],
)
def test_the_chip_decides_the_l0c_edges(project, chip, before, after, missing):
    body = (
        "LocalMemAllocator<Hardware::L0C> l0c; auto c = l0c.Alloc<float>(256);\n"
        f"DataCopy(l1, gm, n); {MMAD} {edge(before)}\n"
        f"DataCopy(ub, c[0], params, enhanced); {FAULT if missing else ''}\n{edge(after)}"
    )
    project.check({"kernel.cpp": function(body)}, chip=chip)
    words = " ".join(finding.message for finding in project.findings(chip=chip)).split()
    assert [word for word in words if "_" in word] == missing


@pytest.mark.parametrize(
    ("code", "lacking"),
    [
        ("aclshmemx_udma_quiet(pe);", ["910b", "310p"]),
        ("LoadData2DParamsV2 p;", ["910b", "310p"]),
        ("AscendC::DataCopyPad(a, b, p);", ["310p"]),
        ("MmadWithSparse(c, a, b, p);", ["950", "310p"]),
        ("#if __NPU_ARCH__ == 3510\nMmadMx(c, a, b, p);\n#endif", []),
        ("tile.DataCopyPad(a); Own::MmadMx(a); DataCopyPadParams p;", []),
    ],
)
@pytest.mark.parametrize("chip", ["950", "910b", "310p"])
def test_apis_by_chip(project, code, lacking, chip):
    body = function(code + (" @chip-lacks-api" if chip in lacking else ""))
    project.check({"k.h": f"#ifndef K_H\n#define K_H\n{body}\n#endif"}, chip=chip)


SET = "SetFlag<HardEvent::V_S>(0);\naclshmemx_udma_put_nbi(d, s, b, n, pe);"
LONELY_SET = SET.replace("\n", " @flag-unpaired\n") + " @udma-no-quiet"
WAIT = "WaitFlag<HardEvent::V_S>(0); aclshmemx_udma_quiet(pe);"


def test_a_partner_in_another_operator_does_not_count(project):
    project.check({"a/k.cpp": function(LONELY_SET), "b/k.cpp": function(SET + WAIT)})


@pytest.mark.parametrize("path", [".", "op", "op/k.cpp"])
def test_a_partner_in_a_shared_header_counts(project, path):
    kernel = '#include "../common/c.h"\n' + function(WAIT)
    project.check({"common/c.h": function(SET), "op/k.cpp": kernel}, path)


def test_a_header_named_alone_sees_its_includers(project):
    project.check({"c.h": function(SET), "k.cpp": '#include "c.h"\n' + function(WAIT)}, "c.h")


@pytest.mark.parametrize("chip", ["950", "310p"])
def test_a_copy_of_the_sdk_is_silent_and_completes_nobody(project, chip):
    sdk = (
        "template <HardEvent e> inline void\nSetFlag(int id = 7) {}\n"
        "void aclshmemx_udma_quiet(int pe);\nvoid aclshmemx_udma_put_nbi(T* d) {}\n"
        "void putmem(T* d) { aclshmemx_udma_put_nbi(d); }\nvoid Mmad(T c);\n"
        "void Fixpipe(T o, T c, int);\nvoid Fixpipe(T o, T c) { Fixpipe(o, c, 0); }"
    )
    lacks = " @chip-lacks-api" if chip == "310p" else ""
    kernel = '#include "shmem.h"\n' + function(LONELY_SET + lacks)
    project.check({"native/include/shmem.h": sdk, "op/k.cpp": kernel}, chip=chip)


def test_hccl_only_leaves_these_rules_out(project):
    project.check({"k.cpp": function(SET + "\nHcclHandle h; @hccl-type")}, hccl_only=True)
