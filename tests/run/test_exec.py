"""Whole programs, unmodified."""

import pytest

from command import GALLERY, PLACEHOLDERS, line_of, lines_of, run_program, shmemtest, write_program
from unhurried import unhurried

FORKING = """#define OWN_MAIN
#include <sys/wait.h>
#include <unistd.h>
#include "harness.h"
__global__ __aicore__ void exchange(GM_ADDR window, GM_ADDR input, bool quiet) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    if ASCEND_IS_AIV {
        aclshmemx_udma_put_nbi(window, input, (__ubuf__ uint8_t*)nullptr, 1024, Peer());
        if (quiet) aclshmemx_udma_quiet(Peer());
        aclshmemx_barrier_all_vec();
        DataCopy(Tile(1024), Global(window), 1024);
    }
}
int RunRank(int ranks, int me, char how) {
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(me));
    StartShmem(ranks, me, "tcp://127.0.0.1:8998");
    auto window = (GM_ADDR)aclshmem_align(512, 1 << 30);
    if (how == 'l' && me == 1) _exit(0);
    exchange<<<1, nullptr, nullptr>>>(window, FilledBuffer(1), how != 'r');
    CHECK(aclrtSynchronizeDevice());
    aclshmem_free(window);
    CHECK(aclshmem_finalize());
    if (how == '_' && me == 2) _exit(6);
    if (how == 'E' && me == 2) _Exit(7);
    if (how == 'q' && me == 2) quick_exit(8);
    if (how == '0') _exit(0);
    return how == 'x' && me == 2 ? 5 : 0;
}
int main(int, char** argv) {
    for (int me = 0; me < atoi(argv[1]); ++me) {
        if (fork() == 0) exit(RunRank(atoi(argv[1]), me, argv[2][0]));
    }
    while (wait(nullptr) > 0) {}
}
"""


@pytest.mark.sweep
def test_program_that_forks_its_own_ranks(tmp_path):
    source = tmp_path / "forking.cc"
    source.write_text(FORKING)

    def run(how):
        return shmemtest("exec", "--ranks", 3, source, "-I", GALLERY, "--", "{ranks}", how)

    good = run("good")
    assert (good.code, good.findings) == (0, []), good.text
    assert "started once" in good.text
    assert lines_of(run("racy").finding("missing-quiet")) == {8, 11}
    assert "rank 1, host: exited" in run("leaves").finding("barrier")["message"]
    assert "rank 2 exited with status 5" in run("x").finding("exit-status")["message"]
    for how, code in (("_exit", 6), ("Exit", 7), ("quick_exit", 8)):
        assert f"rank 2 exited with status {code}" in run(how).finding("exit-status")["message"]
    abrupt = run("0")
    assert (abrupt.code, abrupt.findings) == (0, [])

    fewer = shmemtest("exec", "--ranks", 3, source, "-I", GALLERY, "--", 2, "good")
    (case,) = fewer.report["cases"]
    assert (fewer.code, case["id"], case["ranks"]) == (0, "forking[ranks=2]", 2)
    assert "n_pes = 2, though --ranks is 3" in fewer.text
    assert "labelled rank 0" in fewer.text


@pytest.mark.sweep
@pytest.mark.parametrize("leave", ["exit", "_exit"])
def test_exit_with_a_kernel_unfinished(tmp_path, leave):
    never = (
        "if (!b.fixed) aclshmem_signal_wait_until((__gm__ int32_t*)b.window, ACLSHMEM_CMP_EQ, 1);"
    )
    host = f"LAUNCH if (rank.buffers.fixed) return; {leave}(0);"
    source = write_program(tmp_path, never, host=host)
    source.write_text("#include <unistd.h>\n" + source.read_text())
    for options in ((), ("--no-check",)):
        outcome = run_program(source, *options)
        found = outcome.finding("unfinished-kernel")
        assert (outcome.code, lines_of(found), found["count"]) == (1, {6}, 2)
        assert "launched no kernel" not in outcome.text
    twin = run_program(source, arguments=["fixed"])
    assert (twin.code, twin.findings) == (0, [])


@pytest.mark.sweep
def test_exit_with_a_put_pending(tmp_path):
    kernel = (
        "aclshmemx_udma_put_nbi(b.window, b.input, SCRATCH, 1024, Peer());\n"
        "if (b.fixed) { aclshmemx_udma_quiet(Peer()); aclshmemx_barrier_all_vec(); }"
    )
    source = write_program(tmp_path, kernel, host="LAUNCH aclrtSynchronizeDevice(); exit(0);")
    outcome = run_program(source)
    assert (outcome.code, lines_of(outcome.finding("pending-at-free"))) == (1, {3, 6})
    twin = run_program(source, arguments=["fixed"])
    assert (twin.code, twin.rules) == (0, ["teardown-order"])


