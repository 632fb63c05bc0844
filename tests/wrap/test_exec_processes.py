"""What `exec` shares with `wrap`: progress, last output, and no pass without a check."""

import subprocess
from pathlib import Path

import pytest

from command import GALLERY, PLACEHOLDERS, SHMEMTEST, line_of, run_program, shmemtest
from unhurried import unhurried

SOURCE = Path(__file__).with_name("rank.cpp")
FORKING = """#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>
#include "acl/acl.h"
int main(int, char** argv) {
    for (int me = 0; me < 2; ++me) {
        if (fork() != 0) continue;
        const char how = me == 1 ? argv[1][0] : 'g';
        if (argv[1][0] == 'n') exit(0);
        if (how == 'e') exit(3);
        if (how == '_') _exit(4);
        if (how == 's') raise(SIGSEGV);
        aclrtSetDevice(me);
        if (how == 'k') raise(SIGKILL);
        exit(0);
    }
    while (wait(nullptr) > 0) {}
}
"""


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("how", "code", "words"),
    [
        ("good", 0, "1 passed"),
        ("nothing", 2, "nothing to check"),
        ("exit", 1, "a rank exited with status 3"),
        ("_exit", 1, "a rank exited with status 4"),
        ("segv", 1, "a rank crashed with SIGSEGV"),
        ("killed", 1, "rank 1 vanished"),
    ],
)
def test_forked_ranks_whose_parent_ignores_them(tmp_path_factory, how, code, words):
    source = tmp_path_factory.getbasetemp() / "forking.cpp"
    if not source.exists():
        source.write_text(FORKING)
    outcome = shmemtest("exec", source, "--", how)
    assert (outcome.code, words in outcome.text) == (code, True), outcome.text
    assert ("passed" in outcome.statuses) == (code == 0)


@pytest.mark.sweep
def test_half_a_line_from_a_hung_rank_reaches_the_report():
    outcome = run_program(SOURCE, arguments=["half-line"])
    assert outcome.code == 3
    for rank, text in outcome.report["cases"][0]["output"].items():
        assert text.endswith(f"last words of rank {rank}")
    assert len(outcome.report["cases"][0]["output"]) == 2


@pytest.mark.sweep
def test_only_progress_puts_off_the_default_timeout(impatient):
    slow = run_program(SOURCE, arguments=["slow"])
    assert (slow.code, slow.findings) == (0, []), slow.text
    polling = run_program(SOURCE, arguments=["host-poll"])
    assert "the program made no progress for 2 s" in polling.finding("timeout")["message"]


@pytest.mark.sweep
def test_long_case_that_advances_is_not_stopped():
    words = ("--op", "all_to_all", "--ranks", 2, "--count", "128K", "--window", "1K")
    outcome = shmemtest("run", *words, "--timeout", 1, under=unhurried())
    assert (outcome.code, outcome.findings) == (0, []), outcome.text


def test_compiler_options_and_a_c_source(tmp_path):
    (tmp_path / "system").mkdir()
    (tmp_path / "system" / "scale.h").write_text("#define SCALE 3\n")
    (tmp_path / "first.h").write_text("#define FIRST 4\n")
    (tmp_path / "helper.c").write_text("int helper(void) { int class = FIRST; return class; }\n")
    (tmp_path / "main.cpp").write_text(
        '#include <cstdio>\n#include <scale.h>\n#include "acl/acl.h"\nextern "C" int helper();\n'
        "#ifdef GONE\n#error\n#endif\n"
        'int main() { std::printf("%d %ld\\n", SCALE * helper(), __cplusplus / 100);\n'
        "return aclrtSetDevice(0); }\n"
    )
    words = "-std=c++20 -O2 -Wall -isystem system -include first.h -DGONE -U GONE main.cpp helper.c"
    outcome = shmemtest(
        "exec",
        *words.split(),
        "--ranks",
        1,
        "-lm",
        "-lshmem",
        "-pthread",
        "--npu-arch=dav-3510",
        cwd=tmp_path,
    )
    assert (outcome.code, outcome.report["cases"][0]["output"]) == (0, {"0": "12 2020\n"})
    refused = shmemtest("exec", "main.cpp", "-o", "helper.c", cwd=tmp_path)
    assert (refused.code, "-o: exec builds a program" in refused.text) == (2, True)


@pytest.mark.sweep
def test_gdb_stops_in_a_kernel_and_no_deadline_passes():
    line = line_of(SOURCE, "// the put")
    done = subprocess.run(
        [
            *SHMEMTEST,
            "exec",
            SOURCE,
            "-I",
            GALLERY,
            "--gdb",
            "1",
            "--timeout",
            "1",
            "--",
            *PLACEHOLDERS,
            "good",
        ],
        input=f"break rank.cpp:{line}\nrun\nprint quiet\nshell sleep 2\ndelete\ncontinue\n",
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "$1 = true" in done.stdout) == (0, True), done.stdout + done.stderr
    assert shmemtest("exec", SOURCE, "--gdb", 2).code == 2
