"""The installation that `shmemtest env` selects."""

import shlex

import pytest

from command import GALLERY, SHMEMTEST, shmemtest
from shmemtest.standin.origin import read_origins

OURS = shlex.join(SHMEMTEST)


def test_program_outside_wrap_refuses_to_run(in_env, built):
    done = in_env("./rank 0 0 - race", built, check=False)
    assert done.returncode == 4
    assert "shmemtest wrap -- COMMAND" in done.stdout


def test_a_binary_lists_the_users_headers_and_not_the_compilers(built):
    [origin] = read_origins([built / "rank"])
    assert origin.headers == (str((GALLERY / "harness.h").resolve()),)


@pytest.mark.sweep
def test_ascend_back_end_refuses_the_stand_in(in_env, tmp_path):
    done = in_env(f"{OURS} build --backend ascend", check=False)
    assert done.returncode == 4
    assert "the stand-in that `shmemtest env` made" in done.stdout

    # Real libraries, with the stand-in's compiler still on PATH.
    for name in ("include/acl/acl.h", "include/shmem.h", "lib/libshmem.so"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    homes = f"ASCEND_HOME_PATH={tmp_path} SHMEM_HOME_PATH={tmp_path}"
    done = in_env(f"{homes} {OURS} build --backend ascend", check=False)
    assert done.returncode == 4
    assert "bisheng is the stand-in" in done.stdout


def test_exec_loads_its_own_model_whatever_the_search_path(tmp_path):
    (tmp_path / "libshmemtest_model.so").write_text("left by another version")
    (tmp_path / "a.cpp").write_text('#include "acl/acl.h"\nint main() { aclrtSetDevice(0); }\n')
    outcome = shmemtest("exec", tmp_path / "a.cpp", env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert outcome.code == 0, outcome.text


def test_set_env_scripts_and_a_bad_chip(in_env):
    chosen = in_env(
        'home=$ASCEND_HOME_PATH; unset SHMEM_HOME_PATH; . "$home/../set_env.sh"\n'
        'test -f "$SHMEM_HOME_PATH/shmem/include/shmem.h" && ccec -v'
    )
    assert "2026-03-27" in chosen.stdout
    refused = in_env(f'eval "$({OURS} env --chip 911)"', check=False)
    assert refused.returncode == 1
    assert "unknown chip '911'" in refused.stdout


def test_make_rules_name_a_header_that_only_the_cores_read(in_env, tmp_path):
    (tmp_path / "core $1.h").write_text("constexpr int kStep = 1;\n")
    (tmp_path / "first.h").write_text("#define FIRST 1\n")
    (tmp_path / "k.cpp").write_text(
        '#ifdef __NPU_ARCH__\n#include "core $1.h"\n#endif\n'
        "static_assert(FIRST);\n__global__ __aicore__ void kernel() {}\n"
    )
    (tmp_path / "flags").write_text("-xcce --cce-aicore-arch=dav-c220-vec\r\n-include first.h\r\n")
    in_env(
        "bisheng @flags -mllvm -cce-aicore-addr-transform -Xhost-start -ftrapv -Xhost-end "
        "-MMD -MP -MT out.o -MF deps -c k.cpp -o out.o",
        tmp_path,
    )
    rule = (tmp_path / "deps").read_text()
    assert rule.startswith("out.o: \\\n  k.cpp")
    assert "core\\ $$1.h:\n" in rule
    assert "first.h" in in_env("bisheng @flags -MM k.cpp", tmp_path).stdout


def test_bad_command_lines_name_their_cause_and_destroy_nothing(in_env, tmp_path):
    (tmp_path / "a.cpp").write_text("int main() {}\n")
    for words, cause in {
        "": "no input files",
        "-c none.cpp": "there is no file none.cpp",
        "a.cpp -o": "-o needs a value",
        "a.cpp -o ./a.cpp": "is the source itself",
        "-E a.cpp -o a.cpp": "is the source itself",
        "--npu-arch=dav-9999 -c a.cpp": "no such architecture",
    }.items():
        done = in_env(f"bisheng {words}", tmp_path, check=False)
        assert (done.returncode, cause in done.stdout) == (1, True), done.stdout
    assert (tmp_path / "a.cpp").read_text() == "int main() {}\n"


@pytest.mark.sweep
def test_tree_that_builds_its_own_shmem_gets_the_model(in_env, built, tmp_path):
    for folder in ("include", "src/host", "src/device", "src/host_device"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("include/shmem.h", "src/host/init.cpp"):
        (tmp_path / name).write_text("#include <a_header_of_the_driver.h>\n")
    in_env("bisheng -shared -Iinclude src/host/init.cpp -o libshmem.so", tmp_path)
    script = "import ctypes; assert ctypes.CDLL('./libshmem.so').aclrtSetDevice(0) == 0"
    outcome = shmemtest("wrap", "--", SHMEMTEST[0], "-c", script, cwd=tmp_path)
    assert (outcome.code, outcome.statuses) == (0, ["passed"]), outcome.text


@pytest.mark.sweep
def test_msprof_runs_its_application(built):
    for words in (["--application=./rank 0 0 - race"], ["op", "./rank", 0, 0, "-", "race"]):
        outcome = shmemtest("wrap", "--", "msprof", *words, "--output=out", cwd=built)
        assert (outcome.code, outcome.rules) == (1, ["pipe-race"])