@pytest.mark.sweep
def test_program_that_launches_nothing_passes_but_only_with_the_ranks_asked_for(tmp_path):
    source = write_program(tmp_path, "", host=";")
    twin = run_program(source, "--ranks", 3)
    assert (twin.code, twin.findings) == (0, [])
    assert "the program launched no kernel" in twin.report["notes"]
    outcome = shmemtest("exec", "--ranks", 3, source, "-I", GALLERY, "--", 1, 0, "{ipport}")
    found = outcome.finding("init-mismatch")
    assert outcome.code == 1
    assert "n_pes is 1, but --ranks is 3" in found["message"]
    assert lines_of(found) == {line_of(GALLERY / "harness.h", "aclshmemx_init_attr(")}


@pytest.mark.sweep
def test_hccl_in_a_header_found_through_an_include_folder(tmp_path):
    header = tmp_path / "inc" / "reduce.h"
    header.parent.mkdir()
    (tmp_path / "main.cpp").write_text(
        '#include "reduce.h"\n#include "acl/acl.h"\nint main() { return aclrtSetDevice(0); }\n'
    )
    (tmp_path / "inc" / "unread.h").write_text("int HcclAllGather(void*);\n")
    header.write_text("#pragma once\nint HcclAllReduce(void*);\n")
    outcome = shmemtest("exec", "main.cpp", "-I", "inc", cwd=tmp_path)
    (at,) = outcome.finding("hccl-host-api")["locations"]
    assert (outcome.code, at["file"], at["line"]) == (1, str(header), 2)
    header.write_text("#pragma once\nint AllReduce(void*);\n")
    twin = shmemtest("exec", "main.cpp", "-I", "inc", cwd=tmp_path)
    assert (twin.code, twin.findings) == (0, [])


def test_two_sources_with_includes_defines_templates_and_placeholders(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "api.h").write_text("void Launch(void* stream);\n")
    (tmp_path / "kernel.asc").write_text(
        """#include "kernel_operator.h"
        namespace demo {
        template <class T> __aicore__ inline const char* Kind() {
            if ASCEND_IS_AIC { return "cube"; } else { return "vector"; }
        }
        template <class T, int kScale> __mix__(1, 2) __global__ __aicore__
        void kernel(T value, int, GM_ADDR = nullptr) {
            AscendC::printf("%s %ld of %ld: %d\\n", Kind<T>(), AscendC::GetBlockIdx(),
                AscendC::GetBlockNum(), int(value * kScale));
        }}
        void Launch(void* stream) {
            if (true) demo::kernel<long, SCALE><<<4 >> 2, nullptr, stream>>>(7, 0);
        }"""
    )
    (tmp_path / "main.cpp").write_text(
        """#include <iostream>
        #include "acl/acl.h"
        #include "api.h"
        static const bool announced = bool(std::cout << "starting\\n");
        int main(int, char** argv) {
            std::cerr << argv[1] << ' ' << argv[2] << std::endl;
            aclInit(nullptr); aclrtSetDevice(0); Launch(nullptr);
            return aclrtSynchronizeDevice();
        }"""
    )
    words = (
        "main.cpp",
        "kernel.asc",
        "-I",
        "inc",
        "-D",
        "SCALE=3",
        "--",
        "r={rank}/{ranks}",
        "{ipport}",
    )
    outcome = shmemtest("exec", "--ranks", 2, *words, cwd=tmp_path)
    assert outcome.code == 0, outcome.text
    lines = outcome.report["cases"][0]["output"]["1"].splitlines()
    assert lines[0] == "starting"
    assert lines[1].startswith("r=1/2 tcp://127.0.0.1:")
    assert sorted(lines[2:]) == ["cube 0 of 1: 21", "vector 0 of 1: 21", "vector 1 of 1: 21"]
    assert "[rank 1] cube 0 of 1: 21" in outcome.text


@pytest.mark.sweep
def test_nonzero_exit_is_the_cause_and_the_hang_that_follows_is_not_reported(tmp_path):
    source = write_program(
        tmp_path, "aclshmem_barrier_all();", host="if (rank.me == 1) exit(9); LAUNCH"
    )
    outcome = run_program(source)
    assert (outcome.code, outcome.rules) == (1, ["exit-status"])
    assert "rank 1 exited with status 9" in outcome.text


@pytest.mark.sweep
def test_rank_that_never_starts_shmem_is_a_proved_deadlock(tmp_path):
    source = tmp_path / "late.cpp"
    source.write_text(
        '#define OWN_MAIN\n#include "harness.h"\n'
        "int main(int, char** argv) { if (atoi(argv[2]) == 1) return 0;\n"
        "aclInit(nullptr); aclrtSetDevice(0); StartShmem(2, 0, argv[3]); }\n"
    )
    outcome = run_program(source, "--timeout", 600)
    assert outcome.code == 3
    assert "rank 1 never arrived" in outcome.finding("host-collective")["message"]


@pytest.mark.sweep
def test_ranks_that_bootstrap_at_different_addresses(tmp_path):
    source = tmp_path / "apart.cpp"
    source.write_text(
        '#define OWN_MAIN\n#include "harness.h"\n'
        "int main(int, char** argv) { aclInit(nullptr); aclrtSetDevice(0);\n"
        "StartShmem(2, atoi(argv[2]), argv[2]); }\n"
    )
    outcome = run_program(source)
    assert outcome.code == 1
    assert "bootstraps at" in outcome.finding("init-mismatch")["message"]


@pytest.mark.sweep
def test_slow_but_live_run_is_no_deadlock(tmp_path):
    source = write_program(
        tmp_path, "aclshmem_barrier_all();", host="if (rank.me == 1) sleep(3); LAUNCH"
    )
    source.write_text("#include <unistd.h>\n" + source.read_text())
    outcome = run_program(source)
    assert (outcome.code, outcome.findings) == (0, [])


@pytest.mark.sweep
def test_kernel_runs_while_its_host_waits_outside_the_model(tmp_path):
    done = tmp_path / "done"
    host = (
        f'LAUNCH if (rank.me == 0) {{ while (access("{done}", F_OK)) usleep(1000); }} '
        f'else {{ aclrtSynchronizeStream(rank.stream); fclose(fopen("{done}", "w")); }}'
    )
    source = write_program(tmp_path, "aclshmem_barrier_all();", host=host)
    source.write_text("#include <unistd.h>\n" + source.read_text())
    assert run_program(source).code == 0


@pytest.mark.sweep
def test_loop_that_calls_nothing_falls_to_the_timeout(tmp_path):
    source = write_program(tmp_path, 'aclshmem_barrier_all();\nfor (;;) asm volatile("");')
    outcome = run_program(source, "--timeout", 2, under=unhurried())
    assert (outcome.code, outcome.rules) == (3, ["timeout"])
    assert "still running" in outcome.text
    assert "the program had not ended after 2 s" in outcome.text
    assert "never arrived" not in outcome.text
    assert "--timeout SECONDS bounds the whole program" in outcome.finding("timeout")["fix"]


def test_deadlock_tells_the_chain():
    outcome = run_program(GALLERY / "mismatched_flag.cpp", "--ranks", 1)
    message = outcome.finding("cross-core-wait")["message"]
    assert "rank 0, cube core 0: waiting for cross-core flag 3 at mismatched_flag.cpp:" in message
    assert "rank 0, vector core 0: returned, having set cross-core flags 0-2" in message


@pytest.mark.sweep
def test_race_gives_both_accesses_and_an_edge_that_cures_it(tmp_path):
    original = GALLERY / "wrong_edge.cpp"
    found = run_program(original).finding("pipe-race")
    first, second = found["locations"]
    assert [(at["pipe"], at["action"]) for at in (first, second)] == [
        ("V", "write"),
        ("MTE3", "read"),
    ]
    assert "1024 bytes at UB+0x0000" in found["message"]
    assert "orders V before V" in found["message"]
    assert found["count"] == 2
    lines = original.read_text().splitlines()
    lines[first["line"] : first["line"]] = found["fix"].splitlines()[1:]
    (tmp_path / "cured.cpp").write_text("\n".join(lines))
    assert run_program(tmp_path / "cured.cpp").findings == []


def test_source_with_a_bom_crlf_and_gbk_in_an_awkward_folder(tmp_path):
    folder = tmp_path / "算子 $x#1"
    folder.mkdir()
    text = (GALLERY / "missing_quiet.cpp").read_bytes().replace(b"UDMA", "等待".encode("gbk"))
    (folder / "a b.cpp").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    found = run_program(folder / "a b.cpp").finding("missing-quiet")
    assert [(at["file"], at["line"]) for at in found["locations"]] == [
        (str(folder / "a b.cpp"), n) for n in (5, 8)
    ]


def test_bad_sources_are_usage_errors(tmp_path):
    assert "there is no file" in shmemtest("exec", tmp_path / "none.cpp").report["error"]
    outcome = shmemtest("exec", GALLERY / "missing_quiet.cpp", *PLACEHOLDERS)
    assert outcome.code == 2
    assert "arguments go after --" in outcome.text


def test_launch_of_too_many_blocks_names_the_launch(tmp_path):
    outcome = run_program(write_program(tmp_path, "", blocks=70_000))
    assert (outcome.code, lines_of(outcome.finding("too-many-cores"))) == (1, {5})
